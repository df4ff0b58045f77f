"""Dirty people under exact and similar rules: a load, the same load again, then single calls."""
from pathlib import Path

from tests.bench.bench import Bench
from tests.bench.measuring import PeakMemory, Report, disk_use, megabytes, rate, time_command
from tests.bench.people import DOMAIN, People, quality
from tests.harness.program import Ingot

MODEL = Path(__file__).with_name("people.yaml")


def run(bench: Bench, scratch: Path) -> Report:
    people = People(bench)
    with Ingot(scratch).serve(http=True) as server:
        client = server.client

        def load() -> float:
            # Typing errors make some emails and dates invalid, and those rows are quarantined.
            return time_command(client, "load", DOMAIN, people.records, exits=(0, 3))

        client.run("apply", MODEL)
        with PeakMemory(server.process.pid) as memory:
            first = load()
        scores = people.stored_scores(client)
        sequence = client.json("query", DOMAIN, "--count")[0]["sequence"]
        disk = disk_use(scratch / "data")
        again = load()
        growth = disk_use(scratch / "data") / disk - 1
        versions = len(client.json("changes", DOMAIN, "--after", str(sequence)))
        calls = people.time_matching(server)

    bench.judge("A reload, over the first load's rate",
                f"{first / again:.2f}x, {versions:,} versions, {growth:+.1%} disk",
                "1x, 0 versions, +1% disk", again < first and versions == 0 and growth < 0.01)
    return {
        "Load": rate(bench.size, "entities", first),
        "The same load again": rate(bench.size, "entities", again),
        "Links": quality(scores),
        "Server's peak memory": megabytes(memory.bytes),
    } | calls
