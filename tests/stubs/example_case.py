"""What the example in each language must do against a real server."""
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

from tests.harness.commands import WITHOUT_PROXIES
from tests.harness.program import PATIENCE_SECONDS, ROOT, Ingot, Word

HOME_NUMBER = ('{"_source": "crm", "id": "42", "name": "Ada",'
               ' "phones": [{"kind": "home", "number": "555-0100"}]}\n')
MODEL_WITHOUT_PHONES = "{domain: customer, sources: [crm], fields: {name: text}}"
PRINTED = "OUTCOME_UPDATED\nAda Byron\nhome: 555-0100\nmobile: 555-0142\n"


class ExampleCase(unittest.TestCase):
    """Import the module and not this class, or unittest runs it with no example."""
    example: Sequence[Word]

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.ingot = Ingot(self.folder)
        self.server = self.enterContext(self.ingot.serve())

    def apply_the_model(self) -> None:
        self.server.client.run("apply", ROOT / "examples/customer.yaml")

    def run_example(self, address: str, exits: int) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([*self.example, address], env=WITHOUT_PROXIES, capture_output=True,
                              text=True, timeout=PATIENCE_SECONDS)
        self.assertEqual(done.returncode, exits, done.stderr)
        return done

    def test_it_adds_an_item_and_a_repeat_gets_the_first_answer(self) -> None:
        self.apply_the_model()
        (self.folder / "home.jsonl").write_text(HOME_NUMBER)
        self.server.client.run("load", "customer", "home.jsonl")

        self.assertEqual(self.run_example(self.server.address, exits=0).stdout, PRINTED)
        # With no request id, this outcome would be UNCHANGED.
        self.assertEqual(self.run_example(self.server.address, exits=0).stdout, PRINTED)
        [ada] = self.server.client.json("get", "customer", "crm:42")
        self.assertEqual([phone["number"] for phone in ada["phones"]], ["555-0100", "555-0142"])

    def test_it_reports_a_quarantined_entity(self) -> None:
        (self.folder / "model.yaml").write_text(MODEL_WITHOUT_PHONES)
        self.server.client.run("apply", "model.yaml")
        done = self.run_example(self.server.address, exits=1)
        self.assertIn("phones", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_it_reports_a_failed_call(self) -> None:
        self.assertRegex(self.run_example(self.server.address, exits=1).stderr,
                         "(NOT_FOUND|NotFound).*customer")
