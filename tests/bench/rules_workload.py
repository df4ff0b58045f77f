"""Dirty people into a running server under exact and similar rules, then single calls."""
from pathlib import Path

from tests.bench import postgres_hub
from tests.bench.feed_workload import feed_of
from tests.bench.measuring import PeakMemory, Report, megabytes, rate, time_command
from tests.bench.people import people_of, quality, time_calls
from tests.harness.program import Ingot

MODEL = Path(__file__).with_name("people.yaml")


def run(size: int, scratch: Path) -> Report:
    people = people_of(size)
    links = scratch / "links.csv"
    with Ingot(scratch).serve() as server:
        server.client.run("apply", MODEL)
        with PeakMemory(server.process.pid) as memory:
            # Typing errors make some emails and dates invalid, and those rows are quarantined.
            seconds = time_command(server.client, "load", "person", people / "records.csv",
                                   exits=(0, 3))
        time_command(server.client, "export", "person", "--format", "links", output=links)
        calls = time_calls(server, "person", people / "new.csv")

    peer = postgres_hub.measure(feed_of(size))
    return {
        "Load, Ingot": rate(size, "entities", seconds),
        "Feed, PostgreSQL": f"{peer.per_second:,} entities/s ({peer.seconds:.2f} s)",
        "Ingot / PostgreSQL": f"{size / seconds / peer.per_second:.2f}x",
        "Links": quality(people / "truth.csv", links),
        "Server's peak memory": f"{megabytes(memory.bytes)}, anonymous",
    } | calls
