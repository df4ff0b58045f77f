"""What the generators share: rows with their truth, slips of the hand, and writing them out."""
import csv
import dataclasses
import random
import string
from collections.abc import Sequence
from pathlib import Path


@dataclasses.dataclass
class Dataset:
    columns: Sequence[str]
    rows: list[tuple[int, str, Sequence[str]]] = dataclasses.field(default_factory=list)

    def add(self, cluster: int, source: str, values: Sequence[str]) -> None:
        self.rows.append((cluster, source, values))

    def write(self, folder: Path, rng: random.Random) -> None:
        """Shuffles first, so that neither the order nor the ids give the truth away."""
        rng.shuffle(self.rows)
        folder.mkdir(parents=True, exist_ok=True)
        with (open(folder / "records.csv", "w", newline="", encoding="utf-8") as records_file,
              open(folder / "truth.csv", "w", newline="", encoding="utf-8") as truth_file):
            records = csv.writer(records_file, lineterminator="\n")
            truth = csv.writer(truth_file, lineterminator="\n")
            records.writerow(["_source", "id", *self.columns])
            truth.writerow(["source", "id", "cluster"])
            for number, (cluster, source, values) in enumerate(self.rows):
                records.writerow([source, f"r{number}", *values])
                truth.writerow([source, f"r{number}", f"c{cluster}"])


def slip(rng: random.Random, text: str, rate: float) -> str:
    """At this rate, a character is dropped, doubled, changed or moved."""
    if len(text) < 3 or rng.random() >= rate:
        return text
    at = rng.randrange(len(text) - 1)
    one, two = text[at], text[at + 1]
    wrong = rng.choice(string.digits if one.isdigit() else string.ascii_lowercase)
    return text[:at] + rng.choice([two, one + one + two, wrong + two, two + one]) + text[at + 2:]


def blank(rng: random.Random, text: str, rate: float) -> str:
    return "" if rng.random() < rate else text
