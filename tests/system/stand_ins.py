"""The far ends of sinks, on loopback. Each refuses what the real one would."""
import contextlib
import dataclasses
import hashlib
import hmac
import http.server
import json
import ssl
import threading
import time
from collections.abc import Iterator
from email.message import Message
from urllib.parse import parse_qsl, urlsplit

from tests.harness.program import Json

Reply = tuple[int, object]

# In a stand-in's `script`, beside statuses.
HANG_UP, STALL, WORK = -1, -2, -3


@dataclasses.dataclass
class Received:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes


class StandIn:
    def __init__(self) -> None:
        self.url = ""
        self.received: list[Received] = []
        self.script: list[int] = []  # What the next requests meet in place of `answer`.
        self.extra_headers: dict[str, str] = {}

    def answer(self, request: Received) -> Reply:
        raise NotImplementedError

    def _handle(self, handler: http.server.BaseHTTPRequestHandler) -> None:
        target = urlsplit(handler.path)
        request = Received(handler.command, target.path, dict(parse_qsl(target.query)),
                           handler.headers,
                           handler.rfile.read(int(handler.headers.get("Content-Length", 0))))
        self.received.append(request)
        step = self.script.pop(0) if self.script else WORK
        if step == STALL:
            handler.rfile.read(1)  # Until the sink gives up.
        if step in (HANG_UP, STALL):
            return
        # As some servers do, a failure echoes the request's secrets.
        echo = f"{request.headers['Authorization']} at {handler.path}"
        status, content = self.answer(request) if step == WORK else (step, echo)
        body = json.dumps(content).encode()
        handler.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **self.extra_headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body)

    @contextlib.contextmanager
    def serve(self, tls: ssl.SSLContext | None = None) -> Iterator[None]:
        handle = self._handle

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                handle(self)

            do_GET = do_DELETE = do_POST

            def log_message(self, format: str, *args: object) -> None:
                pass

        with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            self.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()


class Webhook(StandIn):
    """Takes signed batches, unless one holds the name "poison"."""

    def __init__(self, secret: str) -> None:
        super().__init__()
        self.secret = secret
        self.events: list[Json] = []

    def answer(self, request: Received) -> Reply:
        sent = request.headers["Ingot-Timestamp"]
        digest = hmac.new(self.secret.encode(), f"{sent}.".encode() + request.body, hashlib.sha256)
        if (request.headers["Ingot-Signature"] != f"sha256={digest.hexdigest()}"
                or abs(int(sent) - time.time()) > 300):
            return 401, "bad signature"
        if request.headers["Content-Type"] != "application/json":
            return 415, "not JSON"
        events = json.loads(request.body)["events"]
        if any(event["fields"].get("name") == "poison" for event in events):
            return 422, "no poison, please"
        self.events += events
        return 200, {}


class CrudService(StandIn):
    """The collection /people of Mia-Platform's CRUD Service, whose documents start as DRAFT."""

    def __init__(self) -> None:
        super().__init__()
        self.key = "_eventId"
        self.declared = {"name", "email", "tags"}
        self.required: set[str] = set()
        self.unique: set[str] = set()
        self.documents: list[Json] = []

    def answer(self, request: Received) -> Reply:
        route = (request.method, request.path)
        if route == ("DELETE", "/people/"):
            if request.body or "Content-Type" in request.headers:
                return 400, "a delete has no body"
            found = self._find(request.query)
            self.documents = [each for each in self.documents if each not in found]
            return 200, len(found)
        if route not in (("POST", "/people/"), ("POST", "/people/upsert-one")):
            return 404, "no such route"
        if request.headers["Content-Type"] != "application/json":
            return 415, "not JSON"
        body = json.loads(request.body)
        if request.path == "/people/":
            return self._store(None, body, {}, (409, "duplicate key"))
        if body.keys() - {"$set", "$unset"} or body.get("$unset") == {}:
            return 400, "bad operators"
        return self._store(next(iter(self._find(request.query)), None), body["$set"],
                           body.get("$unset", {}), (500, "E11000 duplicate key error"))

    def _find(self, query: dict[str, str]) -> list[Json]:
        states = query.get("_st", "PUBLIC").split(",")
        [(path, id)] = json.loads(query["_q"]).items()
        return [each for each in self.documents if each["__STATE__"] in states
                and path == f"{self.key}.id" and each[self.key] == {"id": id}]

    def _store(self, old: Json | None, values: Json, unset: Json, duplicate: Reply) -> Reply:
        if undeclared := values.keys() - self.declared - {self.key}:
            return 400, f"undeclared: {sorted(undeclared)}"
        if required := unset.keys() & self.required:
            return 400, f"required: {sorted(required)}"
        if unset.keys() & values.keys() or any(
                name not in self.declared or flag is not True for name, flag in unset.items()):
            return 400, "bad $unset"
        merged = {"__STATE__": "DRAFT", **(old or {}), **values}
        new = {name: value for name, value in merged.items() if name not in unset}
        others = [each for each in self.documents if each is not old]
        if any(each.get(name) == new[name] for name in self.unique & new.keys() for each in others):
            return duplicate
        self.documents = [*others, new]
        return 200, new
