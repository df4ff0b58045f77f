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

    def test_a_second_server_on_the_http_port_fails(self) -> None:
        with self.ingot.serve(http=True) as server:
            port = server.http_address.split(":")[1]
            for host in ("127.0.0.1", "localhost"):
                refused = self.other_hub.run("serve", "--listen", "127.0.0.1:0",
                                             "--http", f"{host}:{port}", exits=[1])
                self.assertIn(f"{host}:{port}", refused.stderr)
                self.assertNotIn("Serving", refused.stderr)

    def test_a_stop_finishes_the_http_request_in_flight(self) -> None:
        with self.ingot.serve(http=True) as server:
            host, port = server.http_address.split(":")
            with socket.create_connection((host, int(port))) as client:
                client.sendall(b"PUT /v1/domains/person/entities/crm/1 HTTP/1.1\r\n"
                               b"Host: localhost\r\nContent-Type: application/json\r\n"
                               b"Content-Length: 2\r\nExpect: 100-continue\r\n\r\n")
                self.assertIn(b" 100 ", client.recv(1000))
                server.process.terminate()
                client.sendall(b"{}")
                self.assertIn(b" 201 ", client.recv(1000))
            self.assertEqual(server.wait(), 0, server.messages())

    def test_http_beyond_loopback_is_refused(self) -> None:
        for address, word in (("0.0.0.0:0", "loopback"), ("7745", "HOST:PORT")):
            refused = self.other_hub.run("serve", "--listen", "127.0.0.1:0", "--http", address,
                                         exits=[1])
            self.assertIn(word, refused.stderr)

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
                    proxied = client.through("env", "--unset=no_proxy", "--unset=no_grpc_proxy",
                                             f"{variable}={url}")
                    self.assertIn("person", proxied.run("domains").stdout)
                    self.assertRaises(BlockingIOError, proxy.accept)
