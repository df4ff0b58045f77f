"""Where a test of the console starts: a served hub, and a browser that must not complain."""
import atexit
import contextlib
import functools
import json
import re
import tempfile
import unittest
from pathlib import Path

from tests.harness.browser import Browser, chromium
from tests.harness.program import Ingot, Json

MODEL = """
domain: customer
sources: {crm: {}, erp: {one_per_record: true}}
fields:
  name: text
  email: email
  born: date
  tax_id: {type: code, sensitive: true}
  points: integer
  credit: decimal
  tier: {type: enum, values: [gold, silver], rank: [erp, crm]}
  address: {group: {street: text, city: text}}
  phones: {items: {kind: text, number: text}, key: [kind]}
  parent: reference
match:
  rules:
    - exact: [email]
    - {exact: [born], similar: [{field: name, jaro_winkler: 0.8}], then: review}
"""


@functools.cache
def shared_browser() -> Browser:
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(chromium())


class ConsoleTestCase(unittest.TestCase):
    model: str | None = MODEL

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        server = self.enterContext(Ingot(self.folder).serve(http=True))
        self.ingot = server.client
        self.home = f"http://{server.http_address}/"
        if self.model:
            (self.folder / "model.yaml").write_text(self.model)
            self.ingot.run("apply", "model.yaml")
        self.browser = shared_browser()
        self.see, self.click, self.fill = self.browser.see, self.browser.click, self.browser.fill
        self.refusals: set[int] = set()  # The HTTP statuses that the test brings about.
        self.addCleanup(self.leave)

    def leave(self) -> None:
        requests = self.browser.script("""sessionStorage.clear(); localStorage.clear();
            return performance.getEntriesByType("resource").map(({name}) => name)""")
        self.browser.open("about:blank")
        complaints = self.browser.complaints()
        self.assertEqual([url for url in requests if not url.startswith(self.home)], [])
        self.assertEqual([line for line in complaints if not self.is_expected(line)], [])

    def is_expected(self, complaint: str) -> bool:
        status = re.search(r"/v1/.* the server responded with a status of (\d+)", complaint)
        return status is not None and int(status[1]) in self.refusals

    def open(self, address: str = "") -> None:
        self.browser.open(f"{self.home}#/{address}")

    def put(self, *entities: Json) -> None:
        """An id is `source:id`."""
        lines = [entity | dict(zip(("_source", "id"), entity["id"].split(":", 1)))
                 for entity in entities]
        (self.folder / "rows.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        self.ingot.run("load", "customer", "rows.jsonl", exits=(0, 3))

    def get(self, ref: str) -> Json:
        return self.ingot.json("get", "customer", ref)[0]

    def waiting(self, queue: str) -> list[Json]:
        return self.ingot.json(queue, "list", "customer")
