"""Sinks, against stand-ins for the systems that they feed."""
import contextlib
import json
import ssl
import subprocess
from collections.abc import Iterator

from tests.harness.program import Json, wait_until
from tests.system.hub_test_case import HubTestCase
from tests.system.stand_ins import HANG_UP, STALL, WORK, CrudService, Webhook

MODEL = """
domain: customer
sources: [crm]
fields: {name: text, email: email, tags: {items: text}}
"""
SECRET, TOKEN = "s3cret-signing-key", "t0ken-of-the-sink"


class SinkTestCase(HubTestCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "customer.yaml").write_text(MODEL)
        self.ingot.run("apply", "customer.yaml")
        self.settings: Json = {"domain": "customer", "channel": "out", "backoffMs": 1,
                               "headers": {"Authorization": f"Bearer {TOKEN}"}}

    def load(self, *entities: Json) -> None:
        (self.folder / "in.jsonl").write_text("\n".join(map(json.dumps, entities)))
        self.ingot.run("load", "customer", "in.jsonl", "--source", "crm")

    def configure(self, **settings: object) -> None:
        (self.folder / "sink.json").write_text(json.dumps({**self.settings, **settings}))

    def sink(self, exits: int = 0, **settings: object) -> subprocess.CompletedProcess[str]:
        self.configure(**settings)
        done = self.ingot.run("sink", "sink.json", "--once", exits=[exits])
        for secret in (SECRET, TOKEN):
            self.assertNotIn(secret, done.stdout + done.stderr)
        return done

    def apply(self, old: str, new: str) -> None:
        (self.folder / "customer.yaml").write_text(MODEL.replace(old, new))
        self.ingot.run("apply", "customer.yaml", "--allow-drop")

    @contextlib.contextmanager
    def as_reader(self) -> Iterator[None]:
        """Loads a sensitive email, and then serves the hub to a reader."""
        self.apply("email: email", "email: {type: email, sensitive: true}")
        self.load({"id": 9, "name": "private", "email": "a@a.org"})
        self.ingot.run("token", "create", "root", "--role", "*:admin")
        token = self.ingot.run("token", "create", "sink", "--role", "*:reader").stdout.strip()
        local = self.ingot
        with local.serve() as server:
            self.ingot = server.client.through("env", f"INGOT_TOKEN={token}")
            yield
        self.ingot = local

    def dead_letters(self) -> list[Json]:
        return self.ingot.json("channel", "dead-letters", "customer", "out")


