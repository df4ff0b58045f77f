"""When an HTTP connection carries a next request, and when it ends."""
import http.client
import re
import socket

from tests.harness.program import PATIENCE_SECONDS
from tests.system import http_test

LIST = b"GET /v1/domains HTTP/1.1\r\nHost: localhost\r\n"
LAST = LIST + b"Connection: close\r\n\r\n"


class ConnectionTest(http_test.HttpTestCase):
    def connect(self) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection(self.server.http_address, timeout=PATIENCE_SECONDS)
        self.addCleanup(connection.close)
        return connection

    def send(self, connection: http.client.HTTPConnection, method: str, path: str,
             body: str | None = None) -> int:
        connection.request(method, path, body, {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            response.read()
            return response.status

    def answers_to(self, sent: bytes) -> list[bytes]:
        """The status of each answer until the server hangs up, which the last must announce."""
        host, port = self.server.http_address.split(":")
        with socket.create_connection((host, int(port)), PATIENCE_SECONDS) as client:
            client.sendall(sent)
            received = client.makefile("rb").read()
        self.assertEqual(received.count(b"Connection: close"), 1, received)
        return re.findall(rb"HTTP/1.1 (\d+) ", received)

    def test_one_connection_carries_writes_reads_and_errors(self) -> None:
        connection = self.connect()
        self.assertEqual(self.send(connection, "PATCH", http_test.JIM, '{"name": "Jim"}'), 201)
        first = connection.sock
        for _ in range(600):  # Together their heads are over the limit for one.
            self.assertEqual(self.send(connection, "GET", http_test.JIM), 200)
        self.assertEqual(self.send(connection, "PATCH", http_test.JIM, "{"), 400)
        self.assertEqual(self.send(connection, "GET", "/nowhere"), 404)
        self.assertIsNotNone(first)
        self.assertIs(connection.sock, first)

    def test_requests_that_are_sent_ahead_are_answered_in_turn(self) -> None:
        missing = b"GET /nowhere HTTP/1.1\r\nHost: localhost\r\n\r\n"
        self.assertEqual(self.answers_to(LIST + b"\r\n" + missing + LAST), [b"200", b"404", b"200"])

    def test_an_unread_body_never_passes_for_a_request(self) -> None:
        length = str(len(LAST)).encode()
        for header in (b"Content-Length: %s\r\n" % length, b"Content-Length : %s\r\n" % length,
                       b"Content-Length: %s\n" % length, b"Content-Length: many\r\n",
                       b"Content-Length: 0\r\nContent-Length: %s\r\n" % length,
                       b"Transfer-Encoding: chunked\r\n"):
            with self.subTest(header):
                self.assertEqual(len(self.answers_to(LIST + header + b"\r\n" + LAST)), 1)
        self.assertEqual(self.answers_to(b"NONSENSE\r\n" + LAST), [b"400"])

    def test_idle_connections_leave_room_for_others_and_for_a_stop(self) -> None:
        connections = [self.connect() for _ in range(40)]
        for connection in connections:
            self.assertEqual(self.send(connection, "GET", "/v1/domains"), 200)
        self.assertIsNotNone(connections[0].sock)
        self.assertIn(None, [connection.sock for connection in connections])
        self.assertEqual(self.server.stop(), 0)
