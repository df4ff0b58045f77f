"""The same feed in each format: what that costs the client. Then a load with no server."""
import csv
import functools
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from tests.bench.bench import Bench
from tests.bench.feed_hub import DOMAIN, MODEL, feed_of
from tests.bench.measuring import PeakMemory, Report, WrongResult, cached, megabytes, rate
from tests.harness.program import Ingot, Json

COLUMNS = ("_source", "id", "name", "email", "birth_date", "street", "city", "postcode", "phones")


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


def write_array(feed: Path, path: Path) -> None:
    with feed.open(encoding="utf-8") as lines, path.open("w", encoding="utf-8") as out:
        out.writelines(f"{',' if number else '['}{line}" for number, line in enumerate(lines))
        print("]", file=out)


WRITERS: dict[str, Callable[[Path, Path], None]] = {
    "json": write_array, "csv": write_csv, "xml": write_xml}


def load(bench: Bench, file: Path, ingot: Ingot) -> str:
    ingot.run("apply", MODEL)
    start = time.monotonic()
    with subprocess.Popen(ingot.command("--json", "load", DOMAIN, file), cwd=ingot.folder,
                          stdout=subprocess.PIPE) as client:
        assert client.stdout
        with PeakMemory(client.pid) as memory:
            summary = client.stdout.read()
    seconds = time.monotonic() - start
    if client.returncode != 0 or json.loads(summary)["outcomes"] != bench.feed.outcomes:
        raise WrongResult(f"{file.name} did not load as JSON Lines does: {summary!r}")
    return (f"{rate(bench.size, 'entities', seconds)}, "
            f"{bench.feed.seconds / seconds:.0%} of JSON Lines, "
            f"{megabytes(file.stat().st_size)} file, command's peak {megabytes(memory.bytes)}")


def run(bench: Bench, scratch: Path) -> Report:
    feed = feed_of(bench.size, bench.seed)
    report = {"JSON Lines": rate(bench.size, "entities", bench.feed.seconds)}
    for form, write in WRITERS.items():
        file = cached(f"{feed.stem}.{form}", sys.modules[__name__], functools.partial(write, feed))
        with Ingot(scratch).serve() as server:
            report[form.upper()] = load(bench, file, server.client)
        shutil.rmtree(scratch / "data")
    return report | {"JSON Lines, embedded": load(bench, feed, Ingot(scratch))}
