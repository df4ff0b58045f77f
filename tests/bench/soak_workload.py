"""A paced, mixed load on a bounded set of entities, to show whether a server's memory is flat."""
import collections
import contextlib
import http.client
import json
import random
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.bench.measuring import PeakMemory, Report, WrongResult, disk_use, megabytes
from tests.harness.program import PATIENCE_SECONDS, Ingot, Json

MODEL = """
domain: customer
sources: [crm, erp]
fields:
  name: text
  email: email
  city: {type: text, index: true}
  note: text
  phones: {items: {kind: text, number: text}, key: [kind]}
match: {rules: [{exact: [email]}]}
"""
HUB = "/v1/domains/customer"
CHANNEL = {"domain": "customer", "channel": "mirror"}
PEOPLE = 10_000  # Each has an entity in both sources.
CITIES = 100
ROUNDS_PER_SECOND = 2
WRITES_PER_ROUND = 500
READS_PER_ROUND = 10
PERIODS = 10


class Load:
    def __init__(self, address: str) -> None:
        self.counts: collections.Counter[str] = collections.Counter()
        self._address = address
        self._random = random.Random(1)
        self._notes: dict[str, str] = {}  # Of the entities that are linked, by `source:id`.

    def call(self, method: str, target: str, body: object = None) -> Any:
        with contextlib.closing(
                http.client.HTTPConnection(self._address, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, target, None if body is None else json.dumps(body),
                               {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = json.loads(response.read())
        if response.status != 200:
            raise WrongResult(f"{method} {target} gave {response.status}: {answer}")
        return answer

    def entity(self) -> Json:
        person = self._random.randrange(PEOPLE)
        source = self._random.choice(("crm", "erp"))
        entity: Json = {"_source": source, "id": str(person)}
        name = f"{source}:{person}"
        if name in self._notes and self._random.random() < 0.05:
            del self._notes[name]
            self.counts["deletes"] += 1
            return entity | {"_op": "DELETE"}
        self.counts["writes"] += 1
        self._notes[name] = f"{self.counts['writes']:0>200}"
        phone = {"kind": self._random.choice(("home", "work")), "number": str(person)}
        return entity | {"name": f"Person {person}", "email": f"p{person}@example.com",
                         "city": f"City {self._random.randrange(CITIES)}",
                         "note": self._notes[name], "phones": {"op": "UPSERT", "items": [phone]}}

    def read(self, name: str) -> Json:
        record: Json = self.call("GET", f"{HUB}/records/{name}")
        self.counts["reads"] += 1
        if record["note"] != max(self._notes[link] for link in record["_links"]):
            raise WrongResult(f"{name} does not show its latest write")
        return record

    def round(self) -> None:
        self.call("POST", f"{HUB}/entities", [self.entity() for _ in range(WRITES_PER_ROUND)])
        names = self._random.sample(list(self._notes), READS_PER_ROUND)
        first, second, *_ = [self.read(name)["id"] for name in names]
        if first != second:
            survivor = {"domain": "customer", "ref": first}
            self.call("POST", "/v1/rpc/StewardService/Merge", survivor | {"other_ref": second})
            self.call("POST", "/v1/rpc/StewardService/Unmerge", survivor)
            self.counts["merges and unmerges"] += 2
        city = self._random.randrange(CITIES)
        self.call("GET", f"{HUB}/records?page_size=10&filter=city%3D%22City%20{city}%22")
        self.counts["queries"] += 1
        fetched = self.call("POST", "/v1/rpc/FeedService/FetchEvents", CHANNEL)
        if events := fetched.get("events"):
            self.call("POST", "/v1/rpc/FeedService/AcknowledgeEvents",
                      CHANNEL | {"sequence": fetched["sequence"]})
            self.counts["events fetched"] += len(events)


@contextlib.contextmanager
def watching(ingot: Ingot, counts: collections.Counter[str]) -> Iterator[None]:
    with subprocess.Popen(ingot.command("--json", "changes", "customer", "--follow"),
                          stdout=subprocess.PIPE) as watcher:
        def count() -> None:
            while watcher.stdout and (text := watcher.stdout.read(1 << 16)):
                counts["events watched"] += text.count(b"\n")

        counter = threading.Thread(target=count)
        counter.start()
        try:
            yield
            if watcher.poll() is not None:
                raise WrongResult("the watcher ended")
        finally:
            watcher.kill()
            counter.join()


def run(minutes: float, scratch: Path) -> Report:
    (scratch / "model.yaml").write_text(MODEL)
    peaks = []
    with Ingot(scratch).serve(http=True) as server:
        server.client.run("apply", "model.yaml")
        server.client.run("channel", "create", "customer", "mirror", "--filter", 'city = "City 0"')
        load = Load(server.http_address)
        with watching(server.client, load.counts):
            for _ in range(PERIODS):
                end = time.monotonic() + minutes * 60 / PERIODS
                with PeakMemory(server.process.pid) as memory:
                    while (start := time.monotonic()) < end:
                        load.round()
                        time.sleep(max(0, start + 1 / ROUNDS_PER_SECOND - time.monotonic()))
                peaks.append(memory.bytes)
        verified = server.client.run("verify", exits=(0, 1))
        if verified.returncode != 0 or server.stop() != 0:
            raise WrongResult(verified.stdout + verified.stderr + server.messages())
    return {
        **{name.capitalize(): f"{count:,}" for name, count in load.counts.items()},
        "Peak memory of each tenth": f"{', '.join(map(megabytes, peaks))}, anonymous",
        "Disk": megabytes(disk_use(scratch / "data")),
        "Verify": verified.stdout.strip(),
    }
