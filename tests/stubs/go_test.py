"""The example in Go."""
from tests.harness.commands import check
from tests.harness.program import BUILD, ROOT
from tests.stubs import example_case


class GoTest(example_case.ExampleCase):
    example = (BUILD / "stubs/go/example",)

    @classmethod
    def setUpClass(cls) -> None:
        check(ROOT / "scripts/stubs", "go")
