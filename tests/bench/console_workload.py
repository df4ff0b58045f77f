"""The console's pages in headless Chromium, each timed until all of its content is painted."""
import json
import statistics
from pathlib import Path
from urllib.parse import quote

from tests.bench.feed_workload import MODEL, feed_of
from tests.bench.measuring import Report, WrongResult, time_command
from tests.harness.browser import Browser, chromium
from tests.harness.program import PATIENCE_SECONDS, Ingot

VISITS = 7
QUEUED = 200

# Calls back with the milliseconds from `start` until nothing is busy, and the frame after that.
WHEN_PAINTED = """
  const done = arguments[arguments.length - 1];
  const check = () => {
    if (!document.querySelector("main h1, main .state") || document.querySelector("[aria-busy]")) {
      return setTimeout(check, 2);
    }
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
  };
"""
NAVIGATE = WHEN_PAINTED + """
  const start = performance.now();
  addEventListener("hashchange", check, {once: true});
  location.hash = arguments[0];
"""
AFTER_LOAD = WHEN_PAINTED + "const start = 0; check();"


def milliseconds(browser: Browser, script: str, address: str, wanted: str) -> float:
    took: float = browser.script(f"return new Promise((done) => (function () {{{script}}})"
                                 "(arguments[0], done))", address)
    if wanted not in browser.see():
        raise WrongResult(f"{address} does not show {wanted}")
    return took


def write_doubts(path: Path) -> None:
    """Pairs that come to match, for the review queue, and as many rows for the quarantine."""
    rows = [row for n in range(QUEUED) for row in (
        {"id": f"a{n}", "name": f"Doubt {n}", "email": f"doubt{n}@example.org"},
        {"id": f"b{n}", "name": f"Doubts {n}"},
        {"id": f"b{n}", "email": f"doubt{n}@example.org"},
        {"id": f"c{n}", "birth_date": "unknown"})]
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def run(size: int, scratch: Path) -> Report:
    write_doubts(scratch / "doubts.jsonl")
    with Ingot(scratch).serve(http=True) as server, chromium() as browser:
        server.client.run("apply", MODEL)
        time_command(server.client, "load", "customer", feed_of(size))
        server.client.run("load", "customer", "doubts.jsonl", "--source", "crm", exits=(3,))
        [record] = server.client.json("query", "customer", "--limit", "1")
        email = record["email"]
        pages = {
            "Overview": ("", " created"),
            "Records": ("/records", email),
            "Search by words": (f"/records?q={quote(email)}", email),
            "Filter, with its count": ("/records?source=erp", " records"),
            "Sorted records": ("/records?sort=email", " records"),
            "A record": (f"/records/{record['id']}", "Made the record"),
            "Review": ("/review", "If merged"),
            "Quarantine": ("/quarantine", "Resubmit"),
        }
        browser.driver.set_script_timeout(PATIENCE_SECONDS)
        browser.open(f"http://{server.http_address}/#/customer/load")
        report = {"Opening the console": f"{milliseconds(browser, AFTER_LOAD, '', 'Drop'):,.0f} ms"}
        times: dict[str, list[float]] = {name: [] for name in pages}
        for _ in range(VISITS):
            for name, (address, wanted) in pages.items():
                times[name].append(milliseconds(browser, NAVIGATE, f"#/customer{address}", wanted))
        if complaints := browser.complaints():
            raise WrongResult(f"the browser complained: {complaints}")
    for name, (first, *later) in times.items():
        report[name] = f"{statistics.median(later):,.0f} ms at the median; {first:,.0f} ms first"
    return report
