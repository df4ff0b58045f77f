"""A hub moves between a data folder and PostgreSQL with all that it has."""
from tests.cluster.nodes import ClusterTestCase
from tests.cluster.nodes_test import people
from tests.harness.program import Ingot


def everything(hub: Ingot) -> list[str]:
    return [hub.run("--json", *words).stdout for words in (
        ("export", "person"), ("changes", "person", "--full"), ("history", "person", "crm:1"),
        ("channel", "list", "person"), ("token", "list"), ("verify",))]


class MigrateTest(ClusterTestCase):
    def test_there_and_back(self) -> None:
        folder = Ingot(self.folder)
        folder.run("apply", "model.yaml")
        for tag in "old", "new":
            folder.run("load", "person", self.write("people.jsonl", people(1500, tag)))
        folder.run("channel", "create", "person", "audit", "--after", "7")
        folder.run("token", "create", "root", "--role", "*:admin")

        folder.run("migrate", self.url)
        self.assertTrue(everything(self.embedded) == everything(folder))
        self.assertIn("already holds data", folder.run("migrate", self.url, exits=(1,)).stderr)

        self.embedded.run("merge", "person", "crm:1", "crm:2")
        for command in "migrate", "backup":
            self.embedded.run(command, command)
            copy = Ingot(self.folder, ("--data", command))
            self.assertTrue(everything(copy) == everything(self.embedded))

    def test_a_hub_that_serves_is_backed_up_but_not_moved(self) -> None:
        node = self.node()
        node.client.run("apply", "model.yaml")
        for source, status in (self.embedded, 1), (node.client, 2):
            self.assertIn("stop", source.run("migrate", "moved", exits=(status,)).stderr)
        node.client.run("backup", "copy")
        Ingot(self.folder, ("--data", "copy")).run("verify", "person")
