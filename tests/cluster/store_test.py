"""Runs the suite of every store, and the tests of this one, against a real PostgreSQL."""
import os
import subprocess
import unittest

from tests.harness import postgres
from tests.harness.program import BUILD


class StoreTest(unittest.TestCase):
    def test_the_store_keeps_its_promises(self) -> None:
        with postgres.running() as database:
            done = subprocess.run(
                [BUILD / "tests" / "ingot_tests_storage", "--gtest_filter=*/postgres"],
                env=os.environ | {"INGOT_TEST_POSTGRES": postgres.url_of(database)},
                capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        for suite in ("StoreTest", "DraftTest", "PostgresTest"):
            self.assertRegex(done.stdout, rf"OK \] Engines/{suite}\.")
