"""A full load and a dry run go on through a failover, though only the owner knew what they sent."""
import contextlib
import json
import os
from collections.abc import Iterable, Iterator

from tests.cluster.nodes import ClusterTestCase
from tests.harness.program import Background, Json, json_lines, wait_until
from tests.system.hub_test_case import MODEL


def rows(ids: Iterable[object], **fields: object) -> str:
    return "".join(json.dumps({"_source": "crm", "id": str(each), **fields}) + "\n" for each in ids)


class WholeLoadsTest(ClusterTestCase):
    def begin(self, stored: int, model: str = MODEL) -> None:
        nodes = [self.node(lease=1), self.node(lease=1)]
        nodes[0].client.run("apply", self.write("model.yaml", model))
        nodes[0].client.run("load", "person", self.write("old.jsonl", rows(range(stored))))
        self.owner, other = self.owner_first(*nodes)
        self.hub = self.client(self.owner, other)

    def results(self) -> list[Json]:
        return json_lines((self.folder / "results").read_text())

    def links(self) -> set[str]:
        return {link for record in self.hub.json("export", "person") for link in record["_links"]}

    @contextlib.contextmanager
    def load(self, before: str, after: str, *options: str) -> Iterator[Background]:
        """Loads `before`, runs the block, kills the owner, and loads `after`."""
        self.write("results", "")
        with self.hub.start("load", "person", "-", "--results", "results", *options) as load:
            assert load.process.stdin
            with load.process.stdin as pipe:
                pipe.write(before.encode())
                wait_until(lambda: len(self.results()) == before.count("\n") or load.has_ended(),
                           "the first results")
                yield load
                self.owner.process.kill()
                pipe.write(after.encode())
            load.wait()
            self.messages = load.messages()

    def test_a_full_load_repeats_nothing_and_deletes_only_what_is_missing(self) -> None:
        self.begin(20)
        before = rows(range(10), tags=["first"]) + rows([0], tags=["second"])
        with self.load(before, rows(range(10, 18)), "--full") as load:
            late = rows(["meanwhile"], _time="2020-01-01T00:00:00Z")
            self.hub.run("load", "person", self.write("late.jsonl", late))
        self.assertEqual(load.wait(), 0, self.messages)
        self.assertEqual([int(result["id"]) for result in self.results()],
                         [*range(10), 0, *range(10, 18), 19, 18])
        self.assertEqual(self.links(), {f"crm:{each}" for each in [*range(18), "meanwhile"]})
        self.assertEqual(len(self.hub.json("history", "person", "crm:0")), 3)
        self.hub.run("verify")

    def test_its_own_entities_do_not_dilute_the_share_that_it_may_delete(self) -> None:
        self.begin(10)
        with self.load(rows(range(100, 200)), "", "--full") as load:
            pass
        self.assertEqual(load.wait(), 1)
        self.assertIn("lacks 10 of the 10 entities", self.messages)
        self.assertEqual(len(self.links()), 110)

    def test_a_dry_run_remembers_what_it_would_have_stored(self) -> None:
        self.begin(1)
        email = "ann@example.com"
        with self.load(rows("a", email=email), rows("b", email=email), "--dry-run") as load:
            pass
        self.assertEqual(load.wait(), 0, self.messages)
        self.assertEqual([result["outcome"] for result in self.results()], ["CREATED", "LINKED"])
        self.assertEqual(self.links(), {"crm:0"})

    def test_a_delete_that_was_quarantined_is_not_tried_again(self) -> None:
        self.begin(2500, MODEL.replace("[crm]", "{crm: {approve: [delete]}}"))
        os.mkfifo(self.folder / "results")
        with (self.hub.start("load", "person", self.write("kept.jsonl", rows([0])), "--full",
                             "--force", "--results", "results") as load,
              (self.folder / "results").open() as results):
            # The results of 1,000 deletes fill the pipe, which holds the load up.
            lines = [results.readline(), results.readline()]
            self.owner.process.kill()
            lines += results.readlines()
            self.assertEqual(load.wait(), 3, load.messages())
        self.assertTrue([int(json.loads(line)["id"]) for line in lines] == [0, *range(2499, 0, -1)])
        self.hub.run("verify")
