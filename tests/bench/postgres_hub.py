"""Loads a feed through postgres_hub.sql into a throw-away PostgreSQL, and prints the result."""
import argparse
import dataclasses
import itertools
import json
import time
from pathlib import Path

from tests.harness import postgres

BEST_BATCH = 50_000

# Tuned for a bulk load, with commits still synced.
SETTINGS = ("shared_buffers=2GB", "work_mem=256MB", "temp_buffers=256MB",
            "max_wal_size=16GB", "wal_level=minimal", "max_wal_senders=0", "wal_buffers=64MB")

COUNT = "SELECT count(*), sum((SELECT count(*) FROM jsonb_object_keys(phones))) FROM golden"


@dataclasses.dataclass
class Result:
    seconds: float
    per_second: int
    records: int
    phones: int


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
    with postgres.running(SETTINGS) as database:
        entities = write_script(database.home / "load.sql", feed, batch)
        start = time.monotonic()
        database.psql("-f", "load.sql")
        seconds = time.monotonic() - start
        records, phones = map(int, database.sql(COUNT).split("|"))
    return Result(round(seconds, 2), round(entities / seconds), records, phones)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feed", type=Path)
    parser.add_argument("batch", type=int, nargs="?", default=BEST_BATCH)
    print(json.dumps(dataclasses.asdict(measure(**vars(parser.parse_args())))))
