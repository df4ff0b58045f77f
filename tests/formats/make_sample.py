"""Makes the sample of today's format: a folder with something in every table, and what it shows.

    python3 -m tests.formats.make_sample

Run it once for each new format. A released format's sample must never change.
"""
import json
import shutil
import tempfile
from pathlib import Path

from tests.harness.program import Ingot, Json, json_lines
from tests.system.http_client import HttpClient

SAMPLES = Path(__file__).parent

ACCOUNT = "{domain: account, sources: [crm], fields: {name: text}}"
CUSTOMER = """
domain: customer
sources: [crm, erp]
match: {rules: [{exact: [email]}, {exact: [city], similar: [{field: name, jaro_winkler: 0.9}],
                                   then: review}]}
fields:
  name: {type: text, required: true, rank: [erp, crm]}
  email: {type: email, index: true}
  city: text
  born: date
  limit: decimal
  account: {type: reference, to: account, via: crm}
  address: {group: {street: text, postcode: code}}
  nicknames: {items: text}
  phones: {items: {kind: text, number: phone}, key: [kind], survive: union}
"""
CUSTOMERS: list[Json] = [
    {"_source": "erp", "id": "A", "name": "James Hale", "email": "jim@example.com", "limit": "9.50",
     "phones": [{"kind": "work", "number": "+1 202 555 0101"}]},
    {"id": "1", "name": "Jim Hale", "email": "jim@example.com", "account": "acme",
     "born": "1980-02-01", "address": {"street": "1 Main St", "postcode": "20001"},
     "nicknames": ["Jim", "Jimmy"], "phones": [{"kind": "home", "number": "+1 202 555 0100"}]},
    {"id": "1", "nicknames": {"op": "DELETE", "items": ["Jim"]}},
    {"id": "2", "name": "J. Hale"},
    *({"id": str(3 + number), "name": name, "city": city} for number, (name, city) in enumerate(
        [("Ann Lee", "Oslo"), ("Anne Lee", "Oslo"), ("Zoë Wu", "Bern"), ("Zoe Wu", "Bern")])),
    {"id": "7", "name": "Deleted"},
    {"id": "7", "_op": "DELETE"},
    {"id": "8", "name": "Erased"},
    {"id": "9", "name": "Unreadable", "born": "soon"},
    {"id": "10", "name": "Waiting", "account": "later"},
]

# Run in order, on a copy. The writes at the end need the index, the blocks and the queues.
COMMANDS = [
    "export account",
    "export customer",
    "get customer crm:1 --ended",
    "get customer crm:1 --version 2",
    "get customer crm:7",
    "history customer crm:1",
    "explain customer crm:1",
    "changes customer",
    "quarantine list customer",
    "review list customer",
    "channel fetch customer mirror",
    "channel fetch customer to-crm",
    "channel dead-letters customer mirror",
    "token list",
    "put customer erp:B name=Jim email=jim@example.com",
    "put customer crm:8 name=Erased",
    "put account crm:later name=Later",
    "export customer --filter name=Waiting",
    "unmerge customer crm:1",
]


def fill(ingot: Ingot) -> None:
    def apply(model: str) -> None:
        (ingot.folder / "model.yaml").write_text(model)
        ingot.run("apply", "model.yaml")

    apply(ACCOUNT)
    apply(CUSTOMER)
    ingot.run("put", "account", "crm:acme", "name=Acme")
    ingot.run("channel", "create", "customer", "mirror", "--full")
    ingot.run("channel", "create", "customer", "to-crm", "--source", "crm")
    (ingot.folder / "in.jsonl").write_text("".join(json.dumps(each) + "\n" for each in CUSTOMERS))
    ingot.run("load", "customer", "in.jsonl", "--source", "crm", exits=[3])
    ingot.run("erase", "customer", "crm:8", "--yes", "--actor", "sam")
    ingot.run("put", "customer", "crm:1", "name=Outranked")
    ingot.run("merge", "customer", "crm:1", "crm:2", "--actor", "sam", "--reason", "the same")
    ingot.run("edit", "customer", "crm:1", "city=Rome", "--actor", "sam")
    ingot.run("review", "keep-apart", "customer", "1", "--actor", "sam")
    apply(CUSTOMER + "  tier: {type: enum, values: [gold, silver]}\n")
    ingot.run("put", "customer", "crm:3", "tier=gold")
    first = ingot.json("changes", "customer")[0]["sequence"]
    with ingot.serve(http=True) as server:
        http = HttpClient(server.http_address)
        http.call("POST", "/v1/rpc/FeedService/AcknowledgeEvents",
                  {"domain": "customer", "channel": "mirror", "sequence": first,
                   "dead_letters": [{"sequence": first, "reason": "refused"}]})
        http.call("POST", "/v1/domains/customer/entities?source=crm",
                  [{"id": "11", "name": "Answered"}], Idempotency_Key="once")
        server.stop()


def show(ingot: Ingot, command: str) -> list[Json]:
    """What a command prints, without the wording that a release is free to change."""
    return [{key: value for key, value in line.items() if key not in ("message", "notice")}
            for line in json_lines(ingot.run("--json", *command.split(), exits=(0, 3)).stdout)]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        ingot = Ingot(Path(scratch))
        fill(ingot)
        token = ingot.run("token", "create", "sample", "--role", "*:admin").stdout.strip()
        data = ingot.folder / "data"
        sample = SAMPLES / (data / "FORMAT").read_text().split()[-1]
        shutil.rmtree(sample, ignore_errors=True)
        shutil.copytree(data, sample / "data")
        outputs = {command: show(ingot, command) for command in COMMANDS}
    if silent := [command for command, output in outputs.items() if not output]:
        raise SystemExit(f"these showed nothing: {silent}")
    expected = {"token": token, "outputs": outputs}
    (sample / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n",
                                          encoding="utf-8")


if __name__ == "__main__":
    main()
