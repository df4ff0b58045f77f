"""The feed into a node that keeps it in PostgreSQL, against a hub written in that database's SQL.
Then a second node joins, and the first is killed."""
import re
import time
from pathlib import Path

from tests.bench import feed_workload, postgres_hub
from tests.bench.bench import Bench
from tests.bench.feed_hub import MODEL, feed_of
from tests.bench.measuring import PeakMemory, Report, WrongResult, megabytes, rate, time_command
from tests.harness import postgres
from tests.harness.program import Ingot, Server

SIZE = "SELECT pg_total_relation_size('ingot_rows_1')"
LIVE = ("SELECT sum(octet_length(value)) FROM (SELECT DISTINCT ON (key) key, value FROM"
        " ingot_rows_1 WHERE key >= '\\x01' ORDER BY key, sequence DESC) AS latest")
WAL = "SELECT pg_current_wal_lsn() - '0/0'"


def memory_of(node: Server) -> int:
    status = Path(f"/proc/{node.process.pid}/status").read_text()
    return int(re.findall(r"RssAnon:\s*(\d+) kB", status)[0]) * 1024


def fail_over(bench: Bench, hub: Ingot, owner: Server) -> Report:
    start = time.monotonic()
    with hub.serve() as heir:
        join_seconds = time.monotonic() - start
        memory = memory_of(heir)
        late = hub.folder / "late.jsonl"
        late.write_text('{"_source": "crm", "id": "late", "name": "Late"}\n')
        owner.process.kill()
        takeover_seconds = time_command(heir.client, "load", "customer", late)
    bench.judge("From kill -9 to the next write", f"{takeover_seconds:.2f} s", "10 s",
                takeover_seconds <= 10)
    return {
        "A second node's start": f"{join_seconds:.2f} s",
        "Its memory": f"{megabytes(memory)}, or {memory / bench.size:,.0f} bytes an entity",
    }


def run(bench: Bench, scratch: Path) -> Report:
    size, feed = bench.size, feed_of(bench.size, bench.seed)
    export = scratch / "export.jsonl"
    with postgres.running(postgres_hub.SETTINGS) as database:
        hub = Ingot(scratch, ("--store", postgres.url_of(database)))
        with hub.serve() as node:
            node.client.run("apply", MODEL)
            wal_before = int(database.sql(WAL))
            with PeakMemory(node.process.pid) as memory:
                load_seconds = time_command(node.client, "load", "customer", feed)
            wal = int(database.sql(WAL)) - wal_before
            stored, live = int(database.sql(SIZE)), int(database.sql(LIVE))
            export_seconds = time_command(node.client, "export", "customer", "--format", "jsonl",
                                          output=export)
            failover = fail_over(bench, hub, node)
    records, phones = feed_workload.count_records_and_phones(export)
    export.unlink()

    peer = postgres_hub.measure(feed)
    if (records, phones) != (peer.records, peer.phones):
        raise WrongResult(f"Ingot has {records:,} records and {phones:,} phones, "
                          f"but the SQL hub has {peer.records:,} and {peer.phones:,}")
    ratio = size / load_seconds / peer.per_second
    bench.judge("The feed on PostgreSQL, over SQL's rate", f"{ratio:.2f}x", "2x", ratio >= 2)
    return {
        "Result, in both": f"{records:,} records, {phones:,} phones",
        "Load, Ingot": rate(size, "entities", load_seconds),
        "Load, SQL hub": f"{peer.per_second:,} entities/s ({peer.seconds:.2f} s)",
        "Export": rate(records, "records", export_seconds),
        "Database": f"{stored / size:,.0f} bytes an entity, {live / size:,.0f} in current values",
        "WAL": f"{wal / size:,.0f} bytes an entity",
        "Owner's peak memory": f"{megabytes(memory.bytes)}, anonymous",
    } | failover
