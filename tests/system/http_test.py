"""The HTTP interface, as its clients meet it."""
import concurrent.futures
import gzip
import json
import re
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from tests.system.http_client import HttpClient
from tests.system.hub_test_case import HubTestCase

MODEL = """
domain: customer
sources: {crm: {}, erp: {approve: [delete]}}
fields:
  name: text
  email: email
  age: integer
  tags: {items: text}
  parent: reference
match: {rules: [{exact: [email]}]}
"""
DOMAIN = "/v1/domains/customer"
BATCH = f"{DOMAIN}/entities"
JIM = f"{BATCH}/crm/1"
BOOMI = "/mdm/universes/customer/records"
XML = "application/xml"


class HttpTestCase(HubTestCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "customer.yaml").write_text(MODEL)
        self.ingot.run("apply", "customer.yaml")
        self.server = self.enterContext(self.ingot.serve(http=True))
        self.http = HttpClient(self.server.http_address)
        self.call = self.http.call

    def count(self) -> int:
        return int(self.call("GET", "/v1/domains").json["domains"][0]["records"])


class EntityTest(HttpTestCase):
    def test_patch_merges_put_replaces_and_delete_withdraws(self) -> None:
        made = self.call("PATCH", JIM, {"name": "Jim", "age": 40}, status=201).json
        self.call("PATCH", JIM, {"tags": ["a"]})
        record = self.call("GET", JIM).json
        self.assertEqual(record, {"id": made["record"], "_version": 2, "_state": "ACTIVE",
                                  "_links": ["crm:1"], "name": "Jim", "age": 40, "tags": ["a"]})
        self.assertEqual([record], self.server.client.json("get", "customer", "crm:1"))
        self.call("PUT", JIM, {"name": "James"})
        self.assertNotIn("age", self.call("GET", JIM).json)
        self.assertEqual(self.call("DELETE", JIM).json["outcome"], "DELETED")
        self.call("GET", JIM, status=404)
        self.assertEqual(self.call("GET", f"{DOMAIN}/records/crm:1").json["_state"], "ENDED")

    def test_earlier_versions(self) -> None:
        self.call("PUT", JIM, {"name": "Jim", "tags": ["a"]}, status=201)
        self.call("PUT", JIM, {"name": "James", "tags": ["b"]})
        first, _ = self.call("GET", f"{DOMAIN}/records/crm:1/history").json["changes"]
        for query in ("version=1", f"as_of={first['time']}", f"sequence={first['sequence']}"):
            self.assertEqual(self.call("GET", f"{JIM}?{query}").json["name"], "Jim")
        self.assertEqual(self.call("GET", f"{JIM}?ended=true").json["_ended"]["tags"][0]["item"],
                         "a")
        for query in ("version=1&sequence=1", "version=x", "as_of=today", "ended=1", "verison=1",
                      "version=1&version=2"):
            self.call("GET", f"{JIM}?{query}", status=400)

    def test_ids_keep_every_character(self) -> None:
        for id in ("a/b", "a%2Fb", "a+b c", "x:y?z#w&v=1", "é\U0001F600", "007", "..", "a\nb"):
            with self.subTest(id):
                self.call("PUT", f"{BATCH}/crm/{quote(id, safe='+')}", {"name": "N"}, status=201)
                found = self.call("GET", f"{DOMAIN}/records/{quote('crm:' + id, safe='')}")
                self.assertEqual(found.json["_links"], [f"crm:{id}"])
        self.assertIn("UTF-8", self.call("GET", f"{BATCH}/crm/%FF", status=400).message)
        self.assertIn("%25", self.call("GET", f"{BATCH}/crm/5%", status=400).message)

    def test_a_copy_is_current_until_the_record_changes(self) -> None:
        self.call("PUT", JIM, {"name": "Jim"}, status=201)
        tag = self.call("GET", JIM).headers["ETag"]
        self.call("GET", JIM, If_None_Match=f'"other", W/{tag}', status=304)
        self.call("PATCH", JIM, {"age": 1})
        self.call("GET", JIM, If_None_Match=tag)

    def test_conditional_writes(self) -> None:
        self.call("PUT", JIM, {"name": "Jim"}, If_Match="*", status=412)
        tag = self.call("PUT", JIM, {"name": "Jim"}, If_None_Match="*", status=201).headers["ETag"]
        self.call("PUT", JIM, {"name": "Jim"}, If_None_Match="*", status=412)
        other = self.call("PUT", f"{BATCH}/crm/2", {"name": "Al"}, status=201).headers["ETag"]
        for wrong in (other, f"W/{tag}", "1", '""'):
            self.call("PATCH", JIM, {"age": 9}, If_Match=wrong, status=412)
        self.call("PATCH", JIM, {"age": 1}, If_Match=f"{other}, {tag}")
        self.call("DELETE", JIM, If_Match=tag, status=412)
        self.call("PATCH", JIM, {"age": 2}, If_Match=self.call("GET", JIM).headers["ETag"])
        self.call("DELETE", JIM, If_Match="*")

    def test_one_of_many_writers_with_one_tag_wins(self) -> None:
        tag = self.call("PUT", JIM, {"name": "Jim"}, status=201).headers["ETag"]

        def write(age: int) -> int:
            return self.http.send("PATCH", JIM, json.dumps({"age": age}).encode(),
                                  {"Content-Type": "application/json", "If-Match": tag}).status

        with concurrent.futures.ThreadPoolExecutor(16) as pool:
            self.assertEqual(sorted(pool.map(write, range(16))), [200] + [412] * 15)

    def test_a_retry_gets_the_first_answer(self) -> None:
        tag = self.call("PUT", JIM, {"name": "Jim"}, status=201).headers["ETag"]
        first = self.call("PATCH", JIM, {"age": 1}, If_Match=tag, Idempotency_Key="k")
        self.call("PATCH", JIM, {"age": 2})
        again = self.call("PATCH", JIM, {"age": 1}, If_Match=tag, Idempotency_Key="k")
        self.assertEqual(again.json, first.json)
        self.assertEqual(self.call("GET", JIM).json["age"], 2)
        self.call("PATCH", JIM, {"age": 3}, Idempotency_Key="k", status=409)

    def test_refusals_name_their_cause(self) -> None:
        refused = self.call("PUT", JIM, {"age": "old"}, status=422).json
        self.assertEqual(refused["error"]["code"], "FIELD_FORMAT_ERROR")
        self.assertEqual(refused["result"]["entry"], 1)
        for body in ("{", "", "[]", {"id": "2"}, {"_source": "erp"}):
            self.call("PUT", JIM, body, status=400)
        self.assertIn("nope", self.call("GET", "/v1/domains/nope/model", status=404).message)
        self.call("PUT", f"{JIM}?dry_run=true", {"name": "Jim"})
        self.assertEqual(self.count(), 0)
        self.call("PUT", JIM, {"name": "Jim"}, status=201)
        self.call("POST", "/v1/rpc/StewardService/EndRecord",
                  {"domain": "customer", "ref": "crm:1", "decision": {"actor": "ann"}})
        ended = self.call("PATCH", JIM, {"age": 1}, status=409)
        self.assertEqual(ended.json["error"]["code"], "RECORD_END_DATED")


