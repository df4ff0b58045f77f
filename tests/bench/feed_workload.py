"""Exact matching, partial updates and keyed phones into a running server, against PostgreSQL."""
import json
from pathlib import Path

from tests.bench import postgres_hub
from tests.bench.bench import Bench
from tests.bench.calls import Calls, entity_named
from tests.bench.features import Feature, measure
from tests.bench.feed_hub import DOMAIN, feed_of, load_feed
from tests.bench.interfaces import embedded
from tests.bench.measuring import Report, WrongResult, duration, megabytes, rate, time_command
from tests.harness.program import Ingot


def count_records_and_phones(export: Path) -> tuple[int, int]:
    with export.open(encoding="utf-8") as lines:
        phones = [len(json.loads(line).get("phones", [])) for line in lines]
    return len(phones), sum(phones)


def race_postgres(bench: Bench, hub: Ingot) -> Report:
    export = hub.folder / "export.jsonl"
    time_command(hub, "export", DOMAIN, output=export)
    records, phones = count_records_and_phones(export)
    export.unlink()
    peer = postgres_hub.measure(feed_of(bench.size, bench.seed))
    if (records, phones) != (peer.records, peer.phones):
        raise WrongResult(f"Ingot has {records:,} records and {phones:,} phones, "
                          f"but PostgreSQL has {peer.records:,} and {peer.phones:,}")
    ratio = bench.size / bench.feed.seconds / peer.per_second
    bench.judge("The feed, over PostgreSQL's rate", f"{ratio:.2f}x", "4x", ratio >= 4)
    return {"Load, PostgreSQL": f"{peer.per_second:,} entities/s ({peer.seconds:.2f} s)",
            "Result, in both": f"{records:,} records, {phones:,} phones"}


def judge_opening(bench: Bench, hub: Ingot) -> None:
    calls, record = Calls(DOMAIN), bench.feed.record
    get = Feature("get", lambda n: calls.get(record(n)["id"], record(n)["id"]))
    put = Feature("put", lambda n: calls.write(entity_named(f"crm:opened-{n}", name="Ann"),
                                               "CREATED"))
    measure([get, put], [embedded(hub)], 4 * bench.seconds)
    [got], [written] = get.timings.values(), put.timings.values()
    bench.judge("An embedded get by record id", duration(got.median), "0.2 s", got.median <= 0.2)
    allowed = max(1, bench.size / 1e6)
    bench.judge("Opening the hub for one write", duration(written.median), f"{allowed:g} s",
                written.median <= allowed)


def run(bench: Bench, scratch: Path) -> Report:
    feed, hub = bench.feed, bench.copy_of_feed(scratch)
    report = {"Load, Ingot": rate(bench.size, "entities", feed.seconds)}
    if "postgres" in bench.peers:
        report |= race_postgres(bench, hub)
    judge_opening(bench, hub)
    allowed = 300_000_000 + 150 * bench.size
    bench.judge("The server's memory for the feed", megabytes(feed.peak_memory),
                megabytes(allowed), feed.peak_memory <= allowed)
    ratio = feed.disk / feed_of(bench.size, bench.seed).stat().st_size
    bench.judge("Disk, over the feed's size", f"{ratio:.2f}x", "1.5x", ratio <= 1.5)
    return report | {"Server's peak memory": megabytes(feed.peak_memory),
                     "Disk": megabytes(feed.disk)}


def run_tenfold(bench: Bench, scratch: Path) -> Report:
    small, large = bench.feed, load_feed(10 * bench.size, bench.seed, scratch)
    share = 10 * small.seconds / large.seconds
    bench.judge("The rate of ten times the feed", f"{share:.0%}", "70%", share >= 0.7)
    return {"Load": rate(10 * bench.size, "entities", large.seconds),
            "Server's peak memory": megabytes(large.peak_memory), "Disk": megabytes(large.disk)}
