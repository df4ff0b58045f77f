"""A hub that holds make_feed.py's entities: what loading it cost, and what is in it."""
import dataclasses
import json
import random
from pathlib import Path

from tests.bench import make_feed
from tests.bench.measuring import PeakMemory, WrongResult, cached, disk_use, time_command
from tests.harness.program import Ingot, Json

DOMAIN = "customer"
MODEL = Path(__file__).with_name("feed.yaml")
SAMPLE = 20_000


@dataclasses.dataclass
class FeedHub:
    data: Path
    seconds: float
    peak_memory: int
    disk: int
    outcomes: dict[str, int]
    stats: Json
    sample: list[Json]  # Records from all over the hub, in random order.

    @property
    def versions(self) -> int:
        return sum(self.outcomes.get(each, 0) for each in ("CREATED", "LINKED", "UPDATED"))

    def record(self, nth: int) -> Json:
        return self.sample[nth % len(self.sample)]


def feed_of(size: int, seed: int = 1) -> Path:
    def make(path: Path) -> None:
        with path.open("w", encoding="utf-8") as out:
            make_feed.write_feed(out, size, seed)

    return cached(f"feed-{size}-{seed}.jsonl", make_feed, make)


def write_doubts(path: Path, count: int) -> None:
    """Pairs that come to match, for the review queue, and as many rows for the quarantine."""
    rows = [row for n in range(count) for row in (
        {"id": f"a{n}", "name": f"Doubt {n}", "email": f"doubt{n}@example.org"},
        {"id": f"b{n}", "name": f"Doubts {n}"},
        {"id": f"b{n}", "email": f"doubt{n}@example.org"},
        {"id": f"c{n}", "birth_date": "unknown"})]
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def sample_of(export: Path, records: int, seed: int) -> list[Json]:
    rng = random.Random(seed)
    chosen = set(rng.sample(range(records), min(records, SAMPLE)))
    with export.open(encoding="utf-8") as lines:
        sample = [json.loads(line) for number, line in enumerate(lines) if number in chosen]
    rng.shuffle(sample)
    return sample


def load_feed(size: int, seed: int, folder: Path) -> FeedHub:
    feed, output = feed_of(size, seed), folder / "output"
    with Ingot(folder).serve() as server:
        server.client.run("apply", MODEL)
        with PeakMemory(server.process.pid) as memory:
            seconds = time_command(server.client, "--json", "load", DOMAIN, feed, output=output)
        outcomes = json.loads(output.read_text())["outcomes"]
        [stats] = server.client.json("stats", DOMAIN)
        time_command(server.client, "export", DOMAIN, output=output)
        if server.stop() != 0:
            raise WrongResult(f"the server failed: {server.messages()}")
    if sum(outcomes.values()) != size or outcomes["CREATED"] != stats["records"]:
        raise WrongResult(f"{size:,} entities gave {outcomes} and {stats['records']:,} records")
    sample = sample_of(output, stats["records"], seed)
    output.unlink()
    data = folder / "data"
    return FeedHub(data, seconds, memory.bytes, disk_use(data), outcomes, stats, sample)
