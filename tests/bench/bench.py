"""What the workloads of one size share: the settings, a loaded hub, and the verdicts so far."""
import dataclasses
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from tests.bench.feed_hub import FeedHub, load_feed
from tests.harness.program import Ingot


@dataclasses.dataclass
class Verdict:
    work: str
    measured: str
    target: str
    met: bool


@dataclasses.dataclass
class Bench:
    size: int
    seed: int
    seconds: float  # For each measurement of single calls.
    minutes: float  # Of the soak.
    peers: Collection[str]
    folder: Path  # It outlasts each workload's own.
    verdicts: list[Verdict] = dataclasses.field(default_factory=list)
    _feed: FeedHub | None = None

    @property
    def feed(self) -> FeedHub:
        """Loaded on first use. A workload takes a copy of it."""
        self._feed = self._feed or load_feed(self.size, self.seed, self.folder)
        return self._feed

    def copy_of_feed(self, scratch: Path) -> Ingot:
        shutil.copytree(self.feed.data, scratch / "data")
        os.sync()
        return Ingot(scratch)

    def judge(self, work: str, measured: str, target: str, met: bool) -> None:
        self.verdicts.append(Verdict(work, measured, target, met))
