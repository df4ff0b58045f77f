"""Whole files through the program: full loads, rejects, child files, and exports that load back."""
import json
import shlex
import signal
import tempfile
import unittest
from pathlib import Path

from tests.harness.program import Ingot, Json, json_lines, wait_until

MODEL = """
domain: firm
sources:
  crm: {}
  erp: {map: {Firm No: id, Title: name, Town: address.city}, ignore: [Clerk]}
  bank: {approve: [delete]}
fields:
  name: text
  code: code
  staff: integer
  limit: decimal
  active: boolean
  opened: date
  seen: timestamp
  tier: {type: enum, values: [gold, "-"]}
  email: email
  phone: phone
  parent: reference
  2nd größe & 名: text
  address: {group: {street: text, city: text}}
  tags: {items: text}
  scores: {items: decimal}
  sites: {items: {id: code, town: text, since: date}, key: [id]}
"""
QUARANTINED = (3,)


class FilesTestCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.ingot = Ingot(self.folder)
        self.ingot.run("apply", self.write("model.yaml", MODEL))

    def write(self, name: str, text: str, encoding: str = "utf-8") -> str:
        (self.folder / name).write_bytes(text.encode(encoding))
        return name

    def load(self, text: str, *words: str, name: str = "in.csv", source: str = "crm") -> list[str]:
        """The id of each entity, with its cause or else its outcome."""
        done = self.ingot.run("load", "firm", self.write(name, text), "--source", source,
                              "--results", "-", *words, exits=(0, 3))
        return [f"{result['id']} {result['cause'] or result['outcome']}"
                for result in json_lines(done.stdout)]

    def refusal(self, text: str, *words: str, name: str = "in.csv") -> str:
        return self.ingot.run("load", "firm", self.write(name, text), "--source", "crm", *words,
                              exits=(1, 2)).stderr

    def fields(self, ref: str) -> Json:
        (record,) = self.ingot.json("get", "firm", ref)
        return {key: value for key, value in record.items() if key != "id" and key[0] != "_"}

    def links(self) -> list[str]:
        return [link for record in self.ingot.json("export", "firm") for link in record["_links"]]


def names(*ids: object) -> str:
    return "id,name\n" + "".join(f"{each},N{each}\n" for each in ids)


