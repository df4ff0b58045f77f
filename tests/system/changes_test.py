"""The change feed and channels, from the command line."""
import json

from tests.harness.program import Json, json_lines, wait_until
from tests.system.hub_test_case import HubTestCase


class ChangesTest(HubTestCase):
    def test_follows_a_server_until_it_stops(self) -> None:
        self.ingot.run("put", "person", "crm:1", "tags=a")
        [first] = json_lines(self.ingot.run("changes", "person").stdout)
        with (self.ingot.serve() as server,
              server.client.start("changes", "person", "--after", str(first["sequence"]),
                                  "--follow", "--full") as follower):
            server.client.run("put", "person", "crm:1", "tags+=b")
            wait_until(lambda: follower.messages().endswith("\n"), "the event")
            event = json.loads(follower.messages())
            self.assertEqual(event["fields"], {"tags": [{"_op": "UPSERT", "_value": "b"}]})
            self.assertEqual(event["full"]["tags"], ["a", "b"])
            self.assertEqual(server.stop(), 0)
            self.assertEqual(follower.wait(), 1)

    def test_works_a_channel(self) -> None:
        def channel(verb: str, *words: str) -> list[Json]:
            return self.ingot.json("channel", verb, "person", "search", *words)

        self.ingot.run("put", "person", "crm:1", "tags=a")
        self.assertEqual(channel("create")[0]["lag"], 1)
        [event] = channel("fetch")
        sequence = str(event["sequence"])
        channel("ack", sequence, "--dead-letter", "too \x1b[1mbold")
        self.assertEqual(channel("fetch"), [])
        self.assertEqual(channel("dead-letters")[0]["record"], event["record"])
        table = self.ingot.run("channel", "dead-letters", "person", "search").stdout
        self.assertNotIn("\x1b", table)
        self.assertEqual(channel("dead-letters", "--clear", sequence)[0]["cleared"], 1)
        channel("delete")
        self.assertEqual(self.ingot.json("channel", "list", "person"), [])

    def test_every_format_names_a_record(self) -> None:
        record = self.ingot.json("put", "person", "crm:1", "tags=a")[0]["record"]
        files = {
            "a.csv": f"id,_record\n2,{record}\n",
            "a.jsonl": json.dumps({"id": "3", "_record": record}),
            "a.xml": f"<batch><person><id>4</id><_record>{record}</_record></person></batch>",
        }
        for name, text in files.items():
            (self.folder / name).write_text(text)
            self.ingot.run("load", "person", name, "--source", "crm")
        self.ingot.run("put", "person", "crm:5", f"_record={record}")
        self.assertEqual(self.ingot.json("get", "person", record)[0]["_links"],
                         [f"crm:{number}" for number in range(1, 6)])
        self.assertIn("named its record", self.ingot.run("explain", "person", record).stdout)
