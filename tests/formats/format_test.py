"""Each format that was ever released still opens, and shows what it showed then."""
import json
import shutil
import tempfile
import unittest
from pathlib import Path

from tests.formats.make_sample import SAMPLES, show
from tests.harness.program import Ingot


def only_as_in(expected: object, actual: object) -> object:
    """`actual` without the keys that later releases have added."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {key: only_as_in(expected[key], actual[key]) for key in expected if key in actual}
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return list(map(only_as_in, expected, actual))
    return actual


class FormatTest(unittest.TestCase):
    maxDiff = None

    def test_each_sample(self) -> None:
        samples = [path.parent for path in SAMPLES.glob("*/expected.json")]
        self.assertIn(SAMPLES / "1", samples)
        for sample in samples:
            with self.subTest(format=sample.name), tempfile.TemporaryDirectory() as folder:
                shutil.copytree(sample / "data", Path(folder) / "data")
                self.check(Ingot(Path(folder)), sample)

    def check(self, ingot: Ingot, sample: Path) -> None:
        expected = json.loads((sample / "expected.json").read_bytes())
        ingot.run("verify")
        with ingot.serve() as server:
            server.client.run("domains", exits=[1])
            server.client.through("env", f"INGOT_TOKEN={expected['token']}").run("domains")
        for command, output in expected["outputs"].items():
            self.assertEqual(only_as_in(output, show(ingot, command)), output, command)
        ingot.run("verify")
