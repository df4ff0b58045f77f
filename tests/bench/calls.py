"""Each feature as a Call: its command, its RPC and its route, and what a right answer holds."""
import dataclasses
import json
import re
from collections.abc import Sequence
from urllib.parse import quote, urlencode

from tests.bench.interfaces import Call
from tests.harness.program import Json, Word


def typed(value: str | Json) -> Json:
    """Text, or an operation on a collection, as a Value."""
    if isinstance(value, str):
        return {"text": value}
    return {"collection": {"op": f"COLLECTION_OP_{value['op']}",
                           "items": [{"fields": fields_of(item)} for item in value["items"]]}}


def values_of(entity: Json) -> Json:
    return {name: value for name, value in entity.items() if name not in ("_source", "id")}


def fields_of(entity: Json) -> Json:
    return {name: typed(value) for name, value in values_of(entity).items()}


def entity_named(link: str, **fields: str | Json) -> Json:
    source, entity_id = link.split(":", 1)
    return {"_source": source, "id": entity_id, **fields}


def number(name: str, value: int) -> str:
    """A pattern. Protobuf's JSON puts 64-bit numbers in quotes."""
    return rf'"{name}":"?{value}\b'


@dataclasses.dataclass(frozen=True)
class Calls:
    domain: str

    def call(self, command: str, words: Sequence[Word], rpc: str, request: Json, wanted: str,
             route: str = "", body: str = "", items: int | None = None) -> Call:
        """The domain goes after the command, into the request, and before the route's path."""
        return Call(wanted, [*command.split(), self.domain, *words] if command else (), rpc,
                    {"domain": self.domain, **request},
                    route.replace(" ", f" /v1/domains/{self.domain}/", 1), body, items)

    def empty(self) -> Call:
        return self.call("", (), "HubService.BatchGetRecords", {}, "sequence")

    def get(self, ref: str, record: str) -> Call:
        return self.call("get", [ref], "HubService.GetRecord", {"ref": ref}, record,
                         f"GET records/{quote(ref)}")

    def get_version(self, record: str, version: int) -> Call:
        return self.call("get", [record, "--version", str(version)], "HubService.GetRecord",
                         {"ref": record, "version": version}, number("_?version", version),
                         f"GET records/{record}?version={version}")

    def batch_get(self, records: Sequence[str]) -> Call:
        return self.call("", (), "HubService.BatchGetRecords", {"refs": records}, records[-1],
                         items=len(set(records)))

    def history(self, record: str, versions: int) -> Call:
        return self.call("history", [record], "HubService.GetHistory", {"ref": record}, "CREATED",
                         f"GET records/{record}/history", items=versions)

    def query(self, condition: str, wanted: str, items: int, sort: str = "") -> Call:
        limit = max(items, 10)
        request = {"filter": condition, "order_by": sort, "page_size": limit}
        words = [condition] * bool(condition) + ["--sort", sort] * bool(sort) + [f"--limit={limit}"]
        return self.call("query", words, "QueryService.QueryRecords", request, wanted,
                         f"GET records?{urlencode(request, quote_via=quote)}", items=items)

    def search(self, words: str, record: str) -> Call:
        return self.call("search", [words], "QueryService.SearchRecords", {"words": words}, record)

    def stats(self, records: int) -> Call:
        return self.call("stats", (), "QueryService.GetStats", {}, number("records", records))

    def export(self, records: int) -> Call:
        return self.call("export", (), "HubService.ExportRecords", {}, "ACTIVE", items=records)

    def replay(self, events: int, full: bool = False) -> Call:
        return self.call("changes", ["--full"] * full, "FeedService.Watch", {"full": full},
                         "ACTIVE" if full else "CREATED", items=events)

    def match(self, entity: Json, wanted: str) -> Call:
        return self.call("match", [json.dumps(values_of(entity))], "StewardService.Match",
                         {"fields": fields_of(entity)}, wanted)

    def explain(self, record: str, link: str) -> Call:
        return self.call("explain", [record], "StewardService.Explain", {"ref": record},
                         re.escape(link))

    def verify(self, versions: int) -> Call:
        return self.call("verify", (), "UpkeepService.Verify", {}, number("versions", versions))

    def write(self, entity: Json, outcome: str) -> Call:
        source, entity_id, body = entity["_source"], entity["id"], json.dumps(entity)
        return self.call("put", [f"{source}:{entity_id}", body], "HubService.Incorporate",
                         self._batch([entity]), outcome, f"PATCH entities/{source}/{entity_id}",
                         body)

    def write_batch(self, entities: Sequence[Json], outcome: str) -> Call:
        return self.call("load", ["-"], "HubService.Incorporate", self._batch(entities), outcome,
                         "POST entities", json.dumps(entities))

    def stream(self, entities: Sequence[Json], outcome: str) -> Call:
        return Call(outcome, rpc="HubService.IncorporateStream",
                    request={"batch": {"domain": self.domain, **self._batch(entities)}})

    def decide(self, command: str, method: str, wanted: str, *refs: str) -> Call:
        return self.call(command, refs, f"StewardService.{method}",
                         dict(zip(("ref", "other_ref"), refs)), wanted)

    @staticmethod
    def _batch(entities: Sequence[Json]) -> Json:
        return {"entities": [{"source": each["_source"], "id": each["id"],
                              "fields": fields_of(each)} for each in entities]}
