"""Figures from different days compare only while the inputs and the scoring stay the same."""
import hashlib
import io
import tempfile
import unittest
from pathlib import Path

from tests.bench import make_feed, make_people, score


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class YardsticksTest(unittest.TestCase):
    def test_the_feed_has_not_changed(self) -> None:
        out = io.StringIO()
        make_feed.write_feed(out, 5000)
        self.assertEqual(digest(out.getvalue()), "dd5ca445b3e23aa2")

    def test_the_people_have_not_changed(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            make_people.write_people(5000, Path(folder))
            text = "".join(path.read_text() for path in sorted(Path(folder).iterdir()))
        self.assertEqual(digest(text), "e7315322fbef4e3a")

    def test_scores_count_pairs(self) -> None:
        truth = {("s", "1"): "a", ("s", "2"): "a", ("s", "3"): "a", ("s", "4"): "b",
                 ("s", "5"): "b"}
        links = {("s", "1"): "x", ("s", "2"): "x", ("s", "3"): "y", ("s", "4"): "y"}
        self.assertEqual(score.score(truth, links),
                         {"precision": 0.5, "recall": 0.25, "f1": 0.3333})
