"""Whatever fails under load, each entity goes in once, and each watch sees each change once."""
import contextlib
import json
import signal
import threading
from collections.abc import Iterator

from tests.cluster.nodes import ClusterTestCase
from tests.harness import postgres
from tests.harness.program import Background, Ingot, Server, json_lines, wait_until
from tests.system.stand_ins import Webhook

LEASE = 2
# Far more than any load here gets through.
MOST_PAIRS = 500_000
# The results of a few batches.
PROGRESS_BYTES = 200_000


class Load:
    """Pairs of entities with one email, fed to `load` until it is told to end."""

    def __init__(self, stack: contextlib.ExitStack, client: Ingot, name: str) -> None:
        self.name = name
        self.pairs = 0
        self.results = client.folder / f"{name}.jsonl"
        self.results.touch()
        self.command = stack.enter_context(
            client.start("load", "person", "-", "--source", "crm", "--results", self.results))
        self.ending = threading.Event()
        stack.callback(self.ending.set)
        threading.Thread(target=self.feed, daemon=True).start()

    def feed(self) -> None:
        assert self.command.process.stdin
        with contextlib.suppress(BrokenPipeError, ValueError), self.command.process.stdin as pipe:
            while self.pairs < MOST_PAIRS and not self.ending.wait(0.002 * (self.pairs % 8 == 0)):
                for half in "ab":
                    entity = {"id": f"{self.name}{self.pairs}{half}",
                              "email": f"{self.name}{self.pairs}@example.com"}
                    pipe.write(json.dumps(entity).encode() + b"\n")
                self.pairs += 1

    def await_progress(self) -> None:
        wanted = self.results.stat().st_size + PROGRESS_BYTES
        wait_until(lambda: self.results.stat().st_size > wanted or self.command.has_ended(),
                   f"more results of {self.name}")


class FailoverTest(ClusterTestCase):
    def two_nodes(self) -> list[Server]:
        nodes = [self.node(lease=LEASE), self.node(lease=LEASE)]
        nodes[0].client.run("apply", "model.yaml")
        return self.owner_first(*nodes)

    @contextlib.contextmanager
    def under_load(self, owner: Server, other: Server) -> Iterator[list[Load]]:
        """One load and one watch begin on the owner, and one of each knows only the other node."""
        clients = {"direct": self.client(owner, other), "relayed": other.client}
        with contextlib.ExitStack() as stack:
            watches = [stack.enter_context(client.start("changes", "person", "--follow"))
                       for client in clients.values()]
            loads = [Load(stack, client, name) for name, client in clients.items()]
            self.await_progress(loads)
            wait_until(lambda: all(watch.log.stat().st_size for watch in watches), "the watches")
            yield loads
            self.await_progress(loads)
            for load in loads:
                load.ending.set()
            self.check_records(other.client, loads)
            self.check_watches(other.client, watches, 2 * sum(load.pairs for load in loads))
            other.client.run("verify")

    def await_progress(self, loads: list[Load]) -> None:
        for load in loads:
            load.await_progress()

    def check_records(self, client: Ingot, loads: list[Load]) -> None:
        acknowledged: dict[str, list[str]] = {}
        for load in loads:
            self.assertEqual(load.command.wait(), 0, load.command.messages())
            results = json_lines(load.results.read_text())
            # An entity that went in twice would be UNCHANGED.
            outcomes = [result["outcome"] for result in results]
            self.assertTrue(outcomes == ["CREATED", "LINKED"] * load.pairs, set(outcomes))
            for result in results:
                acknowledged.setdefault(result["record"], []).append(f"crm:{result['id']}")
        stored = {record["id"]: record["_links"] for record in client.json("export", "person")}
        self.assertEqual(len(stored), sum(load.pairs for load in loads))
        self.assertTrue(stored == acknowledged)

    def check_watches(self, client: Ingot, watches: list[Background], events: int) -> None:
        whole = client.run("changes", "person").stdout
        self.assertEqual(whole.count("\n"), events)
        for watch in watches:
            wait_until(lambda: watch.log.stat().st_size >= len(whole) or watch.has_ended(),
                       "the watch to catch up")
            self.assertTrue(watch.messages() == whole, watch.messages()[-300:])

    def test_the_owner_is_killed(self) -> None:
        owner, other = self.two_nodes()
        hook = Webhook("a secret")
        self.enterContext(hook.serve())
        self.write("sink.json", json.dumps({
            "type": "webhook", "url": hook.url, "secret": hook.secret, "domain": "person",
            "channel": "out", "backoffMs": 50, "batchSize": 1000}))
        with self.client(owner, other).start("sink", "sink.json") as sink:
            with self.under_load(owner, other):
                wait_until(lambda: hook.events or sink.has_ended(), "the sink's first events")
                owner.process.kill()
            wanted = {event["sequence"] for event in other.client.json("changes", "person")}
            wait_until(lambda: sink.has_ended() or hook.events[-1]["sequence"] == max(wanted),
                       "the sink to catch up")
            self.assertTrue({event["sequence"] for event in hook.events} == wanted, sink.messages())
        self.assertEqual(self.owners(other), {"person": other.address})

    def test_the_owner_stops_and_hands_over(self) -> None:
        nodes = [self.node(lease=300), self.node(lease=300)]  # Longer than anything here waits.
        nodes[0].client.run("apply", "model.yaml")
        owner, other = self.owner_first(*nodes)
        with self.under_load(owner, other):
            self.assertEqual(owner.stop(), 0)
        self.assertEqual([line["node"] for line in other.client.json("status")], [other.address])

    def test_the_owner_is_paused_and_wakes_up(self) -> None:
        owner, other = self.two_nodes()
        with self.under_load(owner, other) as loads:
            owner.process.send_signal(signal.SIGSTOP)
            wait_until(lambda: self.owners(other) == {"person": other.address}, "the takeover")
            self.await_progress(loads)
            owner.process.send_signal(signal.SIGCONT)
        self.assertTrue(owner.client.json("export", "person")
                        == other.client.json("export", "person"))

    def test_the_database_crashes_and_restarts(self) -> None:
        with self.under_load(*self.two_nodes()):
            self.database.crash()
            self.database.start()

    def test_calls_fail_through_a_long_outage_and_nodes_recover(self) -> None:
        owner, other = self.two_nodes()
        self.database.crash()
        try:
            other.client.run("export", "person", exits=(1,))
            wait_until(lambda: "lease lost" in owner.messages(), "the owner to notice")
        finally:
            self.database.start()
        self.write("one.jsonl", '{"_source": "crm", "id": "1"}')
        wait_until(lambda: other.client.run("export", "person", exits=(0, 1)).returncode == 0,
                   "the node to recover")
        other.client.run("load", "person", "one.jsonl")
        self.assertEqual(len(owner.client.json("export", "person")), 1)

    def test_a_synchronous_standby_is_promoted(self) -> None:
        primary = self.enterContext(postgres.running())
        standby = self.enterContext(postgres.running(standby_of=primary))
        primary.configure("synchronous_standby_names", "*")
        wait_until(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync",
                   "the standby")
        self.url = postgres.url_of(standby, primary)
        with self.under_load(*self.two_nodes()):
            primary.crash()
            standby.promote()
