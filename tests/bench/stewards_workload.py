"""Stewards' decisions and their queues, on the feed's hub and through each interface."""
from pathlib import Path

from tests.bench.bench import Bench
from tests.bench.calls import Calls, number
from tests.bench.features import Feature, measure_everywhere, table
from tests.bench.feed_hub import DOMAIN, FeedHub, write_doubts
from tests.bench.interfaces import Call, Step
from tests.bench.measuring import Report, WrongResult
from tests.harness.program import Ingot

PAGE = 100
calls = Calls(DOMAIN)


def decisions(feed: FeedHub) -> list[Feature]:
    shared = [record for record in feed.sample if len(record["_links"]) > 1]

    def edit(nth: int) -> Call:
        record, city = feed.record(nth)["id"], f"Edited {nth}"
        return calls.call("edit", [record, f"city={city}"], "StewardService.Edit",
                          {"ref": record, "fields": {"city": {"text": city}}}, city)

    def merge(nth: int) -> Step:
        record, other = feed.record(2 * nth), feed.record(2 * nth + 1)
        return [calls.decide("merge", "Merge", other["_links"][0], record["id"], other["id"]),
                calls.decide("unmerge", "Unmerge", other["id"], record["id"])]

    def unlink(nth: int) -> Step:
        record = shared[nth % len(shared)]
        link = record["_links"][-1]
        return [calls.decide("unlink", "Unlink", link, link),
                calls.decide("merge", "Merge", link, record["id"], link)]

    def end(nth: int) -> Step:
        record = feed.record(nth)["id"]
        return [calls.decide("end", "EndRecord", "ENDED", record),
                calls.decide("restore", "RestoreRecord", "ACTIVE", record)]

    return [Feature("Edit", edit, 3000), Feature("Merge and unmerge", merge, 1500),
            Feature("Unlink and merge", unlink, 1500), Feature("End and restore", end, 1500)]


def queues(entries: list[int], reviews: list[int]) -> list[Feature]:
    def resubmit(nth: int) -> Call:
        fix = {"action": "QUARANTINE_ACTION_RESUBMIT",
               "set": {"birth_date": {"text": "1980-02-01"}}}
        return calls.call("quarantine resubmit", [str(entries[nth]), "birth_date=1980-02-01"],
                          "QueueService.ResolveQuarantine",
                          {"number": entries[nth], "resolution": fix}, "CREATED")

    def show(nth: int) -> Call:
        review = reviews[nth % len(reviews)]
        return calls.call("review show", [str(review)], "QueueService.GetReview",
                          {"number": review}, number("(review|number)", review))

    def merge(nth: int) -> Call:
        return calls.call("review merge", [str(reviews[nth])], "QueueService.ResolveReview",
                          {"number": reviews[nth], "action": "REVIEW_ACTION_MERGE"}, "crm:b")

    return [
        Feature("Quarantine, a page", lambda _: calls.call(
            "", (), "QueueService.ListQuarantine", {}, "FIELD_FORMAT_ERROR", items=PAGE), 400),
        Feature("Quarantine, counts", lambda _: calls.call(
            "", (), "QueueService.CountQuarantine", {}, number("entries", len(entries))), 400),
        Feature("Reviews, a page", lambda _: calls.call(
            "", (), "QueueService.ListReviews", {}, "NOW_MATCHING", items=PAGE), 400),
        Feature("Show a review", show),
        Feature("Fix and resubmit", resubmit, 3000, len(entries)),
        Feature("Merge a review", merge, 3000, len(reviews)),
    ]


def fill_queues(hub: Ingot, count: int) -> tuple[list[int], list[int]]:
    """The numbers of the quarantine's entries, and of the reviews."""
    write_doubts(hub.folder / "doubts.jsonl", count)
    hub.run("load", DOMAIN, "doubts.jsonl", "--source", "crm", exits=(3,))
    return ([each["entry"] for each in hub.json("quarantine", "list", DOMAIN)],
            [each["review"] for each in hub.json("review", "list", DOMAIN)])


def run(bench: Bench, scratch: Path) -> Report:
    hub, queued = bench.copy_of_feed(scratch), max(PAGE, bench.size // 100)
    *looking, resubmitting, merging = queues(*fill_queues(hub, queued))
    deciding = [resubmitting, merging, *decisions(bench.feed)]
    measure_everywhere(looking, hub, bench.seconds)
    measure_everywhere(deciding, hub, bench.seconds)

    [left] = hub.json("domains")
    if (left["quarantined"], left["reviews"]) != (queued - resubmitting.taken,
                                                  queued - merging.taken):
        raise WrongResult(f"the queues did not shrink by what was resolved: {left}")
    return {"In each queue": f"{queued:,}"} | table(looking + deciding)
