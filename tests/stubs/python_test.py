"""The example in Python."""
import sys

from tests.harness.commands import check
from tests.harness.program import BUILD, ROOT
from tests.stubs import example_case


class PythonTest(example_case.ExampleCase):
    example = ("env", f"PYTHONPATH={BUILD}/stubs/python", sys.executable,
               ROOT / "examples/stubs/python/example.py")

    @classmethod
    def setUpClass(cls) -> None:
        check(ROOT / "scripts/stubs", "python")
