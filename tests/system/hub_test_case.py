"""The starting point of a system test: a folder that holds a hub with an empty domain."""
import tempfile
import unittest
from pathlib import Path

from tests.harness.program import Ingot

MODEL = """
domain: person
sources: [crm]
fields:
  email: email
  tags: {items: text}
match: {rules: [{exact: [email]}]}
"""


class HubTestCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.ingot = Ingot(self.folder)
        (self.folder / "model.yaml").write_text(MODEL)
        self.ingot.run("apply", "model.yaml")
