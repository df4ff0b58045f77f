"""The example in Node.js."""
from tests.harness.commands import check
from tests.harness.program import BUILD, ROOT
from tests.stubs import example_case


class NodeTest(example_case.ExampleCase):
    example = ("node", BUILD / "stubs/node/example.js")

    @classmethod
    def setUpClass(cls) -> None:
        check(ROOT / "scripts/stubs", "node")