class WebhookTest(SinkTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.hook = Webhook(SECRET)
        self.enterContext(self.hook.serve())
        self.settings.update(type="webhook", url=f"{self.hook.url}/in?key={TOKEN}", secret=SECRET)
        self.load(*({"id": n, "name": f"n{n}"} for n in range(5)))

    def names(self) -> list[str]:
        return [event["full"]["name"] for event in self.hook.events]

    def test_signed_batches_come_in_order_and_a_second_run_resumes(self) -> None:
        self.assertEqual(self.sink(batchSize=2).stdout, "5 events delivered, 0 dead letters\n")
        self.assertEqual(len(self.hook.received), 3)
        self.assertEqual(self.hook.received[0].headers["Authorization"], f"Bearer {TOKEN}")
        self.load({"id": 1, "name": "again"})
        self.ingot = self.ingot.through("env", f"KEY={SECRET}", "http_proxy=http://127.0.0.1:1")
        self.sink(secret={"fromEnv": "KEY"})
        self.assertEqual(self.names(), ["n0", "n1", "n2", "n3", "n4", "again"])

    def test_https_needs_a_trusted_certificate(self) -> None:
        key, certificate = self.folder / "key.pem", self.folder / "certificate.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-days", "1",
                        "-subj", "/CN=hook", "-addext", "subjectAltName=IP:127.0.0.1",
                        "-keyout", key, "-out", certificate], check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self.hook = Webhook(SECRET)
        self.enterContext(self.hook.serve(tls))
        self.assertIn("caFile", self.sink(1, url=self.hook.url).stderr)
        other_name = self.hook.url.replace("127.0.0.1", "localhost")
        self.assertIn("not trusted", self.sink(1, url=other_name, caFile=str(certificate)).stderr)
        self.assertEqual(self.hook.received, [])
        self.sink(url=self.hook.url, caFile=str(certificate))
        self.assertEqual(len(self.names()), 5)

    def test_after_and_differences_only(self) -> None:
        last = self.ingot.json("changes", "customer")[-1]["sequence"]
        self.load({"id": 1, "email": "a@a.org"})
        self.sink(after=last, full=False)
        [event] = self.hook.events
        self.assertEqual((event["presence"], event["fields"]), ("STAYS", {"email": "a@a.org"}))
        self.assertNotIn("full", event)

    def test_a_source_hears_of_others_changes_by_its_own_ids(self) -> None:
        self.ingot.run("edit", "customer", "crm:3", "name=edited")
        self.sink(source="crm")
        self.assertEqual([(event["source_ids"], event["fields"]) for event in self.hook.events],
                         [(["3"], {"name": "edited"})] * 2)

    def test_masked_values_are_never_pushed(self) -> None:
        with self.as_reader():
            self.assertIn("omitMasked", self.sink(1).stderr)
            self.assertEqual(self.hook.received, [])
            self.sink(omitMasked=True)
        self.assertEqual(self.names()[-1], "private")
        self.assertNotIn(b"email", self.hook.received[0].body)

    def test_one_that_is_behind_gets_only_the_erasure(self) -> None:
        self.ingot.run("erase", "customer", "crm:0", "--yes")
        self.sink()
        self.assertEqual([event["kind"] for event in self.hook.events],
                         ["CREATED"] * 4 + ["ERASED"])

    def test_it_backs_off_and_loses_nothing(self) -> None:
        self.hook.script = [429, 500, 503, HANG_UP, 408]
        log = self.sink(backoffMs=8, maxBackoffMs=32).stderr
        waits = [int(line.split()[3]) for line in log.splitlines() if line.startswith("Trying")]
        for wait, most in zip(waits, [8, 16, 32, 32, 32], strict=True):
            self.assertTrue(most * 0.75 <= wait <= most, waits)
        self.assertEqual(len(self.names()), 5)

    def test_retry_after_is_heeded(self) -> None:
        self.hook.script, self.hook.extra_headers = [429], {"Retry-After": "1"}
        self.assertIn("Trying again in 1000 ms", self.sink().stderr)

    def test_a_run_that_gives_up_leaves_its_events(self) -> None:
        self.hook.script = [STALL]
        self.assertIn("Timeout", self.sink(1, timeoutMs=500, maxAttempts=1).stderr)
        self.hook.script = [503] * 8
        self.assertIn("attempt 8", self.sink(1).stderr)
        self.sink()
        self.assertEqual(len(self.names()), 5)

    def test_only_the_refused_event_of_a_batch_is_a_dead_letter(self) -> None:
        self.load({"id": 1, "name": "poison"}, {"id": 1, "name": "cured"})
        self.assertIn("6 events delivered, 1 dead letter", self.sink().stdout)
        self.assertEqual(self.names(), ["n0", "n1", "n2", "n3", "n4", "cured"])
        [letter] = self.dead_letters()
        self.assertEqual(letter["record"], self.hook.events[1]["record"])
        self.assertIn("no poison", letter["reason"])

    def test_a_dead_letter_holds_no_secret(self) -> None:
        self.hook.script = [400]
        self.sink(batchSize=1)
        [letter] = self.dead_letters()
        self.assertIn("HTTP 400", letter["reason"])
        self.assertNotIn(TOKEN, letter["reason"])

    def test_a_wrong_address_or_secret_stops_it_and_no_redirect_is_followed(self) -> None:
        self.assertIn("HTTP 401", self.sink(1, secret="wrong").stderr)
        self.hook.script, self.hook.extra_headers = [307, 404], {"Location": "/elsewhere"}
        self.assertIn("HTTP 307", self.sink(1).stderr)
        self.assertIn("HTTP 404", self.sink(1).stderr)
        self.assertEqual({request.path for request in self.hook.received}, {"/in"})
        self.assertIn("5 events delivered, 0 dead", self.sink().stdout)

    def test_bad_settings_are_named_and_send_nothing(self) -> None:
        faults: list[tuple[Json, str]] = [
            ({"headers": {"X": f"{TOKEN}\r\nY: 1"}}, "line break"),
            ({"headers": {"X: 1\r\nY": TOKEN}}, "forbids"),
            ({"headers": {"content-length": "1"}}, "the sink sets"),
            ({"url": (self.folder / TOKEN).as_uri()}, "http://"),
            ({"url": self.hook.url.replace("//", f"//me:{TOKEN}@")}, "Authorization"),
            ({"secret": ""}, "required"), ({"secret": {"fromEnv": "INGOT_UNSET"}}, "INGOT_UNSET"),
            ({"batchSize": 0}, "batchSize"), ({"timeoutMS": 1}, "timeoutMs"),
            ({"insertOnly": True}, "insertOnly"), ({"type": "kafka"}, "crud-service")]
        for settings, word in faults:
            with self.subTest(word):
                self.assertIn(word, self.sink(1, **settings).stderr)
        (self.folder / "sink.json").write_text(f'{{"secret": "{SECRET}" "url"}}')
        self.assertNotIn(SECRET[-5:], self.ingot.run("sink", "sink.json", exits=[1]).stderr)
        self.assertEqual(self.hook.received, [])

    def test_it_resumes_after_a_kill_and_outlasts_the_hub(self) -> None:
        self.configure(batchSize=2, maxBackoffMs=50)
        self.hook.script = [WORK, STALL]
        with self.ingot.serve() as server:
            with server.client.start("sink", "sink.json"):
                wait_until(lambda: len(self.hook.received) == 2, "the second batch")
            sink = self.enterContext(server.client.start("sink", "sink.json"))
            wait_until(lambda: len(self.hook.events) == 5, "the rest")
            self.assertEqual(server.stop(), 0)
        self.load({"id": 9, "name": "later"})
        with self.ingot.serve(listen=server.address):
            wait_until(lambda: "later" in self.names() or sink.has_ended(), "the new event")
            sink.process.terminate()
            self.assertEqual(sink.wait(), 0, sink.messages())
        self.assertEqual(self.names(), ["n0", "n1", "n2", "n3", "n4", "later"])


