"""The change feed of a loaded server: replaying it, and following it."""
import concurrent.futures
import json
import statistics
import subprocess
import time
from datetime import datetime
from pathlib import Path
from typing import IO

from tests.bench.feed_workload import MODEL, feed_of
from tests.bench.measuring import Report, WrongResult, rate, time_command
from tests.harness.program import Ingot

COMMITS = 500


def read_sequences(path: Path) -> list[int]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line)["sequence"] for line in lines]


def read_delays(events: IO[bytes]) -> list[float]:
    """Milliseconds from each commit's time, which is taken before its sync, to its line."""
    lines = [(events.readline(), time.time()) for _ in range(COMMITS)]
    return [1000 * (arrival - datetime.fromisoformat(json.loads(line)["time"]).timestamp())
            for line, arrival in lines]


def time_commits(client: Ingot, last_sequence: int) -> list[float]:
    follow = client.command("changes", "customer", "--after", str(last_sequence - 1), "--follow")
    with (concurrent.futures.ThreadPoolExecutor() as reader,
          subprocess.Popen(follow, stdout=subprocess.PIPE) as watcher):
        try:
            assert watcher.stdout is not None
            watcher.stdout.readline()  # The last event of the load: it is now following.
            delays = reader.submit(read_delays, watcher.stdout)
            for number in range(COMMITS):
                client.run("put", "customer", f"crm:watched-{number}", "name=Ann")
            return delays.result(timeout=60)
        finally:
            watcher.kill()


def run(size: int, scratch: Path) -> Report:
    events = scratch / "events.jsonl"
    with Ingot(scratch).serve() as server:
        server.client.run("apply", MODEL)
        time_command(server.client, "load", "customer", feed_of(size))
        seconds = time_command(server.client, "changes", "customer", output=events)
        sequences = read_sequences(events)
        full_seconds = time_command(server.client, "changes", "customer", "--full", output=events)
        if sequences != sorted(set(sequences)) or sequences != read_sequences(events):
            raise WrongResult("the replays differ, or their sequences do not rise")
        delays = time_commits(server.client, sequences[-1])
    slowest = statistics.quantiles(delays, n=100)[98]
    return {
        "Replay": rate(len(sequences), "events", seconds),
        "Replay, whole records": rate(len(sequences), "events", full_seconds),
        "Commit to watcher": f"{statistics.median(delays):.1f} ms at the median, "
                             f"{slowest:.1f} ms at the 99th percentile",
    }