class BatchTest(HttpTestCase):
    def test_a_bad_entity_spoils_no_other(self) -> None:
        lines = '{"id": "1", "name": "Jim"}\n{"id": "2", "age": "x"}\n{"id": \n{"id": "3"}\n'
        done = self.call("POST", f"{BATCH}?source=crm", lines, Content_Type="application/x-ndjson")
        self.assertEqual([(each["source"], each["cause"]) for each in done.json["results"]],
                         [("crm", None), ("crm", "FIELD_FORMAT_ERROR"), ("crm", "PARSE_FAILURE"),
                          ("crm", None)])
        skipped = self.call("POST", f"{BATCH}?source=crm&mode=update-only", [{"id": "9"}])
        self.assertEqual(skipped.json["counts"], {"SKIPPED": 1})

    def test_a_batch_of_several_commits(self) -> None:
        entities = [{"id": n, "_source": "crm", "name": "x" * 1500} for n in range(4500)]
        cut = self.call("POST", BATCH, json.dumps(entities)[:-5], status=400)
        self.assertIn("the body, line 1", cut.message)
        self.assertEqual(self.count(), 0)
        for _ in range(2):
            done = self.call("POST", BATCH, entities, Idempotency_Key="big").json
            self.assertEqual(done["counts"], {"CREATED": 4500})
            self.assertEqual([int(each["id"]) for each in done["results"]], list(range(4500)))

    def test_records_and_changes_come_in_pages(self) -> None:
        self.call("POST", f"{BATCH}?source=crm", [{"id": n, "age": n} for n in range(7)])
        query = {"filter": "age >= 2", "order_by": "age desc", "page_size": "2", "count": "true"}
        ages = []
        while query.get("page_token", "") is not None:
            page = self.call("GET", f"{DOMAIN}/records?{urlencode(query, safe='=')}").json
            self.assertEqual(page["total_size"], 5)
            ages.append([record["age"] for record in page["records"]])
            query["page_token"] = page["next_page_token"]
        self.assertEqual(ages, [[6, 5], [4, 3], [2]])
        self.call("GET", f"{DOMAIN}/records?filter=age+>", status=400)

        page, changes = {"next_after": 0, "more": True}, []
        while page["more"]:
            page = self.call("GET", f"{DOMAIN}/changes?page_size=3&after={page['next_after']}").json
            changes.append(page["changes"])
        self.assertEqual([len(each) for each in changes], [3, 3, 1])
        self.assertEqual(sum(changes, []), self.server.client.json("changes", "customer"))

    def boomi(self, entities: str) -> dict[str, str | None]:
        url = self.call("POST", BOOMI, f'<batch src="crm">{entities}</batch>', Content_Type=XML,
                        status=202).text
        report = ElementTree.fromstring(
            self.call("GET", url.removeprefix(f"http://{self.http.address}")).text)
        self.assertEqual(report.tag, "batch")
        return {part.tag: part.text for part in report}

    def test_boomi_batches(self) -> None:
        made = self.boomi("<customer><id>1</id><name>A</name></customer>"
                          "<customer><id>2</id><name>B</name></customer>")
        self.assertEqual((made["state"], made["createdCount"]), ("COMPLETED", "2"))
        self.assertEqual(
            self.boomi('<customer><id>1</id><name>C</name></customer>'
                       '<customer op="DELETE"><id>2</id></customer>'
                       '<customer><id>3</id><age>old</age></customer>'),
            {"state": "COMPLETED_ERRORS", "entityCount": "3", "createdCount": "0",
             "updatedCount": "1", "deletedCount": "1", "quarantinedCount": "1"})
        self.call("POST", BOOMI, '<batch src="crm"><customer><id>4</id></customer>',
                  Content_Type="text/xml; charset=utf-8", status=400)
        self.assertEqual(self.count(), 1)
        self.call("GET", f"{BOOMI}/updates/1", status=404)

    def test_boomi_links_by_grid(self) -> None:
        record = self.call("PUT", JIM, {"name": "A"}, status=201).json["record"]
        self.call("POST", f"{BOOMI}?repositoryId=1", status=202, Content_Type="application/xml",
                  body=f'<batch src="crm"><customer grid="{record}"><id>2</id></customer></batch>')
        self.assertEqual(self.call("GET", JIM).json["_links"], ["crm:1", "crm:2"])


