"""`verify` and `backup`, as an operator runs them."""
import json

from tests.harness.program import Ingot
from tests.system.hub_test_case import HubTestCase

# No file can grow at all. With SIGXFSZ ignored, writes fail as they do on a full disk.
FULL_DISK = ("env", "--ignore-signal=XFSZ", "prlimit", "--fsize=0")


class UpkeepTest(HubTestCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "people.jsonl").write_text("".join(
            json.dumps({"id": str(number), "email": f"p{number}@example.com"}) + "\n"
            for number in range(1000)))
        self.ingot.run("load", "person", "people.jsonl", "--source", "crm")
        self.records = self.ingot.json("export", "person")
        self.copy = Ingot(self.folder, ("--data", "copy"))

    def assert_copy_is_whole(self) -> None:
        self.assertEqual(self.copy.json("export", "person"), self.records)
        self.assertIn("person: sound (1,000 records, 1,000 versions)",
                      self.copy.run("verify").stdout)
        self.copy.run("put", "person", "crm:new", "email=new@example.com")

    def test_a_backup_has_the_records_and_the_tokens(self) -> None:
        self.ingot.run("token", "create", "support", "--role", "*:admin")
        copied = self.ingot.json("backup", "copy")
        self.assertEqual([store["domain"] for store in copied], ["_hub", "person"])
        self.assertEqual(self.copy.json("token", "list"), self.ingot.json("token", "list"))
        self.assert_copy_is_whole()

    def test_a_backup_of_a_server(self) -> None:
        with self.ingot.serve() as server:
            server.client.run("backup", "copy")
        self.assert_copy_is_whole()

    def test_a_backup_overwrites_nothing(self) -> None:
        self.ingot.run("backup", "copy")
        for folder in ("copy", "data", "."):
            self.assertIn("not empty", self.ingot.run("backup", folder, exits=[1]).stderr)
        self.assert_copy_is_whole()

    def test_a_backup_cannot_go_inside_a_hub(self) -> None:
        (self.folder / "link").symlink_to("data/domains")
        for folder in ("data/copy", "link/copy"):
            self.assertIn("inside the data", self.ingot.run("backup", folder, exits=[1]).stderr)
        self.ingot.run("verify")

    def test_a_backup_that_fills_its_disk_does_not_open(self) -> None:
        with self.ingot.serve() as server:
            cramped = server.client.through(*FULL_DISK[:-1], "--fsize=10000")
            self.assertIn("disk is full", cramped.run("backup", "copy", exits=[1]).stderr)
        self.assertIn("there is no hub", self.copy.run("verify", exits=[1]).stderr)

    def test_a_full_disk_opens_to_be_read(self) -> None:
        full = self.ingot.through(*FULL_DISK)
        self.assertEqual(full.json("export", "person"), self.records)
        full.run("verify")
        refused = full.run("put", "person", "crm:new", "email=new@example.com", exits=[1])
        self.assertIn("disk is full", refused.stderr)
        self.ingot.run("put", "person", "crm:new", "email=new@example.com")

    def test_verify_fails_on_a_damaged_file(self) -> None:
        [table] = [path for path in (self.folder / "data").rglob("*.ldb")
                   if b"p500@" in path.read_bytes()]
        table.write_bytes(table.read_bytes().replace(b"p500@", b"p5O0@"))
        report = json.loads(self.ingot.run("--json", "verify", exits=[1]).stdout)
        self.assertIn("damaged", report["findings"][0]["problem"])
        self.assertIn("damaged", self.ingot.run("backup", "copy", exits=[1]).stderr)
        self.copy.run("verify", exits=[1])

    def test_a_domain_that_does_not_open_stops_erasure_and_no_other_work(self) -> None:
        (self.folder / "other.yaml").write_text("{domain: pet, sources: [crm], fields: {a: text}}")
        self.ingot.run("apply", "other.yaml")
        (self.folder / "data/domains/pet/1/CURRENT").unlink()
        self.assertIn("pet did not open", self.ingot.run("verify", exits=[1]).stdout)
        self.assertIn("did not open",
                      self.ingot.run("erase", "person", "crm:1", "--yes", exits=[1]).stderr)
        self.assertEqual(self.ingot.json("export", "person"), self.records)

    def test_verify_names_an_unknown_domain(self) -> None:
        self.assertIn("no domain", self.ingot.run("verify", "nobody", exits=[1]).stderr)
