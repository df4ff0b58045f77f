"""What an operator sees of a server, and how it is set up."""
from tests.harness.program import Ingot
from tests.system.http_client import HttpClient
from tests.system.hub_test_case import HubTestCase


class MonitoringTest(HubTestCase):
    def test_metrics_count_calls_outcomes_queues_and_lag(self) -> None:
        server = self.enterContext(self.ingot.serve(http=True))
        (self.folder / "rows.csv").write_text("id,email\n1,a@x.com\n2,a@x.com\n3,nonsense\n")
        server.client.run("channel", "create", "person", "erp")
        server.client.run("load", "person", "rows.csv", "--source", "crm", exits=[3])
        server.client.run("put", "person", "crm:4", "email=b@x.com")
        server.client.run("put", "person", "crm:5", "email=c@x.com", "--dry-run")
        server.client.run("get", "person", "crm:9", exits=[1])

        text = HttpClient(server.http_address).call("GET", "/metrics").text
        samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#")
        expected = {
            'ingot_outcomes_total{domain="person",outcome="CREATED"}': "2",
            'ingot_outcomes_total{domain="person",outcome="LINKED"}': "1",
            'ingot_outcomes_total{domain="person",outcome="QUARANTINED"}': "1",
            'ingot_calls_total{code="NOT_FOUND",method="GetRecord"}': "1",
            'ingot_call_seconds_count{method="Incorporate"}': "2",
            'ingot_records{domain="person"}': "2",
            'ingot_quarantined{domain="person"}': "1",
            'ingot_channel_lag_events{channel="erp",domain="person"}': "3",
            'ingot_writable{domain="person"}': "1",
        }
        self.assertEqual({name: samples.get(name) for name in expected}, expected)

    def test_a_hub_that_cannot_write_is_alive_but_not_ready(self) -> None:
        cramped = self.ingot.through("env", "--ignore-signal=XFSZ", "prlimit", "--fsize=100000")
        server = self.enterContext(cramped.serve(http=True))
        web = HttpClient(server.http_address)
        web.call("GET", "/readyz")
        server.client.run("put", "person", "crm:1", "tags=" + "x" * 110_000, exits=[1])
        web.call("GET", "/healthz")
        web.call("GET", "/readyz", status=503)
        self.assertIn('ingot_writable{domain="person"} 0', web.call("GET", "/metrics").text)
        self.assertIn('"level":"error","event":"unwritable"', server.messages())

    def test_the_environment_gives_settings_and_the_command_line_wins(self) -> None:
        bare = Ingot(self.folder, ())
        self.assertIn("person", bare.through("env", "INGOT_DATA=data").run("domains").stdout)
        with self.ingot.serve() as server:
            remote = bare.through("env", f"INGOT_SERVER={server.address}")
            self.assertIn("person", remote.run("domains").stdout)
            self.assertIn("no hub in", remote.run("domains", "--data", "none", exits=[1]).stderr)
        self.assertIn("only once", self.ingot.run("domains", "--data", "other", exits=[2]).stderr)
        refused = self.ingot.through("env", "INGOT_LOG_LEVEL=loud").run("serve", exits=[2])
        self.assertIn("INGOT_LOG_LEVEL takes one of", refused.stderr)
