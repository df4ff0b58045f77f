"""What the workloads on generated people share."""
import json
import subprocess
from pathlib import Path

from tests.bench import make_people, score
from tests.bench.measuring import Report, WrongResult, cached
from tests.harness.program import BUILD, Server


def people_of(size: int) -> Path:
    """A folder with records.csv, truth.csv and new.csv."""
    return cached(f"people-{size}", make_people, lambda path: make_people.write_people(size, path))


def quality(truth: Path, links: Path) -> str:
    figures = score.score(score.read_clusters(truth), score.read_clusters(links))
    return f"F1 {figures['f1']}, precision {figures['precision']}, recall {figures['recall']}"


def time_calls(server: Server, domain: str, new: Path) -> Report:
    """Single gRPC calls with the entities of `new`, each beside a call that asks for nothing."""
    done = subprocess.run([str(BUILD / "ingot_time_calls"), server.address, domain, str(new)],
                          capture_output=True, text=True)
    if done.returncode != 0:
        raise WrongResult(f"a call failed: {done.stderr}")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    empty = {line["clients"]: line for line in lines if line["call"] == "empty"}
    report = {}
    for line in lines:
        base = empty[line["clients"]]
        if line["clients"] == 1:
            report[f"One {line['call']} call"] = (
                f"{line['median_us']:,.0f} µs at the median, "
                f"{line['median_us'] / base['median_us']:.2f}x an empty call")
        else:
            report[f"{line['clients']} clients, {line['call']}"] = (
                f"{line['per_second']:,.0f} calls/s, "
                f"{line['per_second'] / base['per_second']:.0%} of the empty call's rate")
    return report
