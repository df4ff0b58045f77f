"""The same feed as JSON Lines, CSV and XML: what each format costs the client."""
import csv
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from tests.bench.feed_workload import MODEL, feed_of
from tests.bench.measuring import PeakMemory, Report, WrongResult, megabytes, rate
from tests.harness.program import Ingot, Json

COLUMNS = ("_source", "id", "name", "email", "birth_date", "street", "city", "postcode", "phones")
ROUNDS = 3


def entities_of(feed: Path) -> Iterator[Json]:
    with feed.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def write_csv(feed: Path, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.DictWriter(out, COLUMNS)
        writer.writeheader()
        for entity in entities_of(feed):
            phones = json.dumps(entity["phones"], separators=(",", ":"))
            writer.writerow(entity | {"phones": phones})


def elements(values: Json) -> str:
    return "".join(f"<{name}>{escape(value)}</{name}>" for name, value in values.items())


def write_xml(feed: Path, path: Path) -> None:
    with path.open("w", encoding="utf-8") as out:
        print("<batch>", file=out)
        for entity in entities_of(feed):
            phones = entity.pop("phones")
            op, items = ((f' op="{phones["op"]}"', phones["items"]) if isinstance(phones, dict)
                         else ("", phones))
            inner = "".join(f"<phone>{elements(item)}</phone>" for item in items)
            print(f"<customer>{elements(entity)}<phones{op}>{inner}</phones></customer>", file=out)
        print("</batch>", file=out)


WRITERS: dict[str, Callable[[Path, Path], None]] = {"CSV": write_csv, "XML": write_xml}


def load(file: Path, folder: Path) -> tuple[float, int, Json]:
    """Into a new server: the seconds, the client's peak memory, and the count of each outcome."""
    folder.mkdir()
    with Ingot(folder).serve() as server:
        server.client.run("apply", MODEL)
        start = time.monotonic()
        with subprocess.Popen(server.client.command("--json", "load", "customer", file),
                              stdout=subprocess.PIPE) as client:
            assert client.stdout
            with PeakMemory(client.pid) as memory:
                summary = client.stdout.read()
        seconds = time.monotonic() - start
    if client.returncode != 0:
        raise WrongResult(f"the load of {file.name} exited {client.returncode}")
    return seconds, memory.bytes, json.loads(summary)["outcomes"]


def run(size: int, scratch: Path) -> Report:
    files = {"JSON Lines": feed_of(size)}
    for name, write in WRITERS.items():
        files[name] = scratch / f"feed.{name.lower()}"
        write(files["JSON Lines"], files[name])

    # The formats take turns, so that a busy spell of the machine does not fall on one alone.
    runs: dict[str, list[tuple[float, int, Json]]] = {name: [] for name in files}
    for turn in range(ROUNDS):
        for name, file in files.items():
            runs[name].append(load(file, scratch / f"{name} {turn}"))

    report = {}
    best = {name: min(seconds for seconds, _, _ in each) for name, each in runs.items()}
    for name, each in runs.items():
        if any(outcomes != runs["JSON Lines"][0][2] for _, _, outcomes in each):
            raise WrongResult(f"{name} gave other outcomes than JSON Lines")
        report[f"Load, {name}"] = (
            f"{rate(size, 'entities', best[name])}, {megabytes(files[name].stat().st_size)} file, "
            f"client's peak {megabytes(max(peak for _, peak, _ in each))}")
    for name, target in (("CSV", 0.8), ("XML", 0.5)):
        share = best["JSON Lines"] / best[name]
        report[f"{name} / JSON Lines"] = f"{share:.0%} (target {target:.0%})"
    return report
