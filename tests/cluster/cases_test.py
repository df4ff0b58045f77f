"""Every case holds when each command goes to another node than the one before."""
import concurrent.futures
import itertools
import os
from pathlib import Path

from tests.cases import check
from tests.cluster.nodes import ClusterTestCase
from tests.harness.program import Ingot, Json


class CasesTest(ClusterTestCase):
    def test_the_cases_pass_through_two_nodes(self) -> None:
        nodes = [self.node(), self.node()]
        cases = check.read_cases([])

        def first_failure(number: int, name: str) -> str | None:
            turns = itertools.cycle(nodes if number % 4 < 2 else reversed(nodes))

            def next_node(folder: Path) -> Ingot:
                return Ingot(folder, next(turns).client.hub)

            model: Json = cases[name]["model"] | {"domain": f"case{number}"}
            return check.first_failure(name, cases[name] | {"model": model}, next_node)

        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            failures = [text for text in pool.map(first_failure, itertools.count(), cases) if text]
        self.assertEqual(failures, [])
        self.assertEqual(set(self.owners(nodes[0]).values()), {node.address for node in nodes})
