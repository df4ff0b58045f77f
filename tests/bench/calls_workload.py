"""Single calls to the feed's hub, through each interface: reads, then writes."""
from pathlib import Path

from tests.bench.bench import Bench
from tests.bench.calls import Calls, entity_named
from tests.bench.features import MANY_CLIENTS, Feature, measure, measure_everywhere, table
from tests.bench.feed_hub import DOMAIN, MODEL, FeedHub
from tests.bench.interfaces import Call, Step, embedded, served
from tests.bench.measuring import (PeakMemory, Report, WrongResult, duration, megabytes,
                                   sync_seconds, time_command)
from tests.harness.program import Json, Server

BATCH = 1000
PAGE = 100
CHANNEL = "bench"
calls = Calls(DOMAIN)


def newcomer(like: Json, name: str) -> Json:
    """An entity with as much in it as the feed's, which matches no other."""
    return entity_named(f"crm:{name}", name=like["name"], email=f"{name}@example.org",
                        birth_date=like["birth_date"], street=like["street"], city=like["city"],
                        postcode=like["postcode"],
                        phones={"op": "UPSERT", "items": [{"kind": "home", "number": "555-0100"},
                                                          {"kind": "work", "number": "555-0101"}]})


def reads(feed: FeedHub) -> list[Feature]:
    record = feed.record

    def get(nth: int) -> Call:
        return calls.get(record(nth)["_links"][0], record(nth)["id"])

    def page_of_changes(nth: int) -> Call:
        after = nth * PAGE % (feed.versions - PAGE)
        return calls.call("", (), "", {}, "sequence", f"GET changes?after={after}", items=PAGE)

    def fetch_and_acknowledge(nth: int) -> Step:
        last = (nth + 1) * PAGE
        return [calls.call("channel fetch", [CHANNEL], "FeedService.FetchEvents",
                           {"channel": CHANNEL}, "sequence", items=PAGE),
                calls.call("channel ack", [CHANNEL, str(last)], "FeedService.AcknowledgeEvents",
                           {"channel": CHANNEL, "sequence": last}, str(last))]

    return [
        Feature("Empty call", lambda _: calls.empty()),
        Feature("Empty call, 16 clients", lambda _: calls.empty(), 20_000, clients=MANY_CLIENTS),
        Feature("Get, 16 clients", get, 20_000, clients=MANY_CLIENTS),
        Feature("Get by source:id", get),
        Feature("Get by record id", lambda n: calls.get(record(n)["id"], record(n)["id"])),
        Feature("Get of a first version", lambda n: calls.get_version(record(n)["id"], 1)),
        Feature("Get of 100", lambda n: calls.batch_get(
            [record(n * PAGE + k)["id"] for k in range(PAGE)]), 400),
        Feature("History", lambda n: calls.history(record(n)["id"], record(n)["_version"])),
        Feature("Query by an index", lambda n: calls.query(
            f"email = {record(n)['email']}", record(n)["id"], 1)),
        Feature("Page of 100 records", lambda _: calls.query("", "ACTIVE", PAGE), 400),
        Feature("Search", lambda n: calls.search(record(n)["email"], record(n)["id"])),
        Feature("Page of 100 changes", page_of_changes, 400),
        Feature("Channel, 100 and their ack", fetch_and_acknowledge, 400, feed.versions // PAGE),
        Feature("Match", lambda n: calls.match({"email": record(n)["email"]}, record(n)["id"])),
        Feature("Explain", lambda n: calls.explain(record(n)["id"], record(n)["_links"][0])),
    ]


def creations(feed: FeedHub) -> list[Feature]:
    def new(kind: str, nth: int, count: int = 1) -> list[Json]:
        return [newcomer(feed.record(n), f"{kind}-{n}")
                for n in range(nth * count, (nth + 1) * count)]

    return [
        Feature("Create", lambda n: calls.write(new("one", n)[0], "CREATED"), 3000),
        Feature("Create, 16 clients", lambda n: calls.write(new("many", n)[0], "CREATED"), 10_000,
                clients=MANY_CLIENTS),
        Feature("Create, batches of 1,000", lambda n: calls.write_batch(
            new("batch", n, BATCH), "CREATED"), 40, things=BATCH),
        Feature("Create, streamed singly", lambda n: calls.stream(new("drip", n), "CREATED"),
                15_000, things=1),
        Feature("Create, streamed batches", lambda n: calls.stream(
            new("stream", n, BATCH), "CREATED"), 60, things=BATCH),
    ]


def build_indexes(server: Server, email: str) -> Report:
    """They are built on first use, which a median would hide."""
    model = server.client.folder / "indexed.yaml"
    model.write_text(MODEL.read_text().replace("email: email", "email: {type: email, index: true}"))
    server.client.run("apply", model)
    with PeakMemory(server.process.pid) as memory:
        query = time_command(server.client, "query", DOMAIN, f"email = {email}")
        search = time_command(server.client, "search", DOMAIN, email)
    return {"First query by an index": duration(query), "First search": duration(search),
            "Server's peak memory then": megabytes(memory.bytes)}


def judge_many_clients(bench: Bench, features: list[Feature], sync: float) -> None:
    rates = {each.name: each.timings["gRPC"].per_second for each in features if each.clients > 1}
    gets, writes = (rates[f"{name}, 16 clients"] / rates["Empty call, 16 clients"]
                    for name in ("Get", "Create"))
    bench.judge("Gets, over the empty call's rate", f"{gets:.0%}", "80%", gets >= 0.8)
    bench.judge("Writes, over the empty call's rate", f"{writes:.0%} (a sync is {duration(sync)})",
                "50%", writes >= 0.5)


def run(bench: Bench, scratch: Path) -> Report:
    feed, hub = bench.feed, bench.copy_of_feed(scratch)
    reading, creating = reads(feed), creations(feed)
    writing = [*creating, Feature("Update", lambda n: calls.write(
        entity_named(feed.record(n)["_links"][0], street=f"{n} New Street"), "UPDATED"), 3000)]
    with hub.serve(http=True) as server:
        report = build_indexes(server, feed.record(0)["email"])
        server.client.run("channel", "create", DOMAIN, CHANNEL)
        measure(reading, served(server), bench.seconds)
        server.stop()
    measure(reading, [embedded(hub)], bench.seconds)
    measure_everywhere(writing, hub, bench.seconds)

    created = sum(each.taken * (each.things or 1) for each in creating)
    if (gained := hub.json("domains")[0]["records"] - feed.stats["records"]) != created:
        raise WrongResult(f"{created:,} new entities gave {gained:,} records")
    judge_many_clients(bench, reading + writing, sync_seconds(scratch))
    return report | table(reading + writing)
