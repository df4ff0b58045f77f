"""The commands that find, count and compare records."""
import re

from tests.system.hub_test_case import HubTestCase


class QueriesTest(HubTestCase):
    def setUp(self) -> None:
        super().setUp()
        rows = "".join(f"{n},p{n:04}@example.com,a\n" for n in range(2500))
        self.load(rows)

    def load(self, rows: str) -> None:
        (self.folder / "rows.csv").write_text("id,email,tags\n" + rows)
        self.ingot.run("load", "person", "rows.csv", "--source", "crm")

    def test_a_sorted_query_goes_on_over_pages(self) -> None:
        found = self.ingot.json("query", "person", "tags:a", "--sort", "email desc",
                                "--fields", "email", "--limit", "2100")
        self.assertEqual([record["email"] for record in found],
                         [f"p{n:04}@example.com" for n in range(2499, 399, -1)])
        self.assertNotIn("tags", found[0])

    def test_counts_search_and_stats(self) -> None:
        count = self.ingot.run("query", "person", "email = p00*", "--count")
        self.assertEqual(count.stdout, "100\n")
        found = self.ingot.run("search", "person", "P0042", "exa")
        self.assertIn("p0042@example.com", found.stdout)
        [stats] = self.ingot.json("stats", "person")
        self.assertEqual(stats["fields"], {"email": 2500, "tags": 2500})

    def test_an_export_names_a_sequence_that_gives_it_again(self) -> None:
        first = self.ingot.run("export", "person", "--filter", "email < p0010")
        [sequence] = re.findall(r"sequence (\d+)", first.stderr)
        self.load("7,z@example.com,b\n")
        again = self.ingot.run("export", "person", "--filter", "email < p0010",
                               "--sequence", sequence)
        self.assertEqual((again.stdout.count("\n"), again.stdout), (10, first.stdout))
        [old] = self.ingot.json("get", "person", "crm:7", "--sequence", sequence, "--ended")
        self.assertEqual((old["tags"], len(old["_began"]["tags"])), (["a"], 1))
        [diff] = self.ingot.json("diff", "person", "crm:7", "--from", f"@{sequence}")
        self.assertEqual(diff["fields"], [{"field": "email", "before": "p0007@example.com",
                                           "after": "z@example.com"}])