class InterfaceTest(HttpTestCase):
    def test_every_answer_in_the_description_is_given(self) -> None:
        for method, path in (("PUT", JIM), ("PATCH", f"{BATCH}/crm/2")):
            self.call(method, path, {"name": "A"}, status=201)
            self.call(method, path, {"name": "B"})
            self.call(method, path, {"parent": "later"}, status=202)
        for path in (JIM, f"{DOMAIN}/records/crm:1"):
            self.call("GET", path, If_None_Match=self.call("GET", path).headers["ETag"], status=304)
        for path in ("model", "records", "records/crm:1/history", "records/crm:1/versions",
                     "changes"):
            self.call("GET", f"{DOMAIN}/{path}")
        self.call("GET", "/v1/domains")
        for path in ("/v1/openapi.json", "/healthz", "/readyz", "/metrics"):
            self.call("GET", path)
        self.call("DELETE", JIM)
        self.call("PUT", f"{BATCH}/erp/1", {"name": "C"}, status=201)
        self.call("DELETE", f"{BATCH}/erp/1", status=202)
        self.call("POST", BATCH, [])
        for path in ("/v1/previews", f"{DOMAIN}/files?source=crm"):
            self.call("POST", path, "id,name\n9,A\n", Content_Type="application/octet-stream")
        for path in ("/", "/" + re.findall(r'src="(.*)"', self.call("GET", "/").text)[0]):
            self.call("GET", path, If_None_Match=self.call("GET", path).headers["ETag"], status=304)
        self.call("POST", "/v1/rpc/HubService/ListModels", {})
        url = self.call("POST", BOOMI, '<batch src="crm"/>', Content_Type=XML, status=202).text
        self.call("GET", url[url.index("/mdm"):])
        self.assertEqual(self.http.answered, self.http.promised())

    def test_what_the_description_lacks_is_refused(self) -> None:
        for path, operations in self.http.description["paths"].items():
            for method in {"get", "post", "put", "patch", "delete", "options"} - operations.keys():
                refused = self.http.send(method.upper(), path)
                self.assertEqual(refused.status, 405, (method, path))
                self.assertEqual(set(refused.headers["Allow"].lower().split(", ")), set(operations))
        self.assertEqual(self.http.send("GET", "/v1/domain").status, 404)
        self.assertIn("8 KiB", self.http.send("GET", "/" + "a" * 9000).message)
        self.assertEqual(self.http.send("GET", "/" + "a" * 8000).status, 404)

    def test_any_unary_rpc(self) -> None:
        write = {"domain": "customer",
                 "entities": [{"source": "crm", "id": "1", "fields": {"name": {"text": "Jim"}}}]}
        for _ in range(2):
            done = self.call("POST", "/v1/rpc/ingot.v1.HubService/Incorporate", write,
                             Idempotency_Key="k")
            self.assertEqual(done.json["results"][0]["outcome"], "OUTCOME_CREATED")
        self.call("POST", "/v1/rpc/HubService/GetModel", {"domian": "x"}, status=400)
        self.call("POST", "/v1/rpc/HubService/GetModel", {"domain": "x"}, status=404)
        self.call("POST", "/v1/rpc/HubService/ExportRecords", {}, status=400)
        self.call("POST", "/v1/rpc/HubService/Nothing", {}, status=404)

    def test_a_page_elsewhere_cannot_use_the_hub(self) -> None:
        for host in ("example.com", "127.0.0.1.example.com:7745", "localhost:1@example.com", ""):
            self.call("GET", "/v1/domains", Host=host, status=403)
        for origin in ("http://example.com", "null", "http://127.0.0.1:1"):
            self.call("PUT", JIM, {}, Origin=origin, status=403)
        for media in ("text/plain", "application/x-www-form-urlencoded", "text/plain;a=text/xml"):
            self.call("POST", BATCH, [{"id": "1", "_source": "crm"}], Content_Type=media,
                      status=415)
        self.call("POST", BATCH, '--x\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--x--'
                  '\r\n', Content_Type="multipart/form-data; boundary=x", status=415)
        self.assertEqual(self.count(), 0)
        self.call("GET", "/v1/domains", Host="LOCALHOST:80", Origin="http://localhost:80")

    def test_answers_are_whole(self) -> None:
        answer = self.call("GET", "/v1/domains", Range="bytes=0-3", Accept_Encoding="br, gzip")
        self.assertEqual(self.http.send("HEAD", "/v1/domains").headers["Content-Length"],
                         str(len(answer.text)))

    def test_a_body_has_a_limit_however_it_is_sent(self) -> None:
        body = b" " * (64 * 2**20 + 1)
        plain = {"Content-Type": "application/json"}
        self.assertIn("64 MiB", self.http.send("POST", BATCH, body, plain).message)
        zipped = self.http.send("POST", BATCH, gzip.compress(body, 1),
                                {**plain, "Content-Encoding": "gzip"})
        self.assertEqual(zipped.status, 413)
        chunks = iter([b'[{"id": 1, ', b'"_source": "crm"}]'])
        chunked = self.http.send("POST", BATCH, chunks, plain)
        self.assertEqual(chunked.json["counts"], {"CREATED": 1})
        self.assertIn("100000", self.call("POST", BATCH, "{}\n" * 100_001, status=400).message)
