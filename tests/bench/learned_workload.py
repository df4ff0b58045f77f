"""Learned matching of dirty people, in one step and in a live hub, against Splink."""
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from tests.bench.measuring import Report, WrongResult, megabytes, rate, time_command
from tests.bench.people import people_of, quality, time_calls
from tests.harness.program import BUILD, Ingot, Word

SPLINK = Path(__file__).with_name("splink_dedupe.py")
SPLINK_PACKAGES = ("python=3.12", "splink=4.0.16", "pandas<3")


def splink_python() -> Path:
    home = BUILD / "bench" / "splink"
    if not home.exists():
        if not shutil.which("micromamba"):
            sys.exit("Splink comes from conda-forge. Install micromamba, and run this again.")
        subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", str(home),
                        "--channel", "conda-forge", *SPLINK_PACKAGES], check=True)
        os.sync()
    return home / "bin" / "python"


def run_alone(command: Sequence[Word], scratch: Path) -> tuple[str, float, int]:
    """What a command printed, the seconds that it took, and its peak resident bytes."""
    output = scratch / "output"
    with output.open("wb") as out:
        start = time.monotonic()
        process = subprocess.Popen(command, cwd=scratch, stdout=out, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise WrongResult(f"{command[0]} failed: {output.read_text()}")
    return output.read_text(), seconds, usage.ru_maxrss * 1024


def run(size: int, scratch: Path) -> Report:
    people = people_of(size)
    records, truth = people / "records.csv", people / "truth.csv"
    links, model = scratch / "links.csv", scratch / "model.yaml"

    printed, _, memory = run_alone([splink_python(), SPLINK, records, links], scratch)
    splink_seconds = float(printed.split()[-1])
    report = {"Splink": f"{splink_seconds:.2f} s, {megabytes(memory)}, {quality(truth, links)}"}

    ingot = Ingot(scratch)
    _, seconds, memory = run_alone([ingot.program, "dedupe", records, "--links", links], scratch)
    report["dedupe"] = f"{seconds:.2f} s, {megabytes(memory)}, {quality(truth, links)}"
    report["Splink's time / dedupe's"] = f"{splink_seconds / seconds:.2f}x"

    with ingot.serve() as server:
        client = server.client

        def stored_quality() -> str:
            time_command(client, "export", "person", "--format", "links", output=links)
            return quality(truth, links)

        time_command(client, "suggest", records, "--domain", "person", output=model)
        client.run("apply", model)
        seconds = time_command(client, "load", "person", records)
        report["load"] = f"{rate(size, 'entities', seconds)}, {stored_quality()}"
        report["Splink's time / load's"] = f"{splink_seconds / seconds:.2f}x"
        seconds = time_command(client, "rematch", "person", "--yes")
        report["rematch"] = f"{seconds:.2f} s, {stored_quality()}"
        return report | time_calls(server, "person", people / "new.csv")
