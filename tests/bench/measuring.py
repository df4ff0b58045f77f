"""What every workload needs: cached inputs, and gauges for time, memory and disk."""
import hashlib
import os
import re
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Collection
from pathlib import Path
from types import ModuleType

from tests.harness.program import BUILD, Ingot, Word

# The lines of a workload's report: what was measured, and the figure with its unit.
Report = dict[str, str]


class WrongResult(Exception):
    """A figure for work that was done wrongly is worth nothing."""


def cached(name: str, generator: ModuleType, make: Callable[[Path], None]) -> Path:
    """A file or folder under build/bench, made on first use and again if its generator changes."""
    version = hashlib.sha256(Path(str(generator.__file__)).read_bytes()).hexdigest()[:8]
    path = BUILD / "bench" / f"{version}-{name}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.new")
        make(draft)
        draft.rename(path)
        os.sync()  # Or writing it back would slow the first run's commits.
    return path


def time_command(ingot: Ingot, *words: Word, output: Path = Path(os.devnull),
                 exits: Collection[int] = (0,), given: str = "") -> float:
    """The seconds from start to exit of a command that succeeds. It reads `given` as its input."""
    with output.open("wb") as out:
        start = time.monotonic()
        done = subprocess.run(ingot.command(*words), cwd=ingot.folder, input=given, stdout=out,
                              stderr=subprocess.PIPE, encoding="utf-8")
        seconds = time.monotonic() - start
    if done.returncode not in exits:
        command = " ".join(map(str, words))[:200]
        raise WrongResult(f"ingot {command} exited {done.returncode}: {done.stderr}")
    return seconds


class PeakMemory:
    """Samples a process's anonymous memory during a block. Mapped files are left out, since the
    kernel takes those pages back whenever it needs them."""

    def __init__(self, pid: int) -> None:
        self.bytes = 0
        self._status = Path(f"/proc/{pid}/status")
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._sample)

    def __enter__(self) -> "PeakMemory":
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._sampler.join()

    def _sample(self) -> None:
        while found := re.search(r"RssAnon:\s*(\d+) kB", self._status.read_text()):
            self.bytes = max(self.bytes, int(found[1]) * 1024)
            if self._done.wait(0.02):
                return


def sync_seconds(folder: Path) -> float:
    """The median time that this folder's disk takes to make a small append durable."""
    times = []
    with (folder / "synced").open("wb", buffering=0) as file:
        for _ in range(100):
            start = time.monotonic()
            file.write(bytes(512))
            os.fdatasync(file)
            times.append(time.monotonic() - start)
    return statistics.median(times)


def disk_use(folder: Path) -> int:
    return sum(path.stat().st_blocks * 512 for path in folder.rglob("*"))


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def rate(count: int, things: str, seconds: float) -> str:
    return f"{count / seconds:,.0f} {things}/s ({seconds:.2f} s)"


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"
