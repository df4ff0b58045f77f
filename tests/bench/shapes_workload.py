"""Loads of unusual data, and the calls that each might slow. Then ten domains at once."""
import concurrent.futures
import json
import math
import random
import time
from pathlib import Path

from tests.bench import make_shapes
from tests.bench.bench import Bench
from tests.bench.calls import Calls, entity_named
from tests.bench.features import Feature, measure, table
from tests.bench.feed_hub import MODEL, feed_of
from tests.bench.interfaces import Call, Grpc, served
from tests.bench.measuring import (PeakMemory, Report, WrongResult, cached, disk_use, duration,
                                   megabytes, rate, time_command)
from tests.harness.program import Ingot, Server

DOMAIN = "shape"
DOMAINS = 10
calls = Calls(DOMAIN)


def file_of(bench: Bench, shape: str) -> Path:
    def make(path: Path) -> None:
        entities = make_shapes.SHAPES[shape].entities(bench.size, random.Random(bench.seed))
        with path.open("w", encoding="utf-8") as out:
            out.writelines(json.dumps(each, ensure_ascii=False) + "\n" for each in entities)

    return cached(f"{shape}-{bench.size}-{bench.seed}.jsonl", make_shapes, make)


def load(bench: Bench, shape: str, server: Server) -> Report:
    client, file = server.client, file_of(bench, shape)
    model = client.folder / "model.yaml"
    model.write_text(json.dumps(make_shapes.SHAPES[shape].model(DOMAIN)))
    client.run("apply", model)
    with PeakMemory(server.process.pid) as memory:
        seconds = time_command(client, "load", DOMAIN, file)
    disk = disk_use(client.folder / "data")
    with file.open(encoding="utf-8") as lines:
        codes = [json.loads(line).get("code", "c0") for line in lines]
    if (records := client.json("domains")[0]["records"]) != len(set(codes)):
        raise WrongResult(f"{len(set(codes)):,} codes gave {records:,} records")
    size = file.stat().st_size
    return {"Load": f"{rate(len(codes), 'entities', seconds)}, {size / seconds / 1e6:.1f} MB/s",
            "Disk": f"{disk / size:.2f}x the input",
            "Server's peak memory": megabytes(memory.bytes)}


def rename(nth: int) -> Call:
    return calls.write(entity_named("crm:0", name=f"Name {nth}"), "UPDATED")


def probes(hub: Ingot) -> list[Feature]:
    [record], [domain] = hub.json("get", DOMAIN, "crm:0"), hub.json("domains")
    events = hub.run("changes", DOMAIN).stdout.count("\n")
    first, versions = record["id"], record["_version"]
    steps = {
        "Get": calls.get("crm:0", first),
        "Get of a middle version": calls.get_version(first, (versions + 1) // 2),
        "History": calls.history(first, versions),
        "Match": calls.match({"code": "c0"}, first),
        "Explain": calls.explain(first, "crm:"),
        "Query by a scan": calls.query(f'name:"{record["name"]}" code = c0', first, 1),
        "Search": calls.search(record["name"], first),
        "Stats": calls.stats(domain["records"]),
        "Export": calls.export(domain["records"]),
        "Replay": calls.replay(events),
        "Verify": calls.verify(events),
    }
    return [*(Feature.repeating(name, call, 300) for name, call in steps.items()),
            Feature("Update", rename, 2000)]


def judge_added_item(bench: Bench, server: Server) -> None:
    """Its growth is that of a backup, which holds no value that has been overwritten."""
    def add(nth: int) -> Call:
        parts = {"op": "UPSERT", "items": [make_shapes.item(f"new-{nth}", "one more")]}
        return calls.write(entity_named("crm:0", parts=parts), "UPDATED")

    def stored_bytes(name: str) -> int:
        server.client.run("backup", name)
        return sum(file.stat().st_size for file in (server.client.folder / name).rglob("*"))

    server.client.run("put", DOMAIN, "crm:small", "name=Small")
    small = Feature("small", lambda n: calls.write(entity_named("crm:small", name=str(n)),
                                                   "UPDATED"), 1000)
    grpc = Grpc(server.address)
    small.measure(grpc, bench.seconds)
    before = stored_bytes("before")
    added = grpc.time(([add(n)] for n in range(min(4000, math.ceil(2000 * bench.seconds)))), 60)
    growth = (stored_bytes("after") - before) / added.steps

    ratio = added.median / small.timings[grpc.name].median
    bench.judge("An item added to 5,000, over a small update",
                f"{ratio:.1f}x ({duration(added.median)})", "10x", ratio <= 10)
    # It is stored in its entity, in its record and in the history.
    allowed = 3 * len(json.dumps(make_shapes.item("new-1000", "one more")))
    bench.judge("What that item adds to the store", f"{growth:,.0f} bytes", f"{allowed} bytes",
                growth <= allowed)


def run(shape: str, bench: Bench, scratch: Path) -> Report:
    with Ingot(scratch).serve(http=True) as server:
        report = load(bench, shape, server)
        features = probes(server.client)
        measure(features, served(server), bench.seconds / 5)
        if shape == "collections":
            judge_added_item(bench, server)
    return report | table(features)


def run_domains(bench: Bench, scratch: Path) -> Report:
    """Each takes a tenth of the size, so the sum compares with the feed's rate."""
    each = bench.size // DOMAINS
    feed, names = feed_of(each, bench.seed), [f"customer{n}" for n in range(DOMAINS)]
    with Ingot(scratch).serve() as server, concurrent.futures.ThreadPoolExecutor(DOMAINS) as pool:
        for name in names:
            (scratch / "model.yaml").write_text(MODEL.read_text().replace("customer", name))
            server.client.run("apply", "model.yaml")
        with PeakMemory(server.process.pid) as memory:
            start = time.monotonic()
            times = list(pool.map(lambda name: time_command(server.client, "load", name, feed),
                                  names))
            seconds = time.monotonic() - start
        counts = {domain["records"] for domain in server.client.json("domains")}
    with feed.open(encoding="utf-8") as lines:
        people = {json.loads(line).get("email") for line in lines} - {None}
    if counts != {len(people)}:
        raise WrongResult(f"{len(people):,} people gave domains of {counts} records")
    return {"Load, all together": rate(each * DOMAINS, "entities", seconds),
            "The first to end": duration(min(times)),
            "Server's peak memory": megabytes(memory.bytes)}
