"""The console's pages in headless Chromium, timed until they appear and until they are filled.

The cold visit is the first after the hub's start, by a browser with an empty cache.
"""
import statistics
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from tests.bench.bench import Bench
from tests.bench.feed_hub import DOMAIN, write_doubts
from tests.bench.measuring import Report, WrongResult
from tests.harness.browser import Browser, chromium
from tests.harness.program import PATIENCE_SECONDS

WARM_VISITS = 6
QUEUED = 200
TARGET_MS = 200
OPENING = "Opening the console"
SORTED = "Sorted records"

# `timing` is of the load, and `timeVisit` of a change of address. Each gives the milliseconds to
# the frames in which the page has its heading, and in which nothing but a filter's count is busy.
TIME_PAGES = """{
  const painted = (busy, start) => new Promise((done) => {
    const check = () => {
      if (document.querySelector(busy) || !document.querySelector("main h1, main .state")) {
        return setTimeout(check, 2);
      }
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    };
    setTimeout(check);
  });
  const time = (start) => Promise.all(
    ["main[aria-busy]", "[aria-busy]:not(.pager *)"].map((busy) => painted(busy, start)));
  window.timing = time(0);
  window.timeVisit = (address) => new Promise((done) => {
    const start = performance.now();
    addEventListener("hashchange", () => done(time(start)), {once: true});
    location.hash = address;
  });
}"""


class Visit(NamedTuple):
    appeared: float
    filled: float

    def __str__(self) -> str:
        return f"appears in {self.appeared:,.0f} ms, filled in {self.filled:,.0f} ms"


def median(visits: list[Visit]) -> Visit:
    return Visit(statistics.median(visit.appeared for visit in visits),
                 statistics.median(visit.filled for visit in visits))


def timed(browser: Browser, source: str, address: str, wanted: str) -> Visit:
    visit = Visit(*browser.script(source, address))
    if wanted not in browser.see():
        raise WrongResult(f"{address} does not show {wanted}")
    return visit


def judge_slowest(bench: Bench, work: str, times: dict[str, float]) -> None:
    slowest = max(times, key=times.__getitem__)
    bench.judge(work, f"{times[slowest]:,.0f} ms ({slowest})", f"{TARGET_MS} ms",
                times[slowest] <= TARGET_MS)


def run(bench: Bench, scratch: Path) -> Report:
    write_doubts(scratch / "doubts.jsonl", QUEUED)
    record = bench.feed.record(0)
    # The search comes before any list, which would start on its index.
    pages = {
        "Overview": ("", " created"),
        "Search by words": (f"/records?q={quote(record['email'])}", record["email"]),
        "Records": ("/records", " records"),
        "Filtered records": ("/records?source=erp", " records"),
        SORTED: ("/records?sort=email", " records"),
        "A record": (f"/records/{record['id']}", "Made the record"),
        "Review": ("/review", "If merged"),
        "Quarantine": ("/quarantine", "Resubmit"),
    }
    visits: dict[str, list[Visit]] = {name: [] for name in (OPENING, *pages)}
    with bench.copy_of_feed(scratch).serve(http=True) as server, chromium() as browser:
        server.client.run("load", DOMAIN, "doubts.jsonl", "--source", "crm", exits=(3,))
        browser.driver.set_script_timeout(PATIENCE_SECONDS)
        browser.run_in_each_page(TIME_PAGES)
        for _ in range(1 + WARM_VISITS):
            browser.open("about:blank")
            browser.open(start := f"http://{server.http_address}/#/{DOMAIN}/load")
            visits[OPENING].append(timed(browser, "return timing", start, "Drop a CSV"))
            for name, (address, wanted) in pages.items():
                visits[name].append(timed(browser, "return timeVisit(arguments[0])",
                                          f"#/{DOMAIN}{address}", wanted))
        if complaints := browser.complaints():
            raise WrongResult(f"the browser complained: {complaints}")

    warm = {name: median(each[1:]) for name, each in visits.items()}
    judge_slowest(bench, "The console opens, cold", {OPENING: visits[OPENING][0].filled})
    judge_slowest(bench, "A console page appears, cold",
                  {name: visits[name][0].appeared for name in pages})
    judge_slowest(bench, "A console page is filled, warm and unsorted",
                  {name: visit.filled for name, visit in warm.items() if name != SORTED})
    judge_slowest(bench, "A sorted console page is filled, warm", {SORTED: warm[SORTED].filled})
    return {f"{name}, {state}": str(visit) for name in visits
            for state, visit in (("cold", visits[name][0]), ("warm", warm[name]))}
