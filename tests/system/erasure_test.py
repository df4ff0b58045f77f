"""The commands that erase and prune."""
import os
import pty
import subprocess

from tests.harness.program import PATIENCE_SECONDS, json_lines
from tests.system.http_client import HttpClient
from tests.system.hub_test_case import MODEL, HubTestCase


class ErasureTest(HubTestCase):
    def setUp(self) -> None:
        super().setUp()
        rows = "".join(f"{name}-id,{name}@example.com\n" for name in ("ann", "bob", "cyd"))
        (self.folder / "rows.csv").write_text("id,email\n" + rows)
        self.load()

    def load(self) -> None:
        self.ingot.run("load", "person", "rows.csv", "--source", "crm")

    def links(self) -> list[str]:
        return sorted(record["_links"][0] for record in self.ingot.json("export", "person"))

    def files(self) -> bytes:
        return b"".join(path.read_bytes() for path in (self.folder / "data").rglob("*")
                        if path.is_file())

    def test_a_file_of_refs_is_erased_and_stays_out_until_unblocked(self) -> None:
        (self.folder / "refs.txt").write_bytes(b"crm:ann-id\r\n\ncrm:bob-id")
        words = ("erase", "person", "--from", "refs.txt")
        self.assertIn("--yes", self.ingot.run(*words, exits=[2]).stderr)
        self.assertRegex(self.ingot.run(*words, "--dry-run").stdout, r"Would erase \w+: crm:bob-id")
        self.assertIn(b"ann@", self.files())

        [erased] = self.ingot.json(*words, "--yes")
        self.assertEqual([record["entities"] for record in erased["records"]],
                         [["crm:ann-id"], ["crm:bob-id"]])
        self.load()
        self.assertNotRegex(self.files(), rb"ann@|ann-id|bob@|bob-id")
        self.assertEqual(self.links(), ["crm:cyd-id"])

        self.ingot.run("unblock", "person", "crm:ann-id")
        self.assertIn("not blocked", self.ingot.run("unblock", "person", "crm:x", exits=[1]).stderr)
        self.load()
        self.assertEqual(self.links(), ["crm:ann-id", "crm:cyd-id"])

    def test_a_row_that_may_be_anothers_is_never_lost_unseen(self) -> None:
        row = "dan@example.com,ann-id,dan-id\n"
        (self.folder / "odd.csv").write_text("email,id\n" + row)
        load = ("load", "person", "odd.csv", "--source", "crm", "--rejects", "rejects.csv")
        self.ingot.run(*load, exits=[3])
        self.assertRegex(self.ingot.run("erase", "person", "crm:ann-id", "--yes").stdout,
                         "Not erased: .* erase --entry 1")
        self.assertIn(b"dan@", self.files())
        self.ingot.run("erase", "person", "--entry", "one", "--yes", exits=[2])
        [erased] = self.ingot.json("erase", "person", "--entry", "1", "--yes")
        self.assertEqual((erased["quarantine_entries"], erased["doubtful_entries"]), ([1], []))

        self.assertIn("not kept", self.ingot.run(*load, exits=[3]).stderr)
        self.assertIn(row, (self.folder / "rejects.csv").read_text())
        self.assertNotRegex(self.files(), rb"dan@|ann-id")

    def test_on_a_terminal_it_asks(self) -> None:
        for answer, status, left in ((b"y\n", 1, 3), (b"yes\n", 0, 2)):
            keyboard, terminal = pty.openpty()
            self.addCleanup(os.close, keyboard)
            self.addCleanup(os.close, terminal)
            os.write(keyboard, answer)
            done = subprocess.run(self.ingot.command("erase", "person", "crm:ann-id"),
                                  cwd=self.folder, stdin=terminal, capture_output=True,
                                  timeout=PATIENCE_SECONDS)
            self.assertIn(b"crm:ann-id", done.stderr)
            self.assertEqual((done.returncode, len(self.links())), (status, left))

    def test_a_dossier_is_json_lines(self) -> None:
        parts = json_lines(self.ingot.run("dossier", "person", "crm:ann-id").stdout)
        self.assertEqual([part["part"] for part in parts], ["record", "entity", "change"])
        self.assertEqual(parts[1]["fields"], {"email": "ann@example.com"})

    def test_over_http(self) -> None:
        with self.ingot.serve(http=True) as server:
            HttpClient(server.http_address).call("POST", "/v1/rpc/ErasureService/Erase",
                                                 {"domain": "person", "refs": ["crm:ann-id"]})
            self.assertNotIn(b"ann@", self.files())

    def test_keep_is_read_and_written(self) -> None:
        (self.folder / "model.yaml").write_text(MODEL + "keep: {history_days: 1.5}\n")
        self.assertIn("whole number", self.ingot.run("apply", "model.yaml", exits=[1]).stderr)
        (self.folder / "model.yaml").write_text(MODEL + "keep: {history_days: 7}\n")
        self.ingot.run("apply", "model.yaml")
        self.assertIn("history_days: 7", self.ingot.run("domains", "person").stdout)
        self.assertEqual(self.ingot.json("prune", "person"), [
            {"versions": 0, "ended_records": 0, "quarantine_entries": 0, "pruned_through": 0}])
