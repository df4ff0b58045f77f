"""The ways in which users call a hub. Each times the same calls, and checks every answer."""
import dataclasses
import itertools
import json
import re
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from typing import Protocol

from tests.bench.measuring import WrongResult, time_command
from tests.harness.program import BUILD, Ingot, Json, Server, Word

STREAMED = ("IncorporateStream", "ExportRecords", "ExportStores", "GetHistory", "Watch")
CHECKED_BYTES = 2**20


@dataclasses.dataclass(frozen=True)
class Call:
    """One request, in each form that it has."""
    wanted: str  # A pattern that the JSON of the answer holds, in any interface.
    words: Sequence[Word] = ()
    rpc: str = ""  # Such as HubService.GetRecord.
    request: Json = dataclasses.field(default_factory=dict)
    route: str = ""  # Such as GET /v1/domains. Without one, HTTP takes a unary RPC by its name.
    body: str = ""  # For the route, and the command's standard input.
    items: int | None = None  # How many things the answer lists: a command prints a line for each.

    def check(self, answer: str, items: int | None) -> None:
        what = self.rpc or " ".join(map(str, self.words))
        if not re.search(self.wanted, answer):
            raise WrongResult(f"{what} did not give {self.wanted}, but: {answer[:300]}")
        if self.items is not None and items != self.items:
            raise WrongResult(f"{what} gave {items} things, not {self.items}")


# Calls that are timed as one, such as a merge and its undoing.
Step = Sequence[Call]


@dataclasses.dataclass
class Timing:
    steps: int
    seconds: float
    median: float
    p99: float

    @property
    def per_second(self) -> float:
        return self.steps / self.seconds


class Interface(Protocol):
    name: str

    def offers(self, call: Call, clients: int) -> bool:
        ...

    def time(self, steps: Iterator[Step], seconds: float, clients: int = 1) -> Timing:
        """Takes one step or more, until the time is up or none is left."""


@dataclasses.dataclass
class CommandLine:
    name: str
    ingot: Ingot

    def offers(self, call: Call, clients: int) -> bool:
        return bool(call.words) and clients == 1

    def time(self, steps: Iterator[Step], seconds: float, clients: int = 1) -> Timing:
        latencies = []
        deadline = time.monotonic() + seconds
        for step in steps:
            latencies.append(sum(map(self._time_call, step)))
            if time.monotonic() > deadline:
                break
        return Timing(len(latencies), sum(latencies), statistics.median(latencies), max(latencies))

    def _time_call(self, call: Call) -> float:
        output = self.ingot.folder / "answer"
        seconds = time_command(self.ingot, "--json", *call.words, output=output, given=call.body)
        with output.open("rb") as answer:
            start = answer.read(CHECKED_BYTES)
            blocks = itertools.chain([start], iter(lambda: answer.read(CHECKED_BYTES), b""))
            call.check(start.decode(errors="replace"), sum(each.count(b"\n") for each in blocks))
        output.unlink()
        return seconds


def time_calls(protocol: str, address: str, lines: list[str], calls_per_step: int, seconds: float,
               clients: int) -> tuple[Timing, list[list[str]]]:
    """time_calls.cc says what goes in and what comes out."""
    done = subprocess.run([str(BUILD / "ingot_time_calls"), protocol, address, str(clients),
                           str(seconds), str(calls_per_step)], input="\n".join(lines),
                          capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise WrongResult(f"a call failed: {done.stderr}")
    timing, *answers = done.stdout.split("\n")[:-1]
    return Timing(**json.loads(timing)), [answer.split("\t", 1) for answer in answers]


@dataclasses.dataclass
class Grpc:
    address: str
    name: str = "gRPC"

    def offers(self, call: Call, clients: int) -> bool:
        return bool(call.rpc)

    def time(self, steps: Iterator[Step], seconds: float, clients: int = 1) -> Timing:
        ready = list(steps)
        calls = [call for step in ready for call in step]
        lines = [f"{call.rpc}\t{json.dumps(call.request)}" for call in calls]
        timing, answers = time_calls("grpc", self.address, lines, len(ready[0]), seconds, clients)
        for call, (items, answer) in zip(calls, answers):
            call.check(answer, int(items))
        return timing


@dataclasses.dataclass
class Http:
    address: str
    name: str = "HTTP"

    def offers(self, call: Call, clients: int) -> bool:
        return bool(call.route or call.rpc and not call.rpc.endswith(STREAMED))

    def time(self, steps: Iterator[Step], seconds: float, clients: int = 1) -> Timing:
        ready = list(steps)
        calls = [call for step in ready for call in step]
        lines = [f"{call.route}\t{call.body}" if call.route else
                 f"POST /v1/rpc/{call.rpc.replace('.', '/')}\t{json.dumps(call.request)}"
                 for call in calls]
        timing, answers = time_calls("http", self.address, lines, len(ready[0]), seconds, clients)
        for call, (_, answer) in zip(calls, answers):
            call.check(answer, None if call.items is None else self._count_items(answer))
        return timing

    @staticmethod
    def _count_items(answer: str) -> int:
        values = json.loads(answer).values()
        return next((len(each) for each in values if isinstance(each, (list, dict))), 0)


def embedded(ingot: Ingot) -> Interface:
    return CommandLine("CLI, embedded", ingot)


def served(server: Server) -> list[Interface]:
    return [CommandLine("CLI, remote", server.client), Grpc(server.address),
            Http(server.http_address)]
