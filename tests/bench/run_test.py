"""The whole benchmark at its smallest, so that it keeps up with the product. No time is judged."""
import subprocess
import sys
import unittest

from tests.bench import run
from tests.harness.program import ROOT


class RunTest(unittest.TestCase):
    def test_every_usual_workload_gives_right_results_and_every_target_a_verdict(self) -> None:
        # Splink is not among Debian's packages.
        done = subprocess.run([sys.executable, "-B", "-m", "tests.bench.run", "--seed", "7",
                               "--size", str(run.SMALLEST), "--seconds", "0.002", "--tenfold",
                               "--without", "splink"], cwd=ROOT, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        lines = done.stdout.splitlines()
        self.assertEqual([line.split(":")[0] for line in lines if line.endswith(" cores")],
                         [*run.USUAL, "tenfold"])
        self.assertEqual(sum(line.endswith((" met", " MISSED")) for line in lines), 12)
