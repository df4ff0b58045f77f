"""Runs workloads and prints their figures. Compare figures only within one run."""
import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from tests.bench import (changes_workload, console_workload, feed_workload, formats_workload,
                         learned_workload, postgres_workload, reads_workload, rules_workload,
                         soak_workload)
from tests.bench.measuring import Report, WrongResult

# A workload takes a number of entities and an empty folder. It checks its result, and reports.
WORKLOADS: dict[str, Callable[[int, Path], Report]] = {
    "feed": feed_workload.run,
    "postgres": postgres_workload.run,
    "formats": formats_workload.run,
    "reads": reads_workload.run,
    "rules": rules_workload.run,
    "learned": learned_workload.run,
    "changes": changes_workload.run,
    "console": console_workload.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__,
                                     epilog="The hubs are made under $TMPDIR: keep that on a disk.")
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD",
                        help=f"any of: {', '.join(WORKLOADS)} (default: all), and soak")
    parser.add_argument("--minutes", type=float, default=10, help="of soak; default: %(default)s")
    parser.add_argument("--size", type=int, default=1_000_000, metavar="ENTITIES",
                        help="default: %(default)s")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - {*WORKLOADS, "soak"}:
        parser.error(f"there is no workload named {', '.join(unknown)}")
    if arguments.size < 1:
        parser.error("--size must be at least 1")

    for name in arguments.workloads or WORKLOADS:
        extent = (f"{arguments.minutes:g} minutes" if name == "soak"
                  else f"{arguments.size:,} entities")
        print(f"{name}: {extent}, {os.cpu_count()} cores", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                report = (soak_workload.run(arguments.minutes, Path(scratch)) if name == "soak"
                          else WORKLOADS[name](arguments.size, Path(scratch)))
            except WrongResult as error:
                sys.exit(f"{name}: {error}")
        for label, figure in report.items():
            print(f"  {label:<28}{figure}")


if __name__ == "__main__":
    main()
