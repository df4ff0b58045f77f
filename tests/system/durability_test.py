"""However a load is cut short, every entity that it acknowledged is there afterwards."""
import contextlib
import json
import threading
from collections.abc import Iterator

from tests.harness.program import Background, Ingot, json_lines, wait_until
from tests.system.hub_test_case import HubTestCase

# Far more than any load here gets through before it is cut short.
MOST_ENTITIES = 2_000_000
# The results of some batches, so that others are in flight.
UNDER_WAY_BYTES = 500_000
# No file can grow past this size. With SIGXFSZ ignored, writes fail as they do on a full disk.
SMALL_DISK = ("env", "--ignore-signal=XFSZ", "prlimit", "--fsize=4000000")


def entity_line(number: int) -> str:
    """Every second entity joins the record of the one before. Each leaves its id as a tag."""
    return json.dumps({"_source": "crm", "id": str(number), "email": f"p{number // 2}@example.com",
                       "tags": {"op": "UPSERT", "items": [str(number)]}}) + "\n"


def feed(load: Background) -> None:
    assert load.process.stdin
    with contextlib.suppress(BrokenPipeError), load.process.stdin as pipe:
        for number in range(MOST_ENTITIES):
            pipe.write(entity_line(number).encode())


class DurabilityTest(HubTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.results = self.folder / "results.jsonl"
        self.results.touch()

    @contextlib.contextmanager
    def load_under_way(self, ingot: Ingot) -> Iterator[Background]:
        with ingot.start("load", "person", "-", "--results", self.results) as load:
            feeder = threading.Thread(target=feed, args=[load])
            feeder.start()
            try:
                wait_until(lambda: self.results.stat().st_size > UNDER_WAY_BYTES
                           or load.has_ended(), "the first results")
                yield load
            finally:
                load.process.kill()
                feeder.join()

    def acknowledged(self) -> dict[str, str]:
        """The record of each entity, by the load's results."""
        results = json_lines(self.results.read_text())
        self.assertEqual({result["outcome"] for result in results}, {"CREATED", "LINKED"})
        return {result["id"]: result["record"] for result in results}

    def stored(self) -> dict[str, str]:
        """The record of each entity, by a new process. No entity may be there in part."""
        stored: dict[str, str] = {}
        for record in self.ingot.json("export", "person", "--format", "jsonl"):
            self.assertCountEqual(record["_links"], [f"crm:{tag}" for tag in record["tags"]])
            stored |= dict.fromkeys(record["tags"], record["id"])
        return stored

    def assert_nothing_was_lost(self) -> None:
        stored = self.stored()
        lost = self.acknowledged().items() - stored.items()
        self.assertFalse(sorted(lost)[:10], f"{len(lost)} acknowledged entities were lost")

        # Loading again shows that the entities kept are the first ones, and still match.
        more = 10
        (self.folder / "again.jsonl").write_text(
            "".join(map(entity_line, range(len(stored) + more))))
        self.ingot.run("load", "person", "again.jsonl", "--results", "again.results")
        again = [r["outcome"] for r in json_lines((self.folder / "again.results").read_text())]
        self.assertEqual(set(again[:-more]), {"UNCHANGED"})
        self.assertEqual(again[-more:], [("CREATED", "LINKED")[number % 2]
                                         for number in range(len(stored), len(again))])

    def test_killing_the_server(self) -> None:
        with self.ingot.serve() as server, self.load_under_way(server.client) as load:
            server.process.kill()
            self.assertEqual(load.wait(), 1, load.messages())
        self.assert_nothing_was_lost()

    def test_killing_a_load_that_holds_the_hub(self) -> None:
        with self.load_under_way(self.ingot) as load:
            self.assertFalse(load.has_ended(), load.messages())
            load.process.kill()
        self.assert_nothing_was_lost()

    def test_sigterm_answers_all_that_the_server_took_in(self) -> None:
        with self.ingot.serve() as server, self.load_under_way(server.client) as load:
            self.assertEqual(server.stop(), 0, server.messages())
            self.assertEqual(load.wait(), 1, load.messages())
        self.assertEqual(len(self.stored()), len(self.acknowledged()))
        self.assert_nothing_was_lost()

    def test_a_full_disk_stops_writes_and_not_reads(self) -> None:
        with self.ingot.through(*SMALL_DISK).serve() as server:
            with self.load_under_way(server.client) as load:
                self.assertEqual(load.wait(), 1)
                self.assertIn("disk is full", load.messages())

            (self.folder / "one.jsonl").write_text(entity_line(MOST_ENTITIES))
            refused = server.client.run("load", "person", "one.jsonl", exits=[1])
            self.assertIn("disk is full", refused.stderr)
            [record] = server.client.json("get", "person", "crm:0")
            self.assertEqual(record["tags"], ["0", "1"])
            server.stop()
        self.assert_nothing_was_lost()
