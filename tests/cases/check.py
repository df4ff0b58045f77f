"""Runs files of cases against the built program: python3 -m tests.cases.check [CASES.yaml...]

A case is a model and steps. A step does one thing, and says what must then hold.

  Does                                Must hold
  load: entities                      outcomes: per entity, the outcome or the quarantine's cause
  file: a name, text: its content     the same; `encoding` is that of the file
  apply: settings to replace
  run: a command, less the domain
  get: REF                            is: fields (null: absent); ended: items; same_as: REF
                                      groups: the links of all active records
                                      changes: the kinds of all change events

Any step may add `args`, `fails: true` if it must be refused, and `says`, for text in its output.
In an entity, `ref: crm:1` stands for `_source: crm, id: "1"`.
"""
import concurrent.futures
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import yaml

from tests.harness.program import Ingot, Json, json_lines


def expect(what: str, got: object, wanted: object) -> None:
    # As JSON, because Python holds that 0 == False.
    if json.dumps(got, sort_keys=True) != json.dumps(wanted, sort_keys=True):
        raise AssertionError(f"{what}: got {got!r}, wanted {wanted!r}")


def entity_line(short: Json) -> str:
    fields = dict(short)
    source, entity_id = fields.pop("ref").split(":", 1)
    return json.dumps({"_source": source, "id": entity_id} | fields) + "\n"


class Case:
    """One hub, and a method for each kind of step."""

    def __init__(self, folder: Path, model: Json, reach: Callable[[Path], Ingot]) -> None:
        self.folder = folder
        self.reach = reach  # Gives the hub, anew for each command.
        self.model = model
        self.domain = model["domain"]

    @property
    def ingot(self) -> Ingot:
        return self.reach(self.folder)

    def take(self, step: Json) -> None:
        kinds = {"apply": self.apply, "load": self.load, "file": self.load, "run": self.run,
                 "get": self.get, "groups": self.groups, "changes": self.changes}
        named = kinds.keys() & step.keys()
        if len(named) != 1:
            raise ValueError(f"a step needs exactly one of {', '.join(kinds)}")
        kinds[named.pop()](step)

    def call(self, step: Json, *words: str, exits: tuple[int, ...] = (0,)) -> str:
        done = self.ingot.run("--json", *words, *step.get("args", []),
                              exits=(1, 2) if step.get("fails") else exits)
        output = done.stdout + done.stderr
        if step.get("says", "").lower() not in output.lower():
            raise AssertionError(f"{words[0]} did not mention {step['says']!r}: {output[-500:]}")
        return done.stdout

    def apply(self, step: Json) -> None:
        text = yaml.safe_dump(self.model | step["apply"], sort_keys=False, allow_unicode=True)
        (self.folder / "model.yaml").write_text(text, encoding="utf-8")
        self.call(step, "apply", "model.yaml")

    def load(self, step: Json) -> None:
        name = step.get("file", "entities.jsonl")
        text = step["text"] if "text" in step else "".join(map(entity_line, step["load"]))
        (self.folder / name).write_bytes(text.encode(step.get("encoding", "utf-8")))
        self.call(step, "load", self.domain, name, "--results", "results.jsonl", exits=(0, 3))
        if step.get("fails"):
            return
        results = json_lines((self.folder / "results.jsonl").read_text(encoding="utf-8"))
        if "outcomes" in step:
            expect("outcomes", [r.get("cause") or r["outcome"] for r in results], step["outcomes"])
        else:
            expect("quarantined", [r["cause"] for r in results if r.get("cause")], [])

    def run(self, step: Json) -> None:
        command, *arguments = step["run"]
        self.call(step, command, self.domain, *arguments)

    def get(self, step: Json) -> None:
        flags = ["--ended"] if "ended" in step else []
        output = self.call(step, "get", self.domain, step["get"], *flags)
        if step.get("fails"):
            return
        [record] = json_lines(output)
        for field, wanted in step.get("is", {}).items():
            expect(field, record.get(field), wanted)
        for field, wanted in step.get("ended", {}).items():
            ended = record.get("_ended", {}).get(field, [])
            expect(f"ended {field}", [entry["item"] for entry in ended], wanted)
        if "same_as" in step:
            [other] = self.ingot.json("get", self.domain, step["same_as"])
            expect("record", record["id"], other["id"])

    def groups(self, step: Json) -> None:
        records = json_lines(self.call(step, "export", self.domain, "--format", "jsonl"))
        expect("groups", sorted(sorted(record["_links"]) for record in records),
               sorted(sorted(group) for group in step["groups"]))

    def changes(self, step: Json) -> None:
        events = json_lines(self.call(step, "changes", self.domain))
        expect("changes", [event["kind"] for event in events], step["changes"])


def first_failure(name: str, definition: Json,
                  reach: Callable[[Path], Ingot] = Ingot) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        case = Case(Path(folder), definition["model"], reach)
        steps = [{"apply": {}}, *definition["steps"], {"run": ["verify"]}]
        for number, step in enumerate(steps):
            try:
                case.take(step)
            except (AssertionError, OSError, ValueError, LookupError,
                    subprocess.TimeoutExpired) as error:
                return f"FAIL {name}, step {number}: {error}"
    return None


def read_cases(files: list[str]) -> dict[str, Json]:
    paths = [Path(file) for file in files] or sorted(Path(__file__).parent.glob("*.yaml"))
    return {f"{path.stem}: {name}": definition for path in paths
            for name, definition in yaml.safe_load(path.read_bytes())["cases"].items()}


def main(files: list[str]) -> int:
    cases = read_cases(files)
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [text for text in pool.map(first_failure, cases, cases.values()) if text]
    print(*failures, f"{len(cases) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
