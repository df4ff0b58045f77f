"""The generators of hard kinds repeat themselves, and write the truth that they promise."""
import collections
import unittest

from tests.bench.kinds.make_kind import KINDS
from tests.bench.make_people import Inventor

ROWS = 600


class KindsTest(unittest.TestCase):
    def test_a_seed_fixes_rows_that_fit_their_columns(self) -> None:
        first, second = Inventor(3), Inventor(3)
        for name, (generate, _) in KINDS.items():
            with self.subTest(name):
                dataset = generate(first, ROWS)
                self.assertEqual(dataset, generate(second, ROWS))
                self.assertGreaterEqual(len(dataset.rows), ROWS)
                self.assertEqual({len(row[2]) for row in dataset.rows}, {len(dataset.columns)})
                largest = max(collections.Counter(row[0] for row in dataset.rows).values())
                self.assertEqual(largest == 1, name == "strangers")
