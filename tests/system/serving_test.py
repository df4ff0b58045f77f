"""A server holds its folder and its port alone, and its traffic stays on this machine."""
import socket

from tests.harness.program import Ingot
from tests.system.hub_test_case import HubTestCase


class ServingTest(HubTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.other_hub = Ingot(self.folder, ("--data", "other"))

    def test_a_second_process_on_the_folder_is_told_to_use_the_server(self) -> None:
        with self.ingot.serve() as server:
            self.assertIn("--server", self.ingot.run("domains", exits=[1]).stderr)
            self.assertIn("person", server.client.run("domains").stdout)
            self.assertEqual(server.stop(), 0, server.messages())
        self.assertIn("person", self.ingot.run("domains").stdout)

    def test_a_second_server_on_the_port_fails(self) -> None:
        with self.ingot.serve() as server:
            refused = self.other_hub.run("serve", "--listen", server.address, exits=[1])
            self.assertIn(server.address, refused.stderr)
            self.assertIn("person", server.client.run("domains").stdout)

    def test_listening_beyond_loopback_is_refused(self) -> None:
        refused = self.other_hub.run("serve", "--listen", "0.0.0.0:0", exits=[1, 2])
        self.assertIn("loopback", refused.stderr)

    def test_a_proxy_does_not_capture_loopback_calls(self) -> None:
        proxy = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        proxy.setblocking(False)
        url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        server = self.enterContext(self.ingot.serve())
        by_name = Ingot(self.folder, ("--server", server.address.replace("127.0.0.1", "localhost")))
        for variable in ("grpc_proxy", "https_proxy", "http_proxy"):
            for client in (server.client, by_name):
                with self.subTest(variable=variable, hub=client.hub):
                    proxied = client.through("env", "--ignore-environment", f"{variable}={url}")
                    self.assertIn("person", proxied.run("domains").stdout)
                    self.assertRaises(BlockingIOError, proxy.accept)
