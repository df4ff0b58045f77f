"""A served hub and a command line that are killed if they take too much memory or CPU time."""
import contextlib
import json
import math
import os
import re
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.harness.program import ROOT, Ingot, Json
from tests.system.grpc_client import GrpcClient, grpc
from tests.system.http_client import HttpClient

KIB = 1024
MIB = 1024 * KIB

# A sanitizer maps terabytes, keeps freed memory, and is many times slower.
IS_SANITIZED = "INGOT_SANITIZED" in os.environ


def _read_limits() -> dict[str, int]:
    limits = {"kKiB": KIB, "kMiB": MIB}
    source = (ROOT / "base/limits.h").read_text().replace("'", "")
    for name, product in re.findall(r"constexpr \w+ (k\w+) =\s+([^;]+);", source):
        limits[name] = math.prod(limits.get(each) or int(each) for each in product.split(" * "))
    return {name: value for name, value in limits.items() if name not in ("kKiB", "kMiB")}


LIMITS = _read_limits()

MODEL: Json = {
    "domain": "person", "sources": ["crm"],
    "fields": {"name": "text", "note": "text", "email": "email", "phone": "phone",
               "worth": "decimal", "parent": "reference", "tags": {"items": "text"}},
    "match": {"rules": [{"exact": ["email"]}]}}


class CappedHubTestCase(unittest.TestCase):
    # The cap on data counts each thread's whole stack, so stacks are capped too.
    caps = [f"--data={3072 * MIB}", f"--stack={MIB}", "--cpu=20", "--nofile=64:"]

    def setUp(self) -> None:
        capped = () if IS_SANITIZED else ("prlimit", *self.caps)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.local = Ingot(self.folder).through(*capped)
        self.server = self.enterContext(self.local.serve(http=True))
        self.ingot = self.server.client.through(*capped)
        self.hub = self.enterContext(GrpcClient(self.server.address))
        self.http = HttpClient(self.server.http_address)
        self.apply(MODEL)

    def tearDown(self) -> None:
        self.assertFalse(self.server.has_ended(), self.server.messages())

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name

    def apply(self, model: Json | str, exits: int = 0) -> str:
        """Gives the messages."""
        file = self.write("model.yaml", model if isinstance(model, str) else json.dumps(model))
        return self.ingot.run("apply", file, exits=[exits]).stderr

    def load(self, *entities: Json, domain: str = "person") -> list[str]:
        """Gives each entity's cause, or else its outcome."""
        return self.load_file("rows.jsonl", "".join(json.dumps(e) + "\n" for e in entities), domain)

    def load_file(self, name: str, text: str, domain: str = "person") -> list[str]:
        self.ingot.run("load", domain, self.write(name, text), "--source", "crm",
                       "--results", "results.jsonl", exits=[0, 3])
        results = map(json.loads, (self.folder / "results.jsonl").read_text().splitlines())
        return [result.get("cause") or result["outcome"] for result in results]

    def sequence(self) -> Any:
        return self.hub.call("ListRecords", domain="person", page_size=1).get("sequence")

    @contextlib.contextmanager
    def refused(self, code: str, words: object) -> Iterator[None]:
        """The block's call fails with this code and these words, and commits nothing."""
        before = self.sequence()
        with self.assertRaises(grpc.RpcError) as failure:
            yield
        self.assertEqual(failure.exception.code().name, code, failure.exception.details())
        self.assertIn(str(words), failure.exception.details())
        self.assertEqual(self.sequence(), before)
