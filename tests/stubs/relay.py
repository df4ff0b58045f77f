"""A loopback address that leads to a hub, and can lose its answers."""
import contextlib
import select
import socket
import socketserver
import threading
from collections.abc import Iterator

# gRPC sends this header with the first answer of a call, and spells it out once per connection.
FIRST_ANSWER = b"application/grpc"


class Relay(socketserver.ThreadingTCPServer):
    """Keeps its port while `target` moves. Cuts `answers_to_lose` connections as they answer."""
    daemon_threads = True

    def __init__(self, target: str) -> None:
        super().__init__(("127.0.0.1", 0), Passage)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.target: str | None = target
        self.answers_to_lose = 0
        self.turned_away = 0


class Passage(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        if not (target := self.server.target):
            self.server.turned_away += 1
            return
        host, port = target.split(":")
        with contextlib.suppress(OSError), socket.create_connection((host, int(port))) as hub:
            while True:
                for end in select.select([self.request, hub], [], [])[0]:
                    if not (data := end.recv(1 << 16)):
                        return
                    if end is hub and FIRST_ANSWER in data and self.server.answers_to_lose:
                        self.server.answers_to_lose -= 1
                        return
                    (self.request if end is hub else hub).sendall(data)


@contextlib.contextmanager
def relay_to(target: str) -> Iterator[Relay]:
    with Relay(target) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        try:
            yield relay
        finally:
            relay.shutdown()
