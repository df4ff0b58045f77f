"""Tokens, roles and TLS, as the command line and HTTP meet them."""
import base64
import http.client
import json
import os
import shutil
import ssl
import stat
import subprocess
import unittest

from tests.harness.program import Ingot, Server, wait_until
from tests.system.http_client import HttpClient
from tests.system.hub_test_case import MODEL, HubTestCase

# It leads to loopback, but the hub cannot tell, and treats it as any other address.
ELSEWHERE = "127.1:0"
ENTITY = "/v1/domains/person/entities/crm/1"


class SecuredCase(HubTestCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "model.yaml").write_text(MODEL.replace("[crm]", "[crm, erp]"))
        self.ingot.run("apply", "model.yaml")
        self.ingot.run("put", "person", "crm:1", "email=jim@example.com")
        self.ingot.run("secure", "--host", "hub.example.com")
        self.admin = (self.folder / "ingot-tls/admin.token").read_text().strip()

    def token(self, name: str, role: str) -> str:
        return self.ingot.run("token", "create", name, "--role", role).stdout.strip()

    def holder(self, server: Server, token: str) -> Ingot:
        return server.client.through("env", f"INGOT_TOKEN={token}")


class TokensTest(SecuredCase):
    def test_each_role_may_do_what_it_should_and_no_more(self) -> None:
        roles = ["other:admin", "person:reader", "person:source:crm", "person:steward",
                 "person:admin", "*:admin"]
        tokens = [self.token(f"holder{rank}", role) for rank, role in enumerate(roles)]
        deeds = [("get", "person", "crm:1"), ("put", "person", "crm:2", "tags=a"),
                 ("put", "person", "erp:2", "tags=a"), ("apply", "model.yaml"), ("token", "list")]
        server = self.enterContext(self.ingot.serve())
        for rank, token in enumerate(tokens):
            for needed, deed in enumerate(deeds, start=1):
                with self.subTest(role=roles[rank], deed=deed):
                    done = self.holder(server, token).run(*deed, exits=[int(rank < needed)])
                    if rank < needed:
                        self.assertIn(f"the token holder{rank}", done.stderr)
        self.assertNotIn("person", self.holder(server, tokens[0]).run("domains").stdout)

    def test_a_source_loads_only_as_itself(self) -> None:
        token = self.token("crm", "person:source:crm")
        (self.folder / "rows.jsonl").write_text('{"id": "7"}\n{"id": "8", "_source": "erp"}\n')
        crm = self.holder(self.enterContext(self.ingot.serve()), token)
        refused = crm.run("load", "person", "rows.jsonl", "--source", "crm", exits=[1])
        self.assertIn("only as crm", refused.stderr)
        self.assertEqual(len(crm.json("export", "person")), 1)

    def test_the_history_names_the_token_whoever_is_claimed(self) -> None:
        steward, source = self.token("ann", "person:steward"), self.token("sync", "*:source:crm")
        server = self.enterContext(self.ingot.serve())
        self.holder(server, source).run("put", "person", "crm:1", "tags=a")
        self.holder(server, steward).run("edit", "person", "crm:1", "tags=b", "--actor", "bob")
        history = self.holder(server, steward).json("history", "person", "crm:1")
        self.assertEqual([(version["by"], version.get("caller")) for version in history],
                         [("crm:1", None), ("crm:1", "sync"), ("ann", "ann")])

    def test_no_token_and_a_wrong_one_are_refused(self) -> None:
        server = self.enterContext(self.ingot.serve())
        self.assertIn("INGOT_TOKEN", server.client.run("domains", exits=[1]).stderr)
        for wrong in (self.admin[:-1], "nö\ttoken"):
            refused = self.holder(server, wrong).run("domains", exits=[1])
            self.assertIn("does not know", refused.stderr)

    def test_a_token_file_may_come_from_windows_but_must_hold_a_token(self) -> None:
        client = self.enterContext(self.ingot.serve()).client
        for encoding in ("utf-8", "utf-16-le"):
            (self.folder / "saved").write_text(f"\ufeff{self.admin}\r\n", encoding, newline="")
            client.run("domains", "--token-file", "saved")
        (self.folder / "blank").touch()
        for path, fault in (("blank", "is empty"), ("ingot-tls/server.key", "is not a token file")):
            self.assertIn(f"{path} {fault}",
                          client.run("domains", "--token-file", path, exits=[1]).stderr)

    def test_two_tokens_at_once_are_refused(self) -> None:
        reader = self.token("reader", "person:reader")
        both = self.holder(self.enterContext(self.ingot.serve()), reader).through(
            "env", "INGOT_TOKEN_FILE=ingot-tls/admin.token")
        self.assertIn("not both", both.run("token", "list", exits=[2]).stderr)
        option = ("--token-file", "ingot-tls/admin.token")
        both.run("token", "list", *option)
        self.assertIn("give --token-file only once",
                      both.run("token", "list", *option, *option, exits=[2]).stderr)

    def test_a_role_that_names_nothing_is_pointed_out(self) -> None:
        said = self.ingot.run("token", "create", "slip", "--role", "persn:reader",
                              "--role", "person:source:cmr").stderr
        self.assertIn("no domain persn", said)
        self.assertIn("no source cmr", said)
        self.assertNotIn("Note", self.ingot.run("token", "create", "right", "--role", "*:reader",
                                                "--role", "person:source:crm").stderr)

    def test_a_new_reference_takes_a_role_where_it_leads(self) -> None:
        outsider = self.token("outsider", "order:admin")
        server = self.enterContext(self.ingot.serve())

        def apply(token: str, fields: str, exits: int) -> str:
            (self.folder / "order.yaml").write_text(
                f"{{domain: order, sources: [crm], fields: {{{fields}}}}}")
            return self.holder(server, token).run("apply", "order.yaml", exits=[exits]).stderr

        buyer = "buyer: {type: reference, to: person}"
        refusal = apply(outsider, buyer, 1)
        self.assertIn("takes a role", refusal)
        self.assertEqual(apply(outsider, buyer.replace("person", "nothing"), 1),
                         refusal.replace("person", "nothing"))
        apply(self.admin, buyer, 0)
        apply(outsider, f"{buyer}, note: text", 0)
        self.assertIn("takes a role", apply(
            outsider, f"{buyer}, note: text, payer: {{type: reference, to: person, via: erp}}", 1))

    def test_each_source_has_request_ids_of_its_own(self) -> None:
        crm, renewed, erp = (self.token(name, f"person:source:{name[:3]}")
                             for name in ("crm", "crm-renewed", "erp"))
        web = HttpClient(self.enterContext(self.ingot.serve(http=True)).http_address)
        for token, source, tag, status in ((crm, "crm", "a", 201), (erp, "erp", "b", 201),
                                           (renewed, "crm", "a", 201), (crm, "crm", "c", 409)):
            web.call("PATCH", f"/v1/domains/person/entities/{source}/5", {"tags": [tag]},
                     status=status, Authorization=f"Bearer {token}", Idempotency_Key="1")

    def test_revoking_ends_open_streams_and_lasts(self) -> None:
        token = self.token("watcher", "person:reader")
        with self.ingot.serve() as server:
            with self.holder(server, token).start("changes", "person", "--follow") as watch:
                wait_until(lambda: "CREATED" in watch.messages(), "the first event")
                self.holder(server, self.admin).run("token", "revoke", "watcher")
                self.assertEqual(watch.wait(), 1)
                self.assertIn("revoked", watch.messages())
        with self.ingot.serve() as server:
            self.holder(server, token).run("domains", exits=[1])

    def test_a_hub_always_keeps_an_admin(self) -> None:
        self.assertIn("last admin", self.ingot.run("token", "revoke", "admin", exits=[1]).stderr)
        self.token("second", "*:admin")
        self.ingot.run("token", "revoke", "admin")
        self.assertEqual([token["name"] for token in self.ingot.json("token", "list")], ["second"])
        fresh = Ingot(self.folder, ("--data", "fresh"))
        fresh.run("apply", "model.yaml")
        refused = fresh.run("token", "create", "first", "--role", "*:reader", exits=[1])
        self.assertIn("*:admin", refused.stderr)

    def test_secrets_are_neither_stored_nor_logged(self) -> None:
        with self.ingot.serve(options=("--log-level", "debug")) as server:
            admin = self.holder(server, self.admin)
            admin.run("put", "person", "crm:private-id", "email=private-value", exits=[3])
            admin.run("get", "person", "crm:private-ref", exits=[1])
            admin.run("get", "private-domain", "crm:1", exits=[1])
            self.holder(server, "private-token").run("domains", exits=[1])
            log = server.messages()
        calls = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
        told = [tuple(map(call.get, ("method", "code", "domain", "caller"))) for call in calls]
        self.assertIn(("GetRecord", "NOT_FOUND", "person", "admin"), told)
        self.assertIn("UNAUTHENTICATED", log)
        self.assertNotIn("private", log)
        self.assertNotIn(self.admin, log)
        stored = b"".join(path.read_bytes() for path in self.folder.glob("data/**/*")
                          if path.is_file())
        self.assertIn(b"admin", stored)
        self.assertNotIn(self.admin.encode(), stored)

    def test_http_takes_bearer_and_basic(self) -> None:
        reader = self.token("reader", "person:reader")
        web = HttpClient(self.enterContext(self.ingot.serve(http=True)).http_address)
        self.assertEqual(web.call("GET", ENTITY, status=401).headers["WWW-Authenticate"], "Bearer")
        web.call("PUT", ENTITY, {"tags": ["x" * 200_000]}, status=401)
        web.call("GET", ENTITY, Authorization=f"Bearer {reader}")
        web.call("PUT", ENTITY, {}, status=403, Authorization=f"Bearer {reader}")
        web.call("GET", "/metrics", status=403, Authorization=f"Bearer {reader}")
        web.call("GET", "/readyz")
        web.call("POST", "/v1/previews?name=bad.jsonl", "{", status=401,
                 Content_Type="application/octet-stream")
        web.call("POST", "/v1/previews?name=bad.jsonl", "{", status=403,
                 Content_Type="application/octet-stream", Authorization=f"Bearer {reader}")

        basic = "Basic " + base64.b64encode(f"account:{self.admin}".encode()).decode()
        report = web.call("POST", "/mdm/universes/person/records",
                          '<batch src="crm"><person><id>9</id></person></batch>', status=202,
                          Content_Type="application/xml", Authorization=basic).text
        path = report[report.index("/mdm"):]
        web.call("GET", path, status=401)
        self.assertIn("COMPLETED", web.call("GET", path, Authorization=basic).text)


