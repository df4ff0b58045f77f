"""The console's pages in headless Chromium, each timed until its content is painted."""
import statistics
from pathlib import Path
from urllib.parse import quote

from tests.bench.bench import Bench
from tests.bench.feed_hub import DOMAIN, write_doubts
from tests.bench.measuring import Report, WrongResult
from tests.harness.browser import Browser, chromium
from tests.harness.program import PATIENCE_SECONDS

VISITS = 7
QUEUED = 200
TARGET_MS = 200

# Gives the milliseconds from a change of address, or with none from the start of the page's load,
# to the frame after which nothing is busy. A filter's count comes later, and is not waited for.
TIME_PAGE = """
  const [address] = arguments;
  const start = address ? performance.now() : 0;
  return new Promise((done) => {
    const check = () => {
      const busy = document.querySelector("[aria-busy]:not(.pager *)");
      if (busy || !document.querySelector("main h1, main .state")) return setTimeout(check, 2);
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    };
    if (!address) return check();
    addEventListener("hashchange", check, {once: true});
    location.hash = address;
  });
"""


def milliseconds(browser: Browser, address: str, wanted: str) -> float:
    took: float = browser.script(TIME_PAGE, address)
    if wanted not in browser.see():
        raise WrongResult(f"{address} does not show {wanted}")
    return took


def run(bench: Bench, scratch: Path) -> Report:
    write_doubts(scratch / "doubts.jsonl", QUEUED)
    record = bench.feed.record(0)
    pages = {
        "Overview": ("", " created"),
        "Records": ("/records", " records"),
        "Search by words": (f"/records?q={quote(record['email'])}", record["email"]),
        "Filtered records": ("/records?source=erp", " records"),
        "Sorted records": ("/records?sort=email", " records"),
        "A record": (f"/records/{record['id']}", "Made the record"),
        "Review": ("/review", "If merged"),
        "Quarantine": ("/quarantine", "Resubmit"),
    }
    times: dict[str, list[float]] = {name: [] for name in (*pages, "Opening the console")}
    with bench.copy_of_feed(scratch).serve(http=True) as server, chromium() as browser:
        server.client.run("load", DOMAIN, "doubts.jsonl", "--source", "crm", exits=(3,))
        browser.driver.set_script_timeout(PATIENCE_SECONDS)
        for _ in range(VISITS):
            browser.open("about:blank")
            browser.open(f"http://{server.http_address}/#/{DOMAIN}/load")
            times["Opening the console"].append(milliseconds(browser, "", "Drop a CSV"))
            for name, (address, wanted) in pages.items():
                times[name].append(milliseconds(browser, f"#/{DOMAIN}{address}", wanted))
        if complaints := browser.complaints():
            raise WrongResult(f"the browser complained: {complaints}")

    medians = {name: statistics.median(later) for name, (_, *later) in times.items()}
    slowest = max(pages, key=medians.__getitem__)
    bench.judge("The console's slowest page", f"{medians[slowest]:,.0f} ms ({slowest})",
                f"{TARGET_MS} ms", medians[slowest] <= TARGET_MS)
    return {name: f"{median:,.0f} ms at the median; {times[name][0]:,.0f} ms at first"
            for name, median in medians.items()}
