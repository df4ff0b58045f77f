"""Indexed queries, scans, search and exports from a running server."""
import json
import subprocess
from pathlib import Path

from tests.bench.feed_workload import MODEL, feed_of
from tests.bench.measuring import PeakMemory, Report, WrongResult, megabytes, rate, time_command
from tests.harness.program import BUILD, Ingot, Server

QUERIES = 5000


def time_queries(server: Server, filters: Path) -> str:
    done = subprocess.run([str(BUILD / "ingot_time_calls"), server.address, "customer", "--filters",
                           str(filters)], capture_output=True, text=True)
    if done.returncode != 0:
        raise WrongResult(f"a call failed: {done.stderr}")
    empty, query = (json.loads(line)["median_us"] for line in done.stdout.splitlines())
    return f"{query:,.0f} µs at the median, {query / empty:.2f}x an empty call"


def run(size: int, scratch: Path) -> Report:
    model, export, output = scratch / "model.yaml", scratch / "export.jsonl", scratch / "output"
    model.write_text(MODEL.read_text().replace("email: email", "email: {type: email, index: true}"))
    with Ingot(scratch).serve() as server:
        server.client.run("apply", model)
        time_command(server.client, "load", "customer", feed_of(size))
        export_seconds = time_command(server.client, "export", "customer", output=export)
        with export.open(encoding="utf-8") as lines:
            people = [(record["email"], record["name"]) for record in map(json.loads, lines)]
        records = len(people)
        email, name = people[-1]

        def timed(wanted: object, *words: str) -> float:
            seconds = time_command(server.client, *words, output=output)
            if str(wanted) not in output.read_text(encoding="utf-8"):
                raise WrongResult(f"ingot {' '.join(words)} did not give {wanted}")
            return seconds

        holders = sum(name.lower() in each.lower() for _, each in people)
        scan_seconds = timed(holders, "query", "customer", f'name:"{name}"', "--count")
        sort_seconds = timed(min(people)[0], "query", "customer", "--sort", "email",
                             "--limit", "10", "--json")
        stats_seconds = timed(f'"records":{records},', "stats", "customer", "--json")
        with PeakMemory(server.process.pid) as memory:
            index_seconds = timed(email, "query", "customer", f"email = {email}", "--json")
            words_seconds = timed(email, "search", "customer", email, "--json")
        search_seconds = timed(email, "search", "customer", email, "--json")
        sample = people[::max(1, records // QUERIES)]
        (scratch / "filters").write_text("".join(f"email = {each}\n" for each, _ in sample))
        return {
            "Records": f"{records:,}",
            "One indexed query": time_queries(server, scratch / "filters"),
            "Scan": rate(records, "records", scan_seconds),
            "Sort, first ten": rate(records, "records", sort_seconds),
            "Stats": rate(records, "records", stats_seconds),
            "Export": rate(records, "records", export_seconds),
            "First use of an index": f"{index_seconds:.2f} s",
            "First search": f"{words_seconds:.2f} s",
            "Later search": f"{search_seconds * 1000:.0f} ms, the command's start included",
            "Server's peak memory": f"{megabytes(memory.bytes)}, anonymous, with both indexes",
        }