class OwnerTest(HubTestCase):
    @unittest.skipUnless(os.geteuid() == 0, "only root can open another user's folder")
    def test_root_makes_no_file_in_the_hub_of_another_user(self) -> None:
        files = set(self.folder.glob("data/**/*"))
        for path in files:
            shutil.chown(path, "nobody")
        self.assertIn("sudo -u", self.ingot.run("verify", exits=[1]).stderr)
        self.assertEqual(set(self.folder.glob("data/**/*")), files)


class TlsTest(SecuredCase):
    def client(self, server: Server, *options: str) -> Ingot:
        address = "localhost:" + server.address.split(":")[1]
        return Ingot(self.folder, ("--server", address, *options)).through(
            "env", f"INGOT_TOKEN={self.admin}")

    def get(self, server: Server, context: ssl.SSLContext, **headers: str) -> int:
        connection = http.client.HTTPSConnection(server.http_address, context=context)
        self.addCleanup(connection.close)
        connection.request("GET", ENTITY,
                           headers={"Authorization": f"Bearer {self.admin}", **headers})
        return connection.getresponse().status

    def trusting(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.folder / "ingot-tls/ca.pem")
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    def test_other_addresses_need_both_tls_and_a_token(self) -> None:
        open_hub = Ingot(self.folder, ("--data", "open", "--tls", "ingot-tls"))
        for hub in (self.ingot, open_hub):
            for addresses in (("--listen", ELSEWHERE, "--http", "off"),
                              ("--listen", "127.0.0.1:0", "--http", ELSEWHERE)):
                self.assertIn("ingot secure", hub.run("serve", *addresses, exits=[1]).stderr)
        with self.ingot.serve(ELSEWHERE, options=("--tls", "ingot-tls")) as server:
            self.assertIn("person", self.client(server, "--tls", "ingot-tls").run("domains").stdout)
            self.assertIn("--tls", self.client(server).run("domains", exits=[1]).stderr)

    def test_a_hub_with_another_authority_is_not_trusted(self) -> None:
        self.ingot.run("secure", "--out", "other-tls")
        self.assertFalse((self.folder / "other-tls/admin.token").exists())
        server = self.enterContext(self.ingot.serve(options=("--tls", "other-tls")))
        refused = self.client(server, "--tls", "ingot-tls").run("domains", exits=[1])
        self.assertIn("certificate", refused.stderr)

    def test_https_answers_to_its_name_but_not_to_pages_elsewhere(self) -> None:
        server = self.enterContext(self.ingot.serve(http=True, options=("--tls", "ingot-tls")))
        for origin, status in (("https://hub.example.com", 200), ("http://hub.example.com", 403),
                               ("https://example.org", 403)):
            answered = self.get(server, self.trusting(), Host="hub.example.com", Origin=origin)
            self.assertEqual(answered, status)

    def test_mutual_tls_asks_for_a_certificate(self) -> None:
        (self.folder / "trust").mkdir()
        (self.folder / "trust/ca.pem").symlink_to("../ingot-tls/ca.pem")
        server = self.enterContext(
            self.ingot.serve(http=True, options=("--tls", "ingot-tls", "--mutual-tls")))
        self.client(server, "--tls", "trust").run("domains", exits=[1])
        self.client(server, "--tls", "ingot-tls").run("domains")
        context = self.trusting()
        self.assertRaises(OSError, self.get, server, context)
        context.load_cert_chain(self.folder / "ingot-tls/client.pem",
                                self.folder / "ingot-tls/client.key")
        self.assertEqual(self.get(server, context), 200)

    def spoil(self, *openssl: str) -> None:
        """Makes `bad`, a copy of the certificates that these words of openssl have changed."""
        shutil.copytree(self.folder / "ingot-tls", self.folder / "bad", dirs_exist_ok=True)
        subprocess.run(["openssl", *openssl], cwd=self.folder, check=True, capture_output=True)

    def test_a_server_names_the_file_that_it_cannot_use(self) -> None:
        certificate = ("x509", "-in", "ingot-tls/server.pem", "-out")
        key = ("pkey", "-out", "bad/server.key", "-in")
        signed_for = (*certificate, "bad/server.pem", "-key", "ingot-tls/server.key", "-days")
        for fault, words in (
                ("server.pem holds no", (*certificate, "bad/server.pem", "-outform", "der")),
                ("ca.pem holds no", (*certificate, "bad/ca.pem", "-outform", "der")),
                ("server.key is not the key", (*key, "ingot-tls/client.key")),
                ("passphrase", (*key, "ingot-tls/server.key", "-aes128", "-passout", "pass:word")),
                ("server.pem expired", (*signed_for, "-1"))):
            self.spoil(*words)
            refused = self.ingot.run("serve", "--listen", "127.0.0.1:0", "--http", "off",
                                     "--tls", "bad", "--mutual-tls", exits=[1])
            self.assertIn(fault, refused.stderr)
        self.spoil(*signed_for, "10")
        for folder, is_due in (("bad", True), ("ingot-tls", False)):
            with self.ingot.serve(options=("--tls", folder)) as server:
                self.assertEqual("Renew" in server.messages(), is_due)

    def test_a_client_names_the_file_that_it_cannot_use(self) -> None:
        server = self.enterContext(self.ingot.serve(options=("--tls", "ingot-tls", "--mutual-tls")))
        self.spoil("pkey", "-in", "ingot-tls/server.key", "-out", "bad/client.key")
        self.assertIn("client.key is not the key",
                      self.client(server, "--tls", "bad").run("domains", exits=[1]).stderr)

    def test_the_keys_are_private_and_never_overwritten(self) -> None:
        folder = self.folder / "ingot-tls"
        self.assertEqual({stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()}, {0o600})
        key = (folder / "server.key").read_text()
        self.assertIn("exists", self.ingot.run("secure", exits=[1]).stderr)
        self.assertEqual((folder / "server.key").read_text(), key)
        self.ingot.run("secure", "--out", "new", "--host", "a,IP:10.0.0.1", exits=[2])
