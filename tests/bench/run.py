"""Runs workloads, prints their figures, and holds them to the targets.

Compare figures only within one run.
"""
import argparse
import functools
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tests.bench import (calls_workload, console_workload, feed_workload, formats_workload,
                         jobs_workload, learned_workload, make_shapes, postgres_workload,
                         rules_workload, shapes_workload, soak_workload, stewards_workload,
                         traffic_workload)
from tests.bench.bench import Bench
from tests.bench.measuring import Report, WrongResult
from tests.harness.program import UnexpectedExit

# A workload has an empty folder of its own. It checks its result, and reports.
Workload = Callable[[Bench, Path], Report]

USUAL: dict[str, Workload] = {
    "feed": feed_workload.run,
    "formats": formats_workload.run,
    "calls": calls_workload.run,
    "stewards": stewards_workload.run,
    "traffic": traffic_workload.run,
    "jobs": jobs_workload.run,
    "rules": rules_workload.run,
    "learned": learned_workload.run,
    **{shape: functools.partial(shapes_workload.run, shape) for shape in make_shapes.SHAPES},
    "domains": shapes_workload.run_domains,
}
ON_REQUEST: dict[str, Workload] = {
    "tenfold": feed_workload.run_tenfold,
    "postgres": postgres_workload.run,
    "console": console_workload.run,
    "soak": lambda bench, scratch: soak_workload.run(bench.minutes, scratch),
}
WORKLOADS = USUAL | ON_REQUEST
PEERS = ("postgres", "splink")
SIZES = (1000, 100_000, 1_000_000)
SMALLEST = 500


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__,
                                     epilog="The hubs are made under $TMPDIR: keep that on a disk.")
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD",
                        help=f"by default all of: {', '.join(USUAL)}. "
                             f"Only when named: {', '.join(ON_REQUEST)}")
    parser.add_argument("--size", type=int, action="append", metavar="ENTITIES",
                        help=f"may repeat (default: {', '.join(map(str, SIZES))})")
    parser.add_argument("--seed", type=int, default=1, help="of all inputs (default: %(default)s)")
    parser.add_argument("--seconds", type=float, default=0.5,
                        help="for each measurement of calls (default: %(default)s)")
    parser.add_argument("--minutes", type=float, default=10, help="of soak (default: %(default)s)")
    parser.add_argument("--without", action="append", default=[], choices=PEERS,
                        help="leave out a peer, and the targets that need it; may repeat")
    parser.add_argument("--tenfold", action="store_true",
                        help="also load a feed of ten times the largest size")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - WORKLOADS.keys():
        parser.error(f"there is no workload named {', '.join(unknown)}")
    if min(arguments.size or SIZES) < SMALLEST:
        parser.error(f"--size must be at least {SMALLEST}")
    if not arguments.seconds > 0:
        parser.error("--seconds must be more than 0")
    return arguments


def run_workloads(bench: Bench, names: Sequence[str]) -> bool:
    """Whether all gave right results. One that does not leaves the others to run."""
    right = True
    for name in names:
        extent = (f"{bench.minutes:g} minutes" if name == "soak"
                  else f"{bench.size:,} entities, seed {bench.seed}")
        print(f"\n{name}: {extent}, {os.cpu_count()} cores", flush=True)
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:
            try:
                report = WORKLOADS[name](bench, Path(scratch))
            except (WrongResult, UnexpectedExit) as error:
                print(f"{name}: {error}", file=sys.stderr)
                report, right = {}, False
        for label, figure in report.items():
            print(f"  {label:<28}{figure}")
        print(f"  ({time.monotonic() - start:.0f} s in all)")
    return right


def print_verdicts(bench: Bench) -> None:
    if bench.verdicts:
        print(f"\n{f'Targets at {bench.size:,} entities':<47}{'Measured':<34}Target")
    for each in bench.verdicts:
        print(f"  {each.work:<45}{each.measured:<34}{each.target:<27}"
              f"{'met' if each.met else 'MISSED'}")


def main() -> None:
    arguments = parse_arguments()
    sizes, right = arguments.size or SIZES, True
    for size in sizes:
        names = [*(arguments.workloads or USUAL)]
        if size != max(sizes):
            names = [name for name in names if name != "soak"]  # It has a size of its own.
        elif arguments.tenfold:
            names.append("tenfold")
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(size, arguments.seed, arguments.seconds, arguments.minutes,
                          set(PEERS) - set(arguments.without), Path(folder))
            right &= run_workloads(bench, names)
        print_verdicts(bench)
    sys.exit(0 if right else 1)


if __name__ == "__main__":
    main()
