"""The starting point of a cluster's test: a database, and an empty hub in it for each test."""
import itertools
import tempfile
import unittest
from pathlib import Path

from tests.harness import postgres
from tests.harness.program import Ingot, Server, Word, wait_until
from tests.system.hub_test_case import MODEL

SCHEMAS = (f"hub_{number}" for number in itertools.count())


class ClusterTestCase(unittest.TestCase):
    database: postgres.Postgres

    @classmethod
    def setUpClass(cls) -> None:
        cls.database = cls.enterClassContext(postgres.running())

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "model.yaml").write_text(MODEL)
        self.schema = next(SCHEMAS)
        self.database.sql(f"CREATE SCHEMA {self.schema}")
        self.url = postgres.url_of(self.database, schema=self.schema)

    @property
    def embedded(self) -> Ingot:
        return Ingot(self.folder, ("--store", self.url))

    def node(self, *options: Word, lease: int = 30, listen: str = "127.0.0.1:0",
             http: bool = False) -> Server:
        return self.enterContext(
            self.embedded.serve(listen, http, options=("--lease", str(lease), *options)))

    def client(self, *nodes: Server) -> Ingot:
        return Ingot(self.folder, ("--server", ",".join(node.address for node in nodes)))

    def owners(self, asked: Server) -> dict[str, str]:
        """The address of each domain's owner, which is empty while it has none."""
        return {domain: line["node"] for line in asked.client.json("status")
                for domain in line["domains"]}

    def owner_first(self, *nodes: Server, domain: str = "person") -> list[Server]:
        wait_until(lambda: self.owners(nodes[0])[domain], "an owner")
        owner = self.owners(nodes[0])[domain]
        return sorted(nodes, key=lambda node: node.address != owner)

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name
