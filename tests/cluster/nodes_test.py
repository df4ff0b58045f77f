"""Several nodes are one hub, through whichever a call comes."""
import json
import urllib.error
import urllib.request

from tests.cluster.nodes import ClusterTestCase
from tests.harness import postgres
from tests.harness.program import Ingot, wait_until
from tests.system.hub_test_case import MODEL

ORDERS = """
domain: order
sources: [crm]
fields: {buyer: {type: reference, to: person}}
"""


def people(count: int, tag: str = "new") -> str:
    return "".join(json.dumps({"_source": "crm", "id": str(number), "tags": [tag],
                               "email": f"{tag}{number}@example.com"}) + "\n"
                   for number in range(count))


class NodesTest(ClusterTestCase):
    def test_domains_spread_to_a_node_that_joins(self) -> None:
        first = self.node(lease=1)
        for name in "abcd":
            first.client.run("apply", self.write("model.yaml", MODEL.replace("person", name)))
        second = self.node(lease=1)
        even = sorted([first.address, second.address] * 2)
        wait_until(lambda: sorted(self.owners(first).values()) == even, "two domains each")
        for name in "abcd":
            first.client.run("load", name, self.write("people.jsonl", people(1)))
            self.assertEqual(len(second.client.json("export", name)), 1)

    def test_an_entity_waits_for_a_target_that_another_node_takes_in(self) -> None:
        first, second = self.node(), self.node()
        first.client.run("apply", "model.yaml")
        first.client.run("apply", self.write("orders.yaml", ORDERS))
        self.assertEqual(len(set(self.owners(first).values())), 2)
        order = self.write("order.jsonl", '{"_source": "crm", "id": "o", "buyer": "0"}')
        first.client.run("load", "order", order, exits=(3,))

        second.client.run("load", "person", self.write("people.jsonl", people(1)))
        for node in first, second:
            wait_until(lambda: node.client.json("export", "order"), "the order")
            self.assertEqual(node.client.json("get", "order", "crm:o")[0]["buyer"],
                             node.client.json("get", "person", "crm:0")[0]["id"])

    def test_a_follower_keeps_up_through_checkpoints_of_the_index(self) -> None:
        nodes = self.node(), self.node()
        nodes[0].client.run("apply", "model.yaml")
        owner, other = self.owner_first(*nodes)
        for tag in "abcdefgh":
            owner.client.run("load", "person", self.write("people.jsonl", people(2000, tag)))
        self.assertEqual(owner.stop(), 0)
        twins = [{"_source": "crm", "id": tag, "email": f"{tag}7@example.com"} for tag in "ah"]
        other.client.run("load", "person",
                         self.write("twins.jsonl", "\n".join(map(json.dumps, twins))))
        self.assertEqual(other.client.json("get", "person", "crm:7")[0]["_links"],
                         ["crm:7", "crm:h"])
        other.client.run("verify")

    def test_a_new_owner_finishes_a_change_of_model_that_nobody_saw_begin(self) -> None:
        nodes = self.node(lease=2), self.node(lease=2)
        nodes[0].client.run("apply", "model.yaml")
        owner, other = self.owner_first(*nodes)
        owner.client.run("load", "person", self.write("people.jsonl", people(5000)))
        # The database holds up the job's last commit until the owner is dead.
        self.database.sql(f"""
            CREATE FUNCTION {self.schema}.hold() RETURNS trigger LANGUAGE plpgsql AS
              $$ BEGIN RAISE 'held' USING ERRCODE = '40001'; END $$;
            CREATE TRIGGER hold BEFORE UPDATE ON {self.schema}.ingot_stores FOR EACH ROW
              WHEN (new.epoch = 1 AND new.published > old.published)
              EXECUTE FUNCTION {self.schema}.hold()""")
        narrow = self.write("narrow.yaml", MODEL.replace("  tags: {items: text}\n", ""))
        with owner.client.start("apply", narrow, "--allow-drop"):
            ahead = f"SELECT sequence - published > 5000 FROM {self.schema}.ingot_stores"
            wait_until(lambda: self.database.sql(ahead) == "t", "the job's commits")
            self.assertEqual(other.client.json("get", "person", "crm:0")[0]["tags"], ["new"])
            owner.process.kill()
        wait_until(lambda: "tags" not in other.client.json("get", "person", "crm:4999")[0],
                   "the new model")
        other.client.run("verify")

    def test_a_read_may_name_the_sequence_that_it_needs(self) -> None:
        nodes = self.node(http=True), self.node(http=True)
        nodes[0].client.run("apply", "model.yaml")
        owner, other = self.owner_first(*nodes)
        owner.client.run("load", "person", self.write("people.jsonl", people(1)))
        sequence = owner.client.json("changes", "person")[-1]["sequence"]
        other.client.run("get", "person", "crm:0", "--at-least", str(sequence))
        ahead = other.client.run("get", "person", "crm:0", "--at-least", "99", exits=(1,))
        self.assertIn(f"the domain is at {sequence}", ahead.stderr)

        request = urllib.request.Request(
            f"http://{other.http_address}/v1/domains/person/records/crm:0",
            headers={"Ingot-Sequence": "99"})
        with self.assertRaisesRegex(urllib.error.HTTPError, "400"):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)

    def test_a_forwarded_call_keeps_its_caller_over_mutual_tls(self) -> None:
        self.embedded.run("apply", "model.yaml")
        self.embedded.run("secure", "--host", "127.0.0.1", "--out", "tls")
        [token] = self.embedded.json("token", "create", "ann", "--role", "person:steward")
        self.write("ann.token", token["token"])
        secured = ("--tls", "tls", "--token-file", "ann.token")
        for number in range(2):
            node = self.node("--tls", "tls", "--mutual-tls")
            client = Ingot(self.folder, ("--server", node.address, *secured))
            client.run("load", "person", self.write("people.jsonl", people(1, f"tag{number}")))
            client.run("apply", "model.yaml", exits=(1,))
        Ingot(self.folder, ("--store", self.url, *secured)).run("end", "person", "crm:0")
        history = client.json("history", "person", "crm:0")
        self.assertEqual([version["caller"] for version in history], ["ann"] * 3)

    def test_an_erasure_leaves_no_row_and_no_node_with_the_data(self) -> None:
        nodes = self.node(), self.node()
        nodes[0].client.run("apply", "model.yaml")
        owner, other = self.owner_first(*nodes)
        for tag in "secret", "hidden":
            other.client.run("load", "person", self.write("people.jsonl", people(2, tag)))
        rows = (f"SELECT count(*) FROM {self.schema}.ingot_rows_1"
                " WHERE position('secret0' IN value) + position('hidden0' IN value) > 0")
        self.assertNotEqual(self.database.sql(rows), "0")
        other.client.run("erase", "person", "crm:0", "--yes")
        self.assertEqual(self.database.sql(rows), "0")
        for node in owner, other:
            self.assertNotIn("hidden0", node.client.run("changes", "person", "--full").stdout)
            node.client.run("get", "person", "crm:1")
            node.client.run("verify")

    def test_an_erasure_reaches_a_referring_domain_that_another_node_owns(self) -> None:
        first, second = self.node(), self.node()
        first.client.run("apply", "model.yaml")
        first.client.run("apply", self.write("orders.yaml", ORDERS))
        person = '{"_source": "crm", "id": "hidden"}'
        first.client.run("load", "person", self.write("person.jsonl", person))
        order = '{"_source": "crm", "id": "o", "buyer": "hidden", "unknown": 1}'
        first.client.run("load", "order", self.write("order.jsonl", order), exits=(3,))
        rows = (f"SELECT count(*) FROM {self.schema}.ingot_rows_2"
                " WHERE position('hidden' IN value) > 0")
        self.assertNotEqual(self.database.sql(rows), "0")
        self.assertEqual(len(set(self.owners(first).values())), 2)
        second.client.run("erase", "person", "crm:hidden", "--yes")
        self.assertEqual(self.database.sql(rows), "0")

    def test_a_damaged_domain_stops_no_other_and_is_not_left_out_of_a_backup(self) -> None:
        for name in "person", "other":
            self.embedded.run("apply", self.write("model.yaml", MODEL.replace("person", name)))
        self.database.sql(f"DELETE FROM {self.schema}.ingot_rows_1")
        client = self.node().client
        client.run("load", "other", self.write("people.jsonl", people(1)))
        for words in ("export", "person"), ("verify",), ("backup", "copy"):
            self.assertIn("counters are missing", client.run(*words, exits=(1,)).stderr)

    def test_a_new_token_works_at_once_on_every_node(self) -> None:
        def holder(maker: Ingot, name: str) -> tuple[str, str]:
            [token] = maker.json("token", "create", name, "--role", "*:admin")
            return "--token-file", self.write(f"{name}.token", token["token"])

        self.embedded.run("apply", "model.yaml")
        root = holder(self.embedded, "root")
        first, second = self.node(), self.node()
        for name in "ann", "bob", "cy":
            new = holder(Ingot(self.folder, ("--server", first.address, *root)), name)
            second.client.run(*new, "export", "person")

    def test_no_write_is_forwarded_to_another_hub(self) -> None:
        stranger = self.enterContext(Ingot(self.folder).serve())
        stranger.client.run("apply", "model.yaml")
        stranger.client.run("load", "person", self.write("people.jsonl", people(1)))
        owner = self.node("--advertise", stranger.address)
        owner.client.run("apply", "model.yaml")
        refused = self.node().client.run("end", "person", "crm:0", exits=(1,))
        self.assertIn("--advertise", refused.stderr)
        self.assertEqual(len(stranger.client.json("export", "person")), 1)

    def test_no_message_has_the_password(self) -> None:
        host = f"127.0.0.1:{self.database.port}"
        for url in (f"postgresql://ingot:hunter2@{host}/postgres",
                    f"postgresql://ingot:x@hunter2@{host}/postgres",
                    f"postgresql://ingot:hunter2/x@{host}/postgres",
                    f"postgresql://ingot:hunter2%zz@{host}/postgres",
                    f"postgresql://{host}/postgres?password=x&hunter2",
                    f"mysql://ingot:hunter2@{host}/postgres"):
            refused = Ingot(self.folder, ("--store", url)).run("domains", exits=(1,))
            self.assertNotIn("hunter2", refused.stderr)
        self.assertNotIn(postgres.PASSWORD, self.node("--log-level", "debug").messages())
