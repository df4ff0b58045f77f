"""Many callers and fast senders meet a refusal or a wait, and the server's memory stays bounded."""
import concurrent.futures
import contextlib
import itertools
import re
import socket
import threading
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tests.harness.program import PATIENCE_SECONDS, wait_until
from tests.system.capped_hub import IS_SANITIZED, KIB, LIMITS, MIB, CappedHubTestCase
from tests.system.grpc_client import GrpcClient, encode, grpc


def outcome(answers: Any) -> str:
    """Of a stream's first answer."""
    try:
        next(answers, None)
        return "OK"
    except grpc.RpcError as error:
        return str(error.code().name)


class PressureTest(CappedHubTestCase):
    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * KIB

    @contextlib.contextmanager
    def growing_under(self, most: int) -> Iterator[None]:
        before = self.peak_bytes()
        yield
        if not IS_SANITIZED:
            self.assertLess(self.peak_bytes() - before, most)

    def held_open(self, first: bytes) -> Iterator[bytes]:
        """The requests of a stream that stays open until the test ends."""
        over = threading.Event()
        self.addCleanup(over.set)
        yield first
        over.wait()

    def check_cap(self, limit: str, start: Callable[[], Any]) -> None:
        """`start` opens a stream that answers once, and stays open."""
        streams = [start() for _ in range(LIMITS[limit])]
        self.assertEqual({outcome(stream) for stream in streams}, {"OK"})
        with self.refused("RESOURCE_EXHAUSTED", LIMITS[limit]):
            next(start())
        self.hub.call("Incorporate", domain="person", source="crm", entities=[{"id": "unary"}])
        streams[0].cancel()
        wait_until(lambda: outcome(start()) == "OK", "a place to come free")

    def test_streams_of_writes_are_capped(self) -> None:
        request = encode("IncorporateStream", batch={"domain": "person"})
        self.check_cap("kOpenWriteStreams",
                       lambda: self.hub.stream("IncorporateStream", self.held_open(request)))

    def test_watches_are_capped(self) -> None:
        request = encode("Watch", domain="person", follow=True)
        self.check_cap("kOpenWatches", lambda: self.hub.stream("Watch", [request]))

    def test_stalled_exports_are_capped_and_hold_little(self) -> None:
        self.load(*({"id": id, "note": f"{id}".ljust(100 * KIB, "a")} for id in range(200)))
        request = encode("ExportRecords", domain="person")
        with self.growing_under(LIMITS["kOpenReadStreams"] * 4 * MIB):  # Of the 20 that each reads.
            self.check_cap("kOpenReadStreams", lambda: self.hub.stream("ExportRecords", [request]))

    def test_streams_to_learn_from_are_capped(self) -> None:
        request = encode("Suggest", rows={"domain": "d"})
        streams = [self.hub.stream("Suggest", self.held_open(request))
                   for _ in range(LIMITS["kOpenLearnStreams"] + 1)]
        wait_until(lambda: any(stream.done() for stream in streams), "one to be refused")
        self.assertEqual([outcome(stream) for stream in streams if stream.done()],
                         ["RESOURCE_EXHAUSTED"])

    @unittest.skipIf(IS_SANITIZED, "it writes too much for an unoptimised build")
    def test_fast_streams_are_held_up_and_lose_nothing(self) -> None:
        def batch(letter: str) -> bytes:
            # The writer takes longer over the small ones than the sender does over the large.
            small = [{"id": str(id), "fields": {"note": {"text": letter}}} for id in range(1990)]
            large = [{"id": "large", "fields": {"note": {"text": "a" * 1000 * KIB}}}] * 2
            return encode("IncorporateStream",
                          batch={"domain": "person", "source": "crm", "entities": small + large})

        senders, batches = 32, [batch("a"), batch("b")] * 4
        with self.growing_under(700 * MIB):
            streams = [self.hub.stream("IncorporateStream", batches, raw=True)
                       for _ in range(senders)]
            with concurrent.futures.ThreadPoolExecutor(senders) as pool:
                self.assertEqual({len(answers) for answers in pool.map(list, streams)}, {8})

    def test_a_sender_that_reads_no_answers_is_not_read_either(self) -> None:
        entities = [{"id": "1", "fields": {"email": {"text": "a" * 200}}}] * 2000
        batch = encode("IncorporateStream",
                       batch={"domain": "person", "source": "crm", "entities": entities})
        sent = itertools.count()
        deaf = self.hub.stream("IncorporateStream", (batch for _ in zip(range(1000), sent)))
        # It has had its chance by the time that another has sent and heard this much.
        with GrpcClient(self.server.address) as other:
            answers = list(other.stream("IncorporateStream", [batch] * 60, raw=True))
        self.assertEqual(len(answers), 60)
        self.assertLess(next(sent), 40)
        self.assertEqual(outcome(deaf), "OK")

    def test_unary_callers_past_the_threads_are_refused_and_the_rest_are_served(self) -> None:
        with self.growing_under(600 * MIB):
            calls = [self.hub.start("Incorporate", encode(
                "Incorporate", domain="person", source="crm",
                entities=[{"id": str(id), "fields": {"note": {"text": "a" * 20 * KIB}}}]))
                for id in range(4 * LIMITS["kServerThreads"])]
            codes = [call.code().name for call in calls]
        self.assertLessEqual(set(codes), {"OK", "RESOURCE_EXHAUSTED"})
        self.assertEqual(int(self.hub.call("GetStats", domain="person")["records"]),
                         codes.count("OK"))

    def test_large_http_bodies_take_turns(self) -> None:
        body = (b'{"id": 1}'.ljust(MIB - 1) + b"\n") * 24

        def post(_: int) -> int:
            return self.http.send("POST", "/v1/domains/person/entities?source=crm", body,
                                  {"Content-Type": "application/json"}).status

        callers = LIMITS["kHttpRequests"]
        with (self.growing_under(callers * len(body) // 2),
              concurrent.futures.ThreadPoolExecutor(callers) as pool):
            self.assertEqual(set(pool.map(post, range(callers))), {200})

    def test_an_endless_http_request_is_cut_off(self) -> None:
        host, port = self.server.http_address.split(":")
        post = b"POST /v1/domains/person/entities HTTP/1.1\r\nHost: localhost\r\n"
        chunked = b"Transfer-Encoding: chunked\r\n\r\n"
        chunk = b"%x\r\n%s\r\n" % (MIB, b"a" * MIB)
        for start, more in (
                (b"GET /", b"a" * MIB), (post + b"X: ", b"a" * MIB), (post, b"X: a\r\n" * 200_000),
                (post + chunked, b"0" * MIB), (post + chunked, chunk),
                (b"PRI / HTTP/1.1\r\n" + chunked, chunk),
                (post + b"Content-Type: multipart/form-data; boundary=b\r\n" + chunked, chunk)):
            with (self.subTest(start), self.assertRaises(ConnectionError),
                  socket.create_connection((host, int(port)), PATIENCE_SECONDS) as client):
                client.sendall(start)
                for _ in range(2 * LIMITS["kHttpBodyBytes"] // MIB):
                    client.sendall(more)

    def test_http_headers_have_a_largest_size(self) -> None:
        def get(size: int) -> int:
            headers = {f"X-{n}": "a" * 4 * KIB for n in range(size // (4 * KIB))}
            return self.http.send("GET", "/v1/domains/person/records", None, headers).status

        self.assertEqual(get(LIMITS["kHttpHeadBytes"] - 4 * KIB), 200)
        self.assertEqual(get(LIMITS["kHttpHeadBytes"]), 400)
