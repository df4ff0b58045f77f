"""Runs the built program, for the tests and benchmarks that treat it as a user does."""
import contextlib
import dataclasses
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("INGOT_BUILD", ROOT / "build")).resolve()

# Only a hang should take this long.
PATIENCE_SECONDS = 120

Json = dict[str, Any]
Word = str | Path


class UnexpectedExit(AssertionError):
    pass


def json_lines(text: str) -> list[Json]:
    """Parses the complete lines: a killed writer may have left part of one."""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.005)


@dataclasses.dataclass
class Background:
    """A command that is still running, or was."""
    process: subprocess.Popen[bytes]
    log: Path

    def messages(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace")

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def wait(self) -> int:
        return self.process.wait(PATIENCE_SECONDS)


@dataclasses.dataclass
class Server(Background):
    address: str
    client: "Ingot"
    http_address: str  # Empty unless it serves HTTP.

    def stop(self) -> int:
        self.process.terminate()
        return self.wait()


@dataclasses.dataclass(frozen=True)
class Ingot:
    """The command line, run in `folder`. By default it holds the hub in `folder`/data itself."""
    folder: Path
    hub: Sequence[Word] = ("--data", "data")
    program: Path = BUILD / "ingot"
    prefix: Sequence[str] = ()

    def through(self, *wrapper: str) -> "Ingot":
        """The same, started by a command that replaces itself with it, such as env or prlimit."""
        return dataclasses.replace(self, prefix=(*self.prefix, *wrapper))

    def command(self, *words: Word) -> list[Word]:
        return [*self.prefix, self.program, *self.hub, *words]

    def run(self, *words: Word, exits: Collection[int] = (0,)) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(self.command(*words), cwd=self.folder, stdin=subprocess.DEVNULL,
                              capture_output=True, encoding="utf-8", errors="replace",
                              timeout=PATIENCE_SECONDS)
        if done.returncode not in exits:
            raise UnexpectedExit(f"ingot {' '.join(map(str, words))} exited {done.returncode}: "
                                 f"{done.stderr.strip()[-500:]}")
        return done

    def json(self, *words: Word) -> list[Json]:
        return json_lines(self.run("--json", *words).stdout)

    @contextlib.contextmanager
    def start(self, *words: Word) -> Iterator[Background]:
        """Runs a command with an unbuffered pipe for input, and kills it at the block's end."""
        with (tempfile.NamedTemporaryFile(suffix=".log") as log,
              subprocess.Popen(self.command(*words), cwd=self.folder, stdin=subprocess.PIPE,
                               stdout=log, stderr=log, bufsize=0) as process):
            try:
                yield Background(process, Path(log.name))
            finally:
                process.kill()

    @contextlib.contextmanager
    def serve(self, listen: str = "127.0.0.1:0", http: bool = False,
              options: Sequence[Word] = ()) -> Iterator[Server]:
        """Serves this hub until the block ends, by default on a free port and over gRPC alone."""
        words = ("serve", "--listen", listen, "--http", "127.0.0.1:0" if http else "off", *options)
        with self.start(*words) as started:
            def announced(protocol: str) -> str:
                found = re.search(rf"Serving {protocol}S? on ([^\s,]+)[\s,]", started.messages())
                return found[1] if found else ""

            last = "HTTP" if http else "gRPC"
            wait_until(lambda: announced(last) or started.has_ended(), "the server to start")
            if not announced(last):
                raise UnexpectedExit(f"ingot serve ended: {started.messages()}")
            client = Ingot(self.folder, ("--server", announced("gRPC")), self.program)
            yield Server(started.process, started.log, announced("gRPC"), client, announced("HTTP"))
