#!/usr/bin/env python3
"""Loads a feed through postgres_hub.sql into a throw-away PostgreSQL, and prints the result."""
import argparse
import contextlib
import dataclasses
import itertools
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

BEST_BATCH = 50_000

# Tuned for a bulk load, with commits still synced. It listens only on a socket in its own folder.
SETTINGS = ("listen_addresses=", "shared_buffers=2GB", "work_mem=256MB", "temp_buffers=256MB",
            "max_wal_size=16GB", "wal_level=minimal", "max_wal_senders=0", "wal_buffers=64MB")

COUNT = "SELECT count(*), sum((SELECT count(*) FROM jsonb_object_keys(phones))) FROM golden"


@dataclasses.dataclass
class Result:
    seconds: float
    per_second: int
    records: int
    phones: int


class Postgres:
    """The newest PostgreSQL that Debian's packages installed, working in `home`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.tools = max(Path("/usr/lib/postgresql").glob("*/bin"),
                         key=lambda tools: float(tools.parent.name))
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self.user:
            shutil.chown(home, self.user)

    def tool(self, name: str, *arguments: str) -> str:
        return subprocess.run([str(self.tools / name), *arguments], user=self.user, cwd=self.home,
                              check=True, stdout=subprocess.PIPE, text=True).stdout

    def psql(self, *arguments: str) -> str:
        return self.tool("psql", "-h", str(self.home), "-d", "postgres", "-qAtX",
                         "-v", "ON_ERROR_STOP=1", *arguments)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self.tool("initdb", "-D", "data", "--locale=C", "-E", "UTF8", "-A", "trust")
        options = " ".join([f"-k {self.home}", *(f"-c {setting}" for setting in SETTINGS)])
        self.tool("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", options, "start")
        try:
            yield
        finally:
            self.tool("pg_ctl", "-D", "data", "-m", "immediate", "stop")


def write_script(path: Path, feed: Path, batch: int) -> int:
    """Writes the schema and a transaction per batch. Returns the number of entities."""
    entities = 0
    with feed.open(encoding="utf-8") as lines, path.open("w", encoding="utf-8") as script:
        script.write(Path(__file__).with_suffix(".sql").read_text(encoding="utf-8"))
        while chunk := list(itertools.islice(lines, batch)):
            entities += len(chunk)
            script.write("BEGIN;\nCOPY batch (e) FROM STDIN;\n")
            script.writelines(chunk)
            script.write("\\.\nCALL incorporate();\nCOMMIT;\n")
    return entities


def measure(feed: Path, batch: int = BEST_BATCH) -> Result:
    with tempfile.TemporaryDirectory() as home:
        postgres = Postgres(Path(home))
        entities = write_script(postgres.home / "load.sql", feed, batch)
        with postgres.running():
            start = time.monotonic()
            postgres.psql("-f", "load.sql")
            seconds = time.monotonic() - start
            records, phones = map(int, postgres.psql("-c", COUNT).split("|"))
    return Result(round(seconds, 2), round(entities / seconds), records, phones)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feed", type=Path)
    parser.add_argument("batch", type=int, nargs="?", default=BEST_BATCH)
    print(json.dumps(dataclasses.asdict(measure(**vars(parser.parse_args())))))
