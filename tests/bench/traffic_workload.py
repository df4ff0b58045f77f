"""Readers of the feed's hub while others write: gets during a bulk load, and a watcher."""
import concurrent.futures
import itertools
import json
import math
import statistics
import subprocess
import threading
import time
from datetime import datetime
from pathlib import Path
from typing import IO

from tests.bench.bench import Bench
from tests.bench.calls import Calls, entity_named
from tests.bench.feed_hub import DOMAIN, feed_of
from tests.bench.interfaces import Grpc, Timing
from tests.bench.measuring import Report, WrongResult, duration
from tests.harness.program import Server, wait_until

BLOCK_BYTES = 2**18
calls = Calls(DOMAIN)


def pour(feed: Path, pipe: IO[bytes], enough: threading.Event) -> None:
    """Sends the feed over and over, each time under other ids and emails."""
    with pipe:
        for turn in itertools.count():
            with feed.open("rb") as lines:
                while block := b"".join(lines.readlines(BLOCK_BYTES)):
                    if enough.is_set():
                        return
                    pipe.write(block.replace(b'"id":"', b'"id":"%d-' % turn)
                               .replace(b"@example.com", b"@%d.example.com" % turn))


def time_gets_during_load(bench: Bench, server: Server) -> Timing:
    seconds, record = 6 * bench.seconds, bench.feed.record
    gets = [[calls.get(record(n)["_links"][0], record(n)["id"])]
            for n in range(math.ceil(5000 * seconds))]
    enough = threading.Event()
    with (subprocess.Popen(server.client.command("load", DOMAIN, "-"), stdin=subprocess.PIPE,
                           stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as load,
          concurrent.futures.ThreadPoolExecutor() as pool):
        assert load.stdin
        pouring = pool.submit(pour, feed_of(bench.size, bench.seed), load.stdin, enough)
        try:
            wait_until(lambda: server.client.json("domains")[0]["records"]
                       > bench.feed.stats["records"], "the load to start")
            timing = Grpc(server.address).time(iter(gets), seconds)
        finally:
            enough.set()
        pouring.result()
    if load.returncode != 0:
        raise WrongResult(f"the load exited {load.returncode}")
    return timing


def time_watcher(bench: Bench, server: Server) -> list[float]:
    """Seconds from each commit's time, which is taken before its sync, to its line."""
    writes = [[calls.write(entity_named(f"crm:watched-{n}", name="Ann"), "CREATED")]
              for n in range(math.ceil(1000 * bench.seconds) + 1)]
    after = str(bench.feed.stats["sequence"])
    server.client.run("put", DOMAIN, "crm:watched", "name=Ann")
    follow = server.client.command("changes", DOMAIN, "--after", after, "--follow")
    with (concurrent.futures.ThreadPoolExecutor() as pool,
          subprocess.Popen(follow, stdout=subprocess.PIPE) as watcher):
        try:
            assert watcher.stdout
            events = watcher.stdout
            events.readline()  # That of the put: it is now following.
            arrivals = pool.submit(lambda: [(events.readline(), time.time()) for _ in writes])
            Grpc(server.address).time(iter(writes), seconds=60)
            return [arrival - datetime.fromisoformat(json.loads(line)["time"]).timestamp()
                    for line, arrival in arrivals.result(timeout=60)]
        finally:
            watcher.kill()


def spread(median: float, p99: float) -> str:
    return f"{duration(median)} at the median, {duration(p99)} at the 99th percentile"


def run(bench: Bench, scratch: Path) -> Report:
    with bench.copy_of_feed(scratch).serve() as server:
        delays = time_watcher(bench, server)
        gets = time_gets_during_load(bench, server)
    bench.judge("Gets during a load, 99th percentile", duration(gets.p99), "10 ms", gets.p99 < 0.01)
    slowest = statistics.quantiles(delays, n=100, method="inclusive")[98]
    return {"Commit to watcher": spread(statistics.median(delays), slowest),
            "Gets during a bulk load": spread(gets.median, gets.p99)}
