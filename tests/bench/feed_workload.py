"""Exact matching, partial updates and keyed phones into a running server, against PostgreSQL."""
import json
from pathlib import Path

from tests.bench import make_feed, postgres_hub
from tests.bench.measuring import (PeakMemory, Report, WrongResult, cached, disk_use, megabytes,
                                   rate, time_command)
from tests.harness.program import Ingot

MODEL = Path(__file__).with_name("feed.yaml")


def feed_of(size: int) -> Path:
    def make(path: Path) -> None:
        with path.open("w", encoding="utf-8") as out:
            make_feed.write_feed(out, size)

    return cached(f"feed-{size}.jsonl", make_feed, make)


def count_records_and_phones(export: Path) -> tuple[int, int]:
    with export.open(encoding="utf-8") as lines:
        phones = [len(json.loads(line).get("phones", [])) for line in lines]
    return len(phones), sum(phones)


def run(size: int, scratch: Path) -> Report:
    feed = feed_of(size)
    export = scratch / "export.jsonl"
    with Ingot(scratch).serve() as server:
        server.client.run("apply", MODEL)
        with PeakMemory(server.process.pid) as memory:
            load_seconds = time_command(server.client, "load", "customer", feed)
            export_seconds = time_command(server.client, "export", "customer", "--format", "jsonl",
                                          output=export)
        if server.stop() != 0:
            raise WrongResult(f"the server failed: {server.messages()}")
    records, phones = count_records_and_phones(export)
    export.unlink()

    peer = postgres_hub.measure(feed)
    if (records, phones) != (peer.records, peer.phones):
        raise WrongResult(f"Ingot has {records:,} records and {phones:,} phones, "
                          f"but PostgreSQL has {peer.records:,} and {peer.phones:,}")
    return {
        "Result, in both": f"{records:,} records, {phones:,} phones",
        "Load, Ingot": rate(size, "entities", load_seconds),
        "Load, PostgreSQL": f"{peer.per_second:,} entities/s ({peer.seconds:.2f} s)",
        "Ingot / PostgreSQL": f"{size / load_seconds / peer.per_second:.2f}x",
        "Export": rate(records, "records", export_seconds),
        "Server's peak memory": f"{megabytes(memory.bytes)}, anonymous",
        "Disk": megabytes(disk_use(scratch / "data")),
    }
