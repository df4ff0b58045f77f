"""Each limit just inside and just past it, and inputs that would cost more than their size."""
import datetime
import json
import os
import re
import unittest
from collections.abc import Callable
from typing import Any

from tests.harness.program import ROOT, Json
from tests.system.capped_hub import KIB, LIMITS, MIB, MODEL, CappedHubTestCase
from tests.system.grpc_client import encode

EXCEEDED = "LIMIT_EXCEEDED"


def names(count: int, prefix: str = "f") -> list[str]:
    return [f"{prefix}{number}" for number in range(count)]


def text_fields(count: int) -> Json:
    return dict.fromkeys(names(count), "text")


class DocumentTest(unittest.TestCase):
    def test_the_page_gives_each_limit_as_the_code_has_it(self) -> None:
        units = {"KiB": KIB, "MiB": MIB, "GiB": KIB * MIB}
        rows = re.findall(r"^\|[^|]+\| ([\d,]+) ?(\w*) \|[^|]*\| `(k\w+)` \|$",
                          (ROOT / "docs/limits.md").read_text(), re.MULTILINE)
        stated = {name: int(most.replace(",", "")) * units.get(unit, 1)
                  for most, unit, name in rows}
        self.maxDiff = None
        self.assertEqual(stated, LIMITS)


