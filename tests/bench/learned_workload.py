"""Learned matching of dirty people, in one step and in a live hub, against Splink."""
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from tests.bench.bench import Bench
from tests.bench.measuring import Report, WrongResult, megabytes, rate, time_command
from tests.bench.people import DOMAIN, People, quality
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


def race_splink(bench: Bench, people: People, ours: dict[str, tuple[float, float]],
                scratch: Path) -> Report:
    """`ours` has the seconds and the F1 of each job."""
    links = scratch / "links.csv"
    printed, _, memory = run_alone([splink_python(), SPLINK, people.records, links], scratch)
    seconds, scores = float(printed.split()[-1]), people.scores(links)
    for job, target in (("dedupe", 2), ("load", 1.5)):
        ratio, f1 = seconds / ours[job][0], ours[job][1]
        bench.judge(f"Learned {job}, over Splink's rate", f"{ratio:.2f}x, F1 {f1}",
                    f"{target}x, F1 {scores['f1']}", ratio >= target and f1 >= scores["f1"])
    return {"Splink": f"{seconds:.2f} s, {megabytes(memory)}, {quality(scores)}"}


def run(bench: Bench, scratch: Path) -> Report:
    people, ingot = People(bench), Ingot(scratch)
    links, model = scratch / "links.csv", scratch / "model.yaml"

    _, seconds, memory = run_alone([ingot.program, "dedupe", people.records, "--links", links],
                                   scratch)
    scores = people.scores(links)
    ours = {"dedupe": (seconds, scores["f1"])}
    report = {"dedupe": f"{seconds:.2f} s, {megabytes(memory)}, {quality(scores)}"}

    with ingot.serve(http=True) as server:
        client = server.client
        seconds = time_command(client, "suggest", people.records, "--domain", DOMAIN, output=model)
        report["suggest"] = f"{seconds:.2f} s"
        client.run("apply", model)
        seconds = time_command(client, "load", DOMAIN, people.records)
        scores = people.stored_scores(client)
        ours["load"] = (seconds, scores["f1"])
        report["load"] = f"{rate(bench.size, 'entities', seconds)}, {quality(scores)}"
        seconds = time_command(client, "rematch", DOMAIN, "--yes")
        report["rematch"] = f"{seconds:.2f} s, {quality(people.stored_scores(client))}"
        calls = people.time_matching(server)

    if "splink" in bench.peers:
        report |= race_splink(bench, people, ours, scratch)
    return report | calls