class CrudServiceTest(SinkTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.crud = CrudService()
        self.enterContext(self.crud.serve())
        self.settings.update(type="crud-service", url=f"{self.crud.url}/people/")

    def assert_in_step(self) -> None:
        self.sink()
        self.assertCountEqual(self.crud.documents, [
            {"__STATE__": "DRAFT", self.crud.key: {"id": record["id"]},
             **{name: record[name] for name in self.crud.declared & record.keys()}}
            for record in self.ingot.json("export", "customer")])
        self.assertEqual(self.dead_letters(), [])

    def test_the_collection_follows_the_records(self) -> None:
        self.load(*({"id": n, "name": f"n{n}", "email": f"{n}@a.org", "tags": ["a"]}
                    for n in range(4)))
        self.assert_in_step()
        self.load({"id": 0, "email": None, "tags": []}, {"id": 1, "_op": "DELETE"})
        self.ingot.run("merge", "customer", "crm:2", "crm:3")
        self.assert_in_step()
        self.assertEqual(len(self.crud.documents), 2)
        self.load({"id": 1, "name": "back"})
        self.ingot.run("unmerge", "customer", "crm:2")
        self.crud.script = [500, WORK, HANG_UP, 429]
        self.assert_in_step()
        self.assertEqual(len(self.crud.documents), 4)

    def test_documents_follow_renamed_and_dropped_fields(self) -> None:
        self.load({"id": 1, "name": "A", "email": "a@a.org"})
        renamed = "full_name: {type: text, renamed_from: name}"
        self.apply("name: text", renamed)
        self.crud.declared = {"full_name", "email", "tags"}
        self.assert_in_step()
        self.apply("name: text, email: email", renamed)
        self.assert_in_step()

    def test_masked_values_are_never_pushed(self) -> None:
        with self.as_reader():
            self.assertIn('out of "fields"', self.sink(1).stderr)
            self.assertEqual(self.crud.received, [])
            self.sink(fields=["name"])
        self.assertEqual([each["name"] for each in self.crud.documents], ["private"])

    def test_the_requests_to_the_letter(self) -> None:
        self.crud.key, self.crud.declared = "hub", {"name", "email"}
        self.settings.update(primaryKeyFieldName="hub", fields=["name", "email", "hub", "_id"])
        self.load({"id": 1, "name": "A", "email": "a@a.org", "tags": ["undeclared"]},
                  {"id": 1, "email": None}, {"id": 1, "_op": "DELETE"})
        self.assert_in_step()
        key = {"id": self.ingot.json("get", "customer", "crm:1")[0]["id"]}
        self.assertEqual(
            [(each.method, each.path, json.loads(each.body or "0")) for each in self.crud.received],
            [("POST", "/people/upsert-one",
              {"$set": {"name": "A", "email": "a@a.org", "hub": key}}),
             ("POST", "/people/upsert-one",
              {"$set": {"name": "A", "hub": key}, "$unset": {"email": True}}),
             ("DELETE", "/people/", 0)])
        for request in self.crud.received:
            self.assertEqual(json.loads(request.query["_q"]), {"hub.id": key["id"]})
            self.assertEqual(request.query["_st"], "PUBLIC,DRAFT,TRASH,DELETED")

    def test_a_record_that_leaves_the_filter_is_deleted(self) -> None:
        self.load({"id": 1, "name": "in"}, {"id": 2, "name": "out"}, {"id": 1, "name": "out"},
                  {"id": 2, "name": "in", "tags": ["two"]})
        self.sink(filter='name = "in"')
        self.assertEqual([each["tags"] for each in self.crud.documents], [["two"]])

    def test_permanent_refusals_are_dead_letters(self) -> None:
        self.crud.declared, self.crud.required = {"name", "email"}, {"name"}
        self.crud.unique = {"email"}
        self.load({"id": 1, "name": "A", "email": "a@a.org"},
                  {"id": 2, "name": "B", "email": "a@a.org"}, {"id": 3, "email": "c@a.org"},
                  {"id": 4, "name": "D"}, {"id": 5, "name": "E", "tags": ["x"]})
        self.sink(fields=["name", "email"], filter='name != "E" OR NOT name:*')
        self.assertEqual([each["name"] for each in self.crud.documents], ["A", "D"])
        for letter, word in zip(self.dead_letters(), ["E11000", "required"], strict=True):
            self.assertIn(word, letter["reason"])
        self.assertIn("undeclared", self.sink(channel="every-field").stderr)

    def test_insert_only(self) -> None:
        self.crud.unique = {"_eventId"}
        self.load({"id": 1, "name": "A"}, {"id": 1, "name": "B"}, {"id": 1, "_op": "DELETE"},
                  {"id": 2, "name": "C"})
        for channel in ("out", "a-second-time"):
            self.assertEqual(self.sink(insertOnly=True, channel=channel).stdout,
                             "2 events delivered, 0 dead letters\n")
        self.assertEqual([each["name"] for each in self.crud.documents], ["A", "C"])
        self.assertEqual([(each.method, each.path, each.query) for each in self.crud.received],
                         [("POST", "/people/", {})] * 4)

    def test_an_erasure_removes_the_document_even_where_it_only_inserts(self) -> None:
        self.load({"id": 1, "name": "A"}, {"id": 2, "name": "B"})
        self.sink(insertOnly=True)
        self.ingot.run("erase", "customer", "crm:1", "--yes")
        self.sink(insertOnly=True)
        self.assertEqual([each["name"] for each in self.crud.documents], ["B"])

    def test_a_delete_must_be_answered_with_a_count(self) -> None:
        self.load({"id": 1, "name": "A"}, {"id": 1, "_op": "DELETE"})
        self.crud.script = [WORK, 200]
        self.assertIn("check the sink's url", self.sink(1).stderr)
        self.assert_in_step()
        self.assertEqual([each.method for each in self.crud.received], ["POST", "DELETE", "DELETE"])