class EntityTest(CappedHubTestCase):
    def test_an_entity_past_a_limit_is_kept_whole_and_its_batch_goes_on(self) -> None:
        def ahead(minutes: int) -> str:
            now = datetime.datetime.now(datetime.UTC)
            return (now + datetime.timedelta(minutes=minutes)).isoformat()

        edges: list[tuple[str, Callable[[int], Any], int, int, str]] = [
            ("note", lambda n: "a" * n, LIMITS["kEntityBytes"] - 100, 100, EXCEEDED),
            ("id", lambda n: "a" * n, LIMITS["kIdBytes"], 1, EXCEEDED),
            ("tags", names, LIMITS["kCollectionItems"], 1, EXCEEDED),
            ("worth", lambda n: "9" * n, LIMITS["kDecimalDigits"], 1, "FIELD_FORMAT_ERROR"),
            ("email", lambda n: "@b.no".rjust(n, "a"), LIMITS["kEmailBytes"], 1,
             "FIELD_FORMAT_ERROR"),
            ("phone", lambda n: "5" * n, LIMITS["kPhoneBytes"], 1, "FIELD_FORMAT_ERROR"),
            ("_time", ahead, LIMITS["kFutureHours"] * 60, 30, "FIELD_FORMAT_ERROR")]
        for number, (field, value, most, step, cause) in enumerate(edges, 1):
            with self.subTest(field):
                past = {"id": f"past {field}", field: value(most + step)}
                self.assertEqual(self.load(past, {"id": field, field: value(most)}),
                                 [cause, "CREATED"])
                kept = self.hub.call("GetQuarantine", domain="person", number=number)["entry"]
                self.assertRegex(kept["problem"]["message"], r"; |such as")
                sent = past[field] if field == "tags" else [past[field]]
                texts = re.findall(r'"([^"]*)"', json.dumps(kept["entity"]))
                self.assertTrue(set(sent) <= set(texts))

    def test_a_record_does_not_grow_past_its_limits(self) -> None:
        def add(*tags: str) -> Json:
            return {"id": "tags", "tags": {"op": "UPSERT", "items": tags}}

        half = "a" * (LIMITS["kRecordBytes"] // 2 - 100)
        self.assertEqual(
            self.load(add(*names(LIMITS["kCollectionItems"] - 1)), add("last"), add("over"),
                      {"id": "size", "name": half}, {"id": "size", "note": half},
                      {"id": "size", "tags": ["a" * 200]}),
            ["CREATED", "UPDATED", EXCEEDED, "CREATED", "UPDATED", EXCEEDED])
        self.assertEqual(self.ingot.json("get", "person", "crm:tags")[0]["tags"][-1], "last")
        self.assertEqual(self.ingot.json("get", "person", "crm:size")[0]["note"], half)

    def test_a_record_takes_only_so_many_links(self) -> None:
        self.load({"id": "first"})
        record = self.ingot.json("get", "person", "crm:first")[0]["id"]
        most = LIMITS["kRecordLinks"]
        self.assertEqual(self.load(*({"id": id, "_record": record} for id in names(most))),
                         ["LINKED"] * (most - 1) + [EXCEEDED])

    def test_a_rule_reads_only_so_many_combinations(self) -> None:
        self.apply({"domain": "pairs", "sources": ["crm"],
                    "fields": {"a": {"items": "text"}, "b": {"items": "text"}},
                    "match": {"rules": [{"exact": ["a", "b"]}]}})
        other = LIMITS["kRuleCombinations"] // 100
        self.assertEqual(self.load({"id": 1, "a": names(100), "b": names(other + 1)},
                                   {"id": 2, "a": names(100), "b": names(other)}, domain="pairs"),
                         [EXCEEDED, "CREATED"])

    def test_an_open_model_stops_gaining_fields(self) -> None:
        self.apply({"domain": "open", "open": True, "sources": ["crm"], "fields": {"a": "text"}})
        full = text_fields(LIMITS["kModelFields"] - 1)
        more = [{"id": name, name: "x"} for name in names(2000, "more")]
        self.assertEqual(self.load({"id": 1, **full}, *more, {"id": 2, "a": "x"}, domain="open"),
                         ["CREATED"] + [EXCEEDED] * len(more) + ["CREATED"])


class ModelTest(CappedHubTestCase):
    def test_a_model_past_a_limit_is_refused_and_leaves_the_last(self) -> None:
        def rules(*each: Json) -> Json:
            return {"fields": text_fields(30), "match": {"rules": each}}

        edges: dict[str, Callable[[int], Json]] = {
            "kModelFields": lambda n: {"fields": text_fields(n)},
            "kModelSources": lambda n: {"sources": names(n)},
            "kModelTags": lambda n: {"tags": dict.fromkeys(names(n), "name:*")},
            "kModelRules": lambda n: rules(*[{"exact": ["f0"]}] * n),
            "kRuleComparisons": lambda n: rules({"exact": names(n)}),
            "kNameBytes": lambda n: {"sources": ["s" * n]},
            "kDomainNameBytes": lambda n: {"domain": "d" * n}}
        for limit, settings in edges.items():
            with self.subTest(limit):
                model = {**MODEL, "domain": limit.lower(), "match": {}}
                self.apply(model | settings(LIMITS[limit]))
                before = self.hub.call("ListModels")
                refusal = self.apply(model | settings(LIMITS[limit] + 1), 1)
                self.assertIn(str(LIMITS[limit]), refusal)
                self.assertEqual(self.hub.call("ListModels"), before)

    def test_a_file_cannot_be_larger_or_deeper_than_a_model(self) -> None:
        laughs = "a0: &a0 [x, x]\n" + "".join(
            f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
        wide = "fields:\n  f: &f {type: enum, values: [%s]}\n" % ",".join(names(20_000))
        for text, words in ((laughs, "aliases"),
                            (wide + "".join(f"  {name}: *f\n" for name in names(1999)), "aliases"),
                            ("fields: " + "[" * 100_000, "nested"),
                            ("#" * 2 * LIMITS["kModelBytes"], "too large"),
                            (",", "cannot start")):
            with self.subTest(text[:20]):
                self.assertIn(words, self.apply(text, 1))

    def test_long_lists_in_a_model_do_not_slow_each_write(self) -> None:
        values = names(50_000, "v")
        kinds = {"items": "enum", "values": values, "ignore": values}
        self.apply({"domain": "long", "sources": ["crm"], "fields": {"kinds": kinds}})
        last = [value.upper() for value in values[-5000:]]
        self.assertEqual(self.load(*({"id": n, "kinds": last} for n in range(5)), domain="long"),
                         ["CREATED"] * 5)
        repeats = ["name"] * 10_000
        self.assertIn("twice", self.apply(MODEL | {"sources": {"crm": {"barred": repeats}}}, 1))
        self.assertIn("twice", self.apply(MODEL | {"match": {"must_agree": repeats}}, 1))


class CallTest(CappedHubTestCase):
    def test_a_call_past_a_limit_is_refused_and_changes_nothing(self) -> None:
        self.load({"id": 1})
        edges: list[tuple[str, str, Callable[[int], Json]]] = [
            ("kBatchEntities", "Incorporate",
             lambda n: {"source": "crm", "entities": [{"id": id} for id in names(n)]}),
            ("kRequestIdBytes", "Incorporate", lambda n: {"request_id": "r" * n}),
            ("kOriginBytes", "Incorporate", lambda n: {"origin": "o" * n}),
            ("kReasonBytes", "EndRecord",
             lambda n: {"ref": "crm:1", "decision": {"reason": "r" * n}}),
            ("kPageSize", "BatchGetRecords", lambda n: {"refs": names(n)}),
            ("kErasedPerCall", "Erase",
             lambda n: {"refs": names(n, "crm:x"), "allow_missing": True}),
            ("kFilterBytes", "QueryRecords", lambda n: {"filter": "name:".ljust(n, "a")}),
            ("kFilterDepth", "QueryRecords", lambda n: {"filter": "(" * n + "name:a" + ")" * n}),
            ("kFilterComparisons", "QueryRecords", lambda n: {"filter": "name:a " * n}),
            ("kSortKeys", "QueryRecords", lambda n: {"order_by": ",".join(["name"] * n)}),
            ("kSearchWords", "SearchRecords", lambda n: {"words": " ".join(names(n))}),
            ("kSearchBytes", "SearchRecords", lambda n: {"words": "w" * n})]
        for limit, rpc, request in edges:
            with self.subTest(limit):
                with self.refused("INVALID_ARGUMENT", LIMITS[limit]):
                    self.hub.call(rpc, domain="person", **request(LIMITS[limit] + 1))
                self.hub.call(rpc, domain="person", **request(LIMITS[limit]))

    def test_a_message_has_a_largest_size(self) -> None:
        def get(size: int) -> None:
            self.hub.call("QueryRecords", domain="person", order_by=" " * (size - 13))

        get(LIMITS["kMessageBytes"])
        with self.refused("RESOURCE_EXHAUSTED", LIMITS["kMessageBytes"]):
            get(LIMITS["kMessageBytes"] + 1)

    def test_a_page_ends_at_its_count_or_its_bytes_and_the_next_goes_on(self) -> None:
        small = LIMITS["kPageSize"] + 2
        half = "a" * (LIMITS["kPageBytes"] // 2)
        self.load(*({"id": id} for id in names(small)),
                  *({"id": id, "note": half} for id in names(3, "big")))
        sizes: list[int] = []
        token = ""
        while token or not sizes:
            page = self.hub.call("QueryRecords", domain="person", page_size=2**31 - 1,
                                 page_token=token, fields=["note"] * 50_000)
            sizes.append(len(page["records"]))
            token = page.get("next_page_token", "")
        self.assertEqual(sizes, [LIMITS["kPageSize"], 4, 1])
        self.assertEqual(len(self.hub.call("ListRecords", domain="person")["records"]),
                         LIMITS["kDefaultPageSize"])

    def test_a_domain_takes_only_so_many_channels(self) -> None:
        for channel in names(LIMITS["kChannels"]):
            self.hub.call("CreateChannel", domain="person", channel=channel)
        with self.refused("FAILED_PRECONDITION", LIMITS["kChannels"]):
            self.hub.call("CreateChannel", domain="person", channel="over")

    def test_rows_to_learn_from_have_a_models_limits(self) -> None:
        def suggest(*entities: Json) -> Any:
            rows = {"domain": "d", "entities": list(entities)}
            return next(self.hub.stream("Suggest", [encode("Suggest", rows=rows)]))

        def each_with_a_new_field(count: int) -> list[Json]:
            return [{"source": "s", "id": name, "fields": {name: {"text": "a"}}}
                    for name in names(count)]

        fields, sources = LIMITS["kModelFields"], LIMITS["kModelSources"]
        self.assertEqual(len(suggest(*each_with_a_new_field(fields))["model"]["fields"]), fields)
        with self.refused("INVALID_ARGUMENT", fields):
            suggest(*each_with_a_new_field(fields + 1))
        with self.refused("INVALID_ARGUMENT", sources):
            suggest(*({"source": source, "id": "1"} for source in names(sources + 1)))


class FileTest(CappedHubTestCase):
    def test_a_long_or_deep_row_is_quarantined_and_the_rest_go_in(self) -> None:
        long = "a" * LIMITS["kRowBytes"]
        deep = 100_000
        for name, text in (
                ("long.csv", f"id,note\na,{long}\nb,\n"),
                ("long.jsonl", f'{{"id": "a", "note": "{long}"}}\n{{"id": "c"}}\n'),
                ("deep.jsonl", f'{{"id": "a", "note": {"[" * deep}{"]" * deep}}}\n{{"id": "d"}}\n'),
                ("deep.xml", f"<batch><p><id>a</id>{'<n>' * deep}{'</n>' * deep}</p>"
                             "<p><id>e</id></p></batch>")):
            with self.subTest(name):
                self.assertEqual(self.load_file(name, text), ["PARSE_FAILURE", "CREATED"])

    def test_a_wide_row_is_not_held_against_each_field_of_a_wide_model(self) -> None:
        self.apply({"domain": "wide", "sources": ["crm"],
                    "fields": text_fields(LIMITS["kModelFields"])})
        unknown = names(50_000, "u")
        row = {"id": 1, **dict.fromkeys(unknown, 1)}
        self.assertEqual(self.load(*[row] * 3, domain="wide"), ["UNKNOWN_FIELD"] * 3)
        xml = f"<batch><p><id>1</id>{''.join(f'<{name}/>' for name in unknown)}</p></batch>"
        self.assertEqual(self.load_file("wide.xml", xml, "wide"), ["UNKNOWN_FIELD"])
        csv = self.write("wide.csv", f"id,{','.join(unknown)}\n1{',1' * len(unknown)}\n")
        for words in (("load", "wide", csv, "--source", "crm"), ("suggest", csv),
                      ("suggest", "wide.xml"), ("suggest", "rows.jsonl")):
            with self.subTest(words):
                self.assertIn(str(LIMITS["kModelFields"]), self.ingot.run(*words, exits=[1]).stderr)

    def test_xml_entities_are_not_expanded(self) -> None:
        file = self.write("laughs.xml", '<!DOCTYPE batch [<!ENTITY a "aa">]><batch>&a;</batch>')
        self.assertIn("DOCTYPE", self.ingot.run("load", "person", file, exits=[1]).stderr)

    def test_a_header_is_looked_for_only_so_far_down(self) -> None:
        def titled(rows: int) -> str:
            return "title\n" * rows + "id,name\n1,Jim\n"

        most = LIMITS["kHeaderSearchRows"]
        file = self.write("far.csv", titled(most))
        self.assertIn("--id", self.ingot.run("load", "person", file, "--source", "crm",
                                             exits=[1]).stderr)
        self.assertEqual(self.load_file("near.csv", titled(most - 1)), ["CREATED"])


class HttpTest(CappedHubTestCase):
    BATCHES = "/v1/domains/person/entities?source=crm"

    def test_a_request_past_a_limit_is_refused_and_changes_nothing(self) -> None:
        def post(status: int, body: str, key: str = "") -> Any:
            before = self.sequence()
            headers = {"Content-Type": "application/json", "Idempotency-Key": key}
            answer = self.http.send("POST", self.BATCHES + ("" if key else "&dry_run=true"),
                                    body.encode(), headers)
            self.assertEqual(answer.status, status, answer.text[:500])
            self.assertEqual(self.sequence() != before, status == 200 and key != "")
            return answer

        def padded(size: int) -> str:
            return ('{"id": 1}'.ljust(MIB - 1) + "\n") * (size // MIB) + "\n" * (size % MIB)

        post(200, padded(LIMITS["kHttpBodyBytes"]))
        self.assertIn("in parts", post(413, padded(LIMITS["kHttpBodyBytes"] + 1)).message)
        most = LIMITS["kHttpBatchEntities"]
        post(200, '{"id":1}\n' * most)
        self.assertIn("in parts", post(400, '{"id":1}\n' * (most + 1)).message)
        most = LIMITS["kIdempotencyKeyBytes"]
        self.assertIn(str(most), post(400, '{"id": 1}', "k" * (most + 1)).message)
        post(200, '{"id": 1}', "k" * most)


@unittest.skipUnless("INGOT_LONG_TESTS" in os.environ, "takes minutes and gigabytes")
class LargeTest(CappedHubTestCase):
    caps = [f"--data={16 * KIB * MIB}", "--cpu=120", "--nofile=1024:"]

    def test_a_hub_takes_only_so_many_domains(self) -> None:
        def model(domain: str) -> Json:
            return {"domain": domain, "sources": [{"name": "crm"}]}

        for domain in names(LIMITS["kDomains"] - 1):
            self.hub.call("ApplyModel", model=model(domain))
        with self.refused("RESOURCE_EXHAUSTED", LIMITS["kDomains"]):
            self.hub.call("ApplyModel", model=model("over"))
        self.hub.call("ApplyModel", model=model("f0") | {"open": True})

    def test_the_entities_of_a_record_hold_only_so_much(self) -> None:
        most = LIMITS["kRecordEntitiesBytes"] // MIB
        note = "a" * (MIB - KIB)
        self.assertEqual(
            self.load(*({"id": id, "email": "a@b.no", "note": note} for id in range(most + 1))),
            ["CREATED"] + ["LINKED"] * (most - 1) + [EXCEEDED])

    def test_a_dry_run_holds_only_so_much(self) -> None:
        note = {"note": {"text": "a" * (MIB - KIB)}}
        batch = encode("IncorporateStream", batch={
            "domain": "person", "dry_run": True, "source": "crm",
            "entities": [{"id": "####", "fields": note}]})
        batches = (batch.replace(b"####", b"%04d" % id) for id in range(10_000))
        answered = 0
        with self.refused("RESOURCE_EXHAUSTED", LIMITS["kDryRunBytes"] // MIB):
            for _ in self.hub.stream("IncorporateStream", batches):
                answered += 1
        self.assertGreaterEqual(answered, LIMITS["kDryRunBytes"] // MIB)

    def test_rows_to_learn_from_take_only_so_much(self) -> None:
        row = {"source": "s", "id": "1", "fields": {"note": {"text": "a" * MIB}}}
        request = encode("Suggest", rows={"domain": "d", "entities": [row]})
        with self.refused("RESOURCE_EXHAUSTED", LIMITS["kLearnBytes"] // MIB):
            next(self.hub.stream("Suggest", [request] * (LIMITS["kLearnBytes"] // MIB)))
