"""Work that goes through all of the feed's hub, through each interface: reads, then upkeep."""
from pathlib import Path

from tests.bench.bench import Bench
from tests.bench.calls import Calls, number
from tests.bench.features import Feature, measure_everywhere, table
from tests.bench.feed_hub import DOMAIN, MODEL, FeedHub
from tests.bench.interfaces import Call
from tests.bench.measuring import Report, WrongResult
from tests.harness.program import Ingot, Json

READY = 50
calls = Calls(DOMAIN)


def job(name: str, call: Call, things: int | None = None) -> Feature:
    return Feature.repeating(name, call, READY, things)


def reads(feed: FeedHub) -> list[Feature]:
    records, entities, events = feed.stats["records"], feed.stats["entities"], feed.versions

    def export(form: str, wanted: str, lines: int | None) -> Call:
        return calls.call("export", ["--format", form], "", {}, wanted, items=lines)

    def scan(nth: int) -> Call:
        record = feed.record(nth)
        return calls.query(f"email = {record['email']}", record["id"], 1)

    earlier = feed.stats["sequence"] // 2
    return [
        job("Export, records", calls.export(records), records),
        job("Export as CSV", export("csv", "@example.com", records + 1), records),
        job("Export as XML", export("xml", "@example.com", None), records),
        job("Export, links", export("links", "crm,", entities + 1), entities),
        job("Replay, events", calls.replay(events), events),
        job("Replay, with records", calls.replay(events, full=True), events),
        job("Export as of halfway", calls.call("export", ["--sequence", str(earlier)],
                                               "HubService.ExportRecords", {"sequence": earlier},
                                               "ACTIVE")),
        Feature("Query by a scan", scan, READY, is_job=True),
        job("Sort, the first ten", calls.query("", '"email":({"text":)?"b', 10, "email")),
        job("Stats", calls.stats(records)),
        job("Verify", calls.verify(events)),
        Feature("Backup", lambda n: Call("sequence", ["backup", f"backup-{n}"]), READY, supply=8,
                is_job=True),
    ]


def migration(model: Json, scratch: Path) -> Feature:
    """Each step turns the survivorship of a field, which changes many records."""
    def apply(nth: int) -> Call:
        survive = ("oldest", "recent")[nth % 2]
        file = scratch / f"{survive}.yaml"
        file.write_text(MODEL.read_text().replace("street: text",
                                                  f"street: {{type: text, survive: {survive}}}"))
        fields = [field | {"survive": f"SURVIVE_{survive.upper()}"} if field["name"] == "street"
                  else field for field in model["fields"]]
        return Call('"records_?[cC]hanged":"?[1-9]', ["apply", file], "HubService.ApplyModel",
                    {"model": model | {"fields": fields, "version": 0}})

    return Feature("Apply, with a migration", apply, READY, is_job=True)


def erasure(feed: FeedHub) -> Feature:
    def erase(nth: int) -> Call:
        record = feed.record(nth)
        return calls.call("erase", [record["id"], "--yes"], "ErasureService.Erase",
                          {"refs": [record["id"]]}, record["_links"][0])

    return Feature("Erase one record", erase, READY, supply=len(feed.sample), is_job=True)


def run(bench: Bench, scratch: Path) -> Report:
    feed, hub = bench.feed, bench.copy_of_feed(scratch)
    records = feed.stats["records"]
    reading, erasing = reads(feed), erasure(feed)
    changing = [migration(hub.json("domains", DOMAIN)[0], scratch),
                job("Rematch", calls.call("rematch", ["--yes"], "StewardService.Rematch", {},
                                          number("records", records)))]
    for features in (reading, changing, [erasing]):
        measure_everywhere(features, hub, bench.seconds)

    counts = [each.json("domains")[0]["records"]
              for each in (Ingot(scratch, ("--data", "backup-0")), hub)]
    if counts != [records, records - erasing.taken]:
        raise WrongResult(f"of {records:,} records, the backup and the erased hub have {counts}")
    return table([*reading, *changing, erasing])
