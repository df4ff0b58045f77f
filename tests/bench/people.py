"""What the workloads on generated people share."""
import csv
import re
from datetime import date
from pathlib import Path

from tests.bench import make_people, score
from tests.bench.bench import Bench
from tests.bench.calls import Calls
from tests.bench.features import Feature, measure, table
from tests.bench.interfaces import served
from tests.bench.measuring import Report, cached, time_command
from tests.harness.program import Ingot, Server

DOMAIN = "person"


def is_valid(row: dict[str, str]) -> bool:
    """A typing error in an email or a date would have the call refused."""
    try:
        date.fromisoformat(row["dob"] or "2000-01-01")
    except ValueError:
        return False
    return bool(re.fullmatch(r"|\w+([.-]\w+)*@\w+(\.[a-z]+)+", row["email"]))


class People:
    """Dirty people, who of them are the same, and some more that are not in `records`."""

    def __init__(self, bench: Bench) -> None:
        self.folder = cached(f"people-{bench.size}-{bench.seed}", make_people,
                             lambda path: make_people.write_people(bench.size, path, bench.seed))
        self.records = self.folder / "records.csv"
        self._truth = score.read_clusters(self.folder / "truth.csv")
        self._seconds = bench.seconds

    def scores(self, links: Path) -> dict[str, float]:
        return score.score(self._truth, score.read_clusters(links))

    def stored_scores(self, hub: Ingot) -> dict[str, float]:
        links = hub.folder / "links.csv"
        time_command(hub, "export", DOMAIN, "--format", "links", output=links)
        return self.scores(links)

    def time_matching(self, server: Server) -> Report:
        with (self.folder / "new.csv").open(encoding="utf-8", newline="") as file:
            new = [{name: value for name, value in row.items() if value}
                   for row in csv.DictReader(file) if is_valid(row)]
        calls = Calls(DOMAIN)
        features = [
            Feature("Match", lambda n: calls.match(new[n % len(new)], "outcome")),
            Feature("Write", lambda n: calls.write(new[n], "outcome"), supply=len(new))]
        measure(features, served(server), self._seconds)
        return table(features)


def quality(scores: dict[str, float]) -> str:
    return f"F1 {scores['f1']}, precision {scores['precision']}, recall {scores['recall']}"