class FullLoadTest(FilesTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.load(names(1, 2, 3, 4, 5))
        self.load(names(9), source="erp")
        self.everyone = self.links()

    def test_it_deletes_only_what_its_source_lacks_and_a_dry_run_predicts_that(self) -> None:
        text = "id,name\n1,\n2,N2\n3,N3\n4,N4\n6,N6\n"
        wanted = ["1 UPDATED", "2 UNCHANGED", "3 UNCHANGED", "4 UNCHANGED", "6 CREATED",
                  "5 DELETED"]
        self.assertEqual(self.load(text, "--full", "--dry-run"), wanted)
        self.assertEqual(self.links(), self.everyone)
        self.assertEqual(self.load(text, "--full"), wanted)
        self.assertEqual(self.links(), ["crm:1", "crm:2", "crm:3", "crm:4", "erp:9", "crm:6"])
        self.assertEqual(self.fields("crm:1"), {})

    def test_too_large_a_share_needs_consent(self) -> None:
        self.assertIn("lacks 2 of the 5 entities of crm", self.refusal(names(1, 2, 3), "--full"))
        self.assertIn("5 of the 5", self.refusal(names(*range(10, 99)), "--full", "--dry-run"))
        self.assertEqual(self.links(), self.everyone)
        self.assertEqual(self.load(names(1, 2, 3), "--full", "--max-delete", "40")[3:],
                         ["5 DELETED", "4 DELETED"])
        self.load(names(), "--full", "--force")
        self.assertEqual(self.links(), ["erp:9"])

    def test_a_quarantined_row_is_not_a_missing_one(self) -> None:
        text = "id,staff\n1,many\n2,3,4\n3,\n4,\n5,\n"
        self.assertEqual(self.load(text, "--full", "--force")[:2],
                         ["1 FIELD_FORMAT_ERROR", "2 PARSE_FAILURE"])
        self.assertEqual(self.links(), self.everyone)

    def test_nothing_is_deleted_unless_every_row_is_known(self) -> None:
        for name, text, says in (
                ("quote.csv", names(1) + '2,"open\n', "quote.csv, line 3"),
                ("stray.csv", names(1) + '2,"N2\n3,N3\n4,N4"\n5,N5\n', "stray.csv, line 3"),
                ("wide.csv", names(1) + '2,"N2\n3",N3\n', "wide.csv, line 3"),
                ("cut.csv", names(1) + "2", "cut.csv, line 3"),
                ("blank.csv", names(1) + ",Nameless\n", "blank.csv, line 3"),
                ("cut.jsonl", '{"id":1}\n{"id":2,"na', "cut.jsonl, line 2"),
                ("cut.xml", "<batch><firm><id>1</id></firm>", "cut short"),
                ("other.xml", '<batch src="erp"><firm><id>9</id></firm></batch>', "not from crm")):
            with self.subTest(name):
                self.assertIn(says, self.refusal(text, "--full", "--force", name=name))
                self.assertEqual(self.links(), self.everyone)

    def test_what_was_written_since_the_files_time_stays(self) -> None:
        self.load("id,_time\n7,2020-01-01T00:00:00Z\n8,2022-01-01T00:00:00Z\n")
        self.assertEqual(self.load(names(), "--full", "--time", "2021-01-01T00:00:00Z"),
                         ["7 DELETED"])

    def test_deletes_wait_for_approval_like_any_other(self) -> None:
        self.load(names(1, 2), source="bank")
        self.assertEqual(self.load(names(1), "--full", "--force", source="bank"),
                         ["1 UNCHANGED", "2 REQUIRES_APPROVAL"])
        self.load("id,parent\n1,5\n")
        self.assertEqual(self.load(names(1, 2, 3, 4), "--full")[4:], ["5 REQUIRES_APPROVAL"])

    def test_many_deletes_take_several_commits_and_are_all_counted(self) -> None:
        self.load(names(*range(2500)))
        file = self.write("in.jsonl", '{"id":1,"_source":"crm"}')
        (summary,) = self.ingot.json("load", "firm", file, "--full", "--force")
        self.assertEqual((summary["entities"], summary["missing"]), (1, 2499))
        self.assertEqual(summary["outcomes"], {"UNCHANGED": 1, "DELETED": 2499})
        self.assertEqual(self.links(), ["crm:1", "erp:9"])

    def test_an_interrupted_load_deletes_nothing(self) -> None:
        results = self.folder / self.write("results.jsonl", "")
        with self.ingot.start("load", "firm", "-", "--full", "--force",
                              "--results", results) as load:
            assert load.process.stdin
            load.process.stdin.write(b'<batch src="crm">\n<firm><id>1</id></firm>\n<firm><id>')
            wait_until(results.read_text, "the first result")
            load.process.send_signal(signal.SIGINT)
            self.assertEqual(load.wait(), 1)
            self.assertIn("1 entity, up to standard input, line 2", load.messages())
        self.assertEqual(self.links(), self.everyone)


class RejectsTest(FilesTestCase):
    def test_rows_keep_their_text_and_load_once_mended(self) -> None:
        for name, encoding, text, wanted in (
                ("a.csv", "cp1252", 'Firms\r\nID;Name;Staff\r\n1;A;1\r\n2; "Bü\nb";x\r\n3;C;x',
                 'ID;Name;Staff\r\n2; "Bü\nb";x\r\n3;C;x\r\n'),
                ("b.jsonl", "utf-8", '{"id":4}\n{"id": 5, "staff": x}\n',
                 '{"id": 5, "staff": x}\n'),
                ("c.json", "utf-8", '[{"id":6,"staff":"x"},{"id":7},{"id":8,\n"staff":"x"}]',
                 '[\n{"id":6,"staff":"x"},\n{"id":8,\n"staff":"x"}\n]\n'),
                ("d.xml", "utf-16", '<batch src="crm"> <f><id>9</id></f>\n'
                 "<f><id>10</id>\n<staff>x</staff></f></batch>",
                 '<batch src="crm">\n<f><id>10</id>\n<staff>x</staff></f>\n</batch>\n')):
            with self.subTest(name):
                words = ("--source", "crm", "--encoding", encoding)
                self.ingot.run("load", "firm", self.write(name, text, encoding), *words,
                               "--rejects", "bad", exits=QUARANTINED)
                self.assertEqual((self.folder / "bad").read_bytes().decode(encoding), wanted)
                self.write("bad", wanted.replace("x", "7"), encoding)
                self.ingot.run("load", "firm", "bad", *words)
        self.assertEqual(len(self.links()), 10)
        self.assertEqual(self.fields("crm:2"), {"name": "Bü\nb", "staff": 7})

    def test_the_printed_command_reads_them_as_the_whole_file_was_read(self) -> None:
        text = 'id,limit,opened,staff\n1,"1,5",12/25/2021,1\n2,1.234,03/04/2021,x\n'
        done = self.ingot.run("load", "firm", self.write("in.csv", text), "--source", "crm",
                              "--rejects", "my bad.csv", exits=QUARANTINED)
        self.write("my bad.csv", (self.folder / "my bad.csv").read_text().replace("x", "7"))
        command = shlex.split(done.stderr.splitlines()[-1])
        Ingot(self.folder, ()).run(*command[1:])
        self.assertEqual(self.fields("crm:2"),
                         {"limit": "1234", "opened": "2021-03-04", "staff": 7})
        other = self.write("other.csv", "id,limit,opened,staff\n3,1.5,,\n")
        self.assertIn("one spelling", self.refusal(text, other, "--rejects", "bad"))

    def test_it_overwrites_no_input_and_mixes_no_headers(self) -> None:
        self.assertIn("overwrite", self.refusal(names(1), "--rejects", "in.csv"))
        other = self.write("other.csv", "id,code\n1,A\n")
        self.assertIn("one at a time", self.refusal(names(1), other, "--rejects", "bad"))
        self.assertEqual(self.links(), [])


class RowsTest(FilesTestCase):
    def test_lines_that_look_like_rows_are_one_cell_only_when_told(self) -> None:
        text = 'id,name\n1,"5 inch\n2,Bob\n3,2 inch"\n4,"1 High St\nLeeds, UK"\n'
        self.assertEqual(self.load(text)[1:], ["4 CREATED"])
        self.assertEqual(self.links(), ["crm:4"])
        self.assertEqual(self.load(text, "--multiline"), ["1 CREATED", "4 UNCHANGED"])

    def test_blank_cells_past_the_end_are_read_unless_the_row_may_have_shifted(self) -> None:
        self.assertEqual(self.load("id,name,code\n1,A,X\n2,B,Y,,\n3,Hale, Sons,\n4,1,234,\n"),
                         ["1 CREATED", "2 CREATED", "3 PARSE_FAILURE", "4 PARSE_FAILURE"])
        self.assertEqual(self.load("id,name,code\n5,A,\n6,Hale,Sons,\n"),
                         ["5 CREATED", "6 PARSE_FAILURE"])

    def test_a_spreadsheets_text_formula_is_its_text(self) -> None:
        self.load('id,code,name\n="01",="007",="a"&"b"\n')
        self.assertEqual(self.fields("crm:01"), {"code": "007", "name": '="a"&"b"'})

    def test_a_file_may_have_no_header(self) -> None:
        self.assertEqual(self.load("1;A\n2;B\n", "--header-line", "0", "--map", "#1=id",
                                   "--map", "#2=name"), ["1 CREATED", "2 CREATED"])
        self.assertIn("no row starts here", self.refusal(names(1), "--header-line", "9"))


class ColumnsTest(FilesTestCase):
    def test_a_source_keeps_its_columns_in_the_model(self) -> None:
        for name, text in (
                ("a.csv", "FIRM NO,Title,Town,Clerk\n1,Pike,York,Jo\n"),
                ("a.json", '{"Firm No":2,"Title":"Pike","Town":"York","Clerk":"Jo"}'),
                ("a.xml", "<batch><f><firm_no>3</firm_no><Title>Pike</Title><Town>York</Town>"
                 "<Clerk>Jo</Clerk></f></batch>")):
            (result,) = self.load(text, name=name, source="erp")
            self.assertEqual(self.fields(f"erp:{result.split()[0]}"),
                             {"name": "Pike", "address": {"city": "York"}})
        self.load("Firm No,Title\n4,X\n", "--map", "Title=code", source="erp")
        self.assertEqual(self.fields("erp:4"), {"code": "X"})

    def test_the_model_checks_and_compares_them(self) -> None:
        wrong = self.write("m.yaml", MODEL.replace("Title: name", "Title: nome"))
        self.assertIn("maps Title to nome", self.ingot.run("apply", wrong, exits=(1,)).stderr)
        changed = self.write("m.yaml", MODEL.replace("[Clerk]", "[Desk]"))
        self.assertIn("ignore from [Clerk] to [Desk]", self.ingot.run("apply", changed).stdout)

    def test_a_child_file_changes_a_collection_by_its_op(self) -> None:
        sites = ("--collection", "sites", "--id", "firm")
        self.load("firm,id,town,since\n1,a,York,25/12/2021\n2,a,Hull,\n1,b,Ely,\n", *sites)
        self.assertEqual(self.fields("crm:1")["sites"], [
            {"id": "a", "town": "York", "since": "2021-12-25"}, {"id": "b", "town": "Ely"}])
        self.assertEqual(self.load("firm,sites.id\n1,c\n1,b\n2,a\n", *sites, "--op", "replace"),
                         ["1 UPDATED", "2 UPDATED"])
        self.load("firm,id,_op\n1,c,\n1,d,upsert\n", *sites, "--op", "delete")
        self.assertEqual(self.fields("crm:1")["sites"], [{"id": "b"}, {"id": "d"}])

    def test_plain_values_come_from_child_files_and_take_their_own_ops(self) -> None:
        self.load("id,tags,_op\n1,a|b,\n1,c,\n1,d,\n1,d,DELETE\n", "--collection", "tags")
        self.load('{"id":1,"tags":[{"_op":"DELETE","_value":"c"},{"_op":"UPSERT","_value":"e"}]}',
                  name="in.json")
        self.assertEqual(self.fields("crm:1"), {"tags": ["a|b", "e"]})

    def test_a_replace_needs_all_rows_of_an_entity_together(self) -> None:
        replace = ("--collection", "tags", "--op", "replace")
        self.assertIn('line 4: --op replace needs each entity whole, but the rows of "1" are apart',
                      self.refusal("id,tags\n1,a\n2,b\n1,c\n", *replace))
        self.assertIn("3 cells", self.refusal("id,tags\n1,a\n1,b,c\n", *replace))
        self.assertEqual(self.links(), [])
        self.load("id,scores\n1,1\n1,x\n2,3\n", "--collection", "scores", "--op", "replace",
                  "--rejects", "bad")
        self.assertEqual((self.folder / "bad").read_text(), "id,scores\n1,1\n1,x\n")


AWKWARD = ["=1+1", "'=1", "''-1", "'tis", "+44", "@x", "-", "a,b;c\td|e", 'say "hi"', '"', "a\r\nb",
           "a\rb\nc", "[1]", '{"a":1}', "<b>&amp;]]>", "x\x00\x01\x1b[2J\x7f\x9by", "_x0041_",
           "\x02_x0041_ _x0042\x03", "a\uffffb", "\ufeffa", "Zoë 名 😀\u202e.", "1.23457E+18", "007",
           "null", "id", "Total", "\\n"]
TYPED: list[Json] = [
    {"staff": -2**63, "limit": "-1234.500", "active": False, "opened": "0001-02-03",
     "seen": "2024-01-31T13:30:00.123456789Z", "tier": "-", "email": "Jo@example.com",
     "phone": "+44 20 7946 0000", "scores": ["-1.5", "1.234"]},
    {"staff": 0, "limit": "1.234", "active": True, "tags": AWKWARD,
     "sites": [{"id": "b", "since": "2021-03-04"}, {"id": "a"}]},
    {"limit": "0.10000000000000000000000001"},
    {},
]


class ExportTest(FilesTestCase):
    def test_each_format_loads_back_to_the_same_values(self) -> None:
        sent = TYPED + [{"name": text, "code": text, "2nd größe & 名": text, "tags": [text],
                         "address": {"city": text}, "sites": [{"id": text, "town": text}]}
                        for text in AWKWARD]
        self.load(json.dumps([{"id": n} | fields for n, fields in enumerate(sent)]), name="in.json")
        for form in ("jsonl", "csv", "xml"):
            with self.subTest(form):
                self.ingot.through("sh", "-c", f'exec "$@" >out.{form}', "sh").run(
                    "export", "firm", "--format", form)
                copy = Ingot(self.folder, ("--data", form))
                copy.run("apply", "model.yaml")
                copy.run("load", "firm", f"out.{form}", "--source", "crm")
                self.assertEqual([{key: value for key, value in record.items()
                                   if key != "id" and key[0] != "_"}
                                  for record in copy.json("export", "firm")], sent)

    def test_references_lead_to_the_copies_of_their_records(self) -> None:
        self.load("id,name,parent\n1,Child,2\n2,Parent,\n")
        for form in ("jsonl", "csv", "xml"):
            text = self.ingot.run("export", "firm", "--format", form).stdout
            copy = Ingot(self.folder, ("--data", form))
            copy.run("apply", "model.yaml")
            copy.run("load", "firm", self.write(f"out.{form}", text), "--source", "crm")
            parent, child = copy.json("export", "firm")
            self.assertEqual(child["parent"], parent["id"])

    def test_fields_are_chosen_and_ordered(self) -> None:
        self.load("id,name,code,address.street,address.city,tags\n1,A&B,X,High St,York,a|b\n")
        (record,) = self.ingot.json("export", "firm", "--fields", "Address.City,name")
        self.assertEqual(list(record.items())[4:], [("address", {"city": "York"}), ("name", "A&B")])
        chosen = ("export", "firm", "--fields", "tags,address.city,name", "--format")
        self.assertEqual(self.ingot.run(*chosen, "csv").stdout,
                         f"id,tags,address.city,name,_links\n{record['id']},a|b,York,A&B,crm:1\n")
        batch = self.ingot.run(*chosen, "xml", "--source", "hub").stdout
        self.assertEqual(batch.splitlines()[1:], [
            '<batch src="hub">',
            f"<firm><id>{record['id']}</id><tags><item>a</item><item>b</item></tags>"
            "<address><city>York</city></address><name>A&amp;B</name></firm>", "</batch>"])
        self.assertIn('did you mean "name"',
                      self.ingot.run("export", "firm", "--fields", "nme", exits=(1,)).stderr)
