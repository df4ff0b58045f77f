"""Learned matching through the program: dedupe, suggest, train and evaluate."""
import csv
import io
import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.sax.saxutils import escape

from tests.bench import make_people, score
from tests.harness.program import PATIENCE_SECONDS, Ingot, Json, json_lines

PEOPLE = 3000

Rows = list[list[str]]


def csv_text(rows: Rows, delimiter: str = ",", line_end: str = "\n") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(rows)
    return text.getvalue()


class LearningTestCase(unittest.TestCase):
    """`rows` is people.csv: a header, then a source, an id and a person's values in each row."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.ingot = Ingot(self.folder)
        make_people.write_people(PEOPLE, self.folder)
        (self.folder / "records.csv").rename(self.folder / "people.csv")
        self.rows = self.read_csv("people.csv")
        self.truth = score.read_clusters(self.folder / "truth.csv")

    def write(self, name: str, text: str) -> str:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())
        return name

    def read_csv(self, name: str) -> Rows:
        with (self.folder / name).open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file))

    def links(self, *words: str) -> Rows:
        self.ingot.run("dedupe", *words, "--links", "links.csv")
        return self.read_csv("links.csv")[1:]

    def f1(self, links: Rows) -> float:
        return score.score(self.truth, {(source, id_): to for source, id_, to in links})["f1"]

    def apply_suggested(self, *words: str) -> str:
        model = self.ingot.run("suggest", "--domain", "people", *words).stdout
        self.ingot.run("apply", self.write("model.yaml", model))
        return model

    def load(self, *words: str) -> Json:
        outcomes: Json = self.ingot.json("load", "people", *words)[0]["outcomes"]
        return outcomes

    def hub_links(self) -> Rows:
        exported = self.ingot.run("export", "people", "--format", "links").stdout
        return list(csv.reader(io.StringIO(exported)))[1:]


class DedupeTest(LearningTestCase):
    def test_links_every_row_and_leaves_no_hub(self) -> None:
        before = set(self.folder.iterdir())
        links = self.links("people.csv")
        self.assertEqual([link[:2] for link in links], [row[:2] for row in self.rows[1:]])
        self.assertGreater(self.f1(links), 0.95)
        self.assertEqual(set(self.folder.iterdir()) - before, {self.folder / "links.csv"})

    def test_same_input_gives_same_output_from_a_pipe_or_a_server(self) -> None:
        first = self.ingot.run("dedupe", "people.csv").stdout
        piped = subprocess.run(self.ingot.command("dedupe", "-"), input=csv_text(self.rows),
                               cwd=self.folder, capture_output=True, text=True, check=True,
                               timeout=PATIENCE_SECONDS)
        self.assertEqual(piped.stdout, first)
        with self.ingot.serve() as server:
            self.assertEqual(server.client.run("dedupe", "people.csv").stdout, first)

    def test_outputs_agree(self) -> None:
        links = self.links("people.csv", "--out", "golden.jsonl", "--model", "model.yaml")
        records = json_lines((self.folder / "golden.jsonl").read_text())
        self.assertEqual({link: record["id"] for record in records for link in record["_links"]},
                         {f"{source}:{id_}": to for source, id_, to in links})
        self.assertEqual((self.folder / "model.yaml").read_text(),
                         self.ingot.run("suggest", "people.csv").stdout)
        self.ingot.run("dedupe", "people.csv", "--out", "golden.csv")
        header, *rows = self.read_csv("golden.csv")
        self.assertEqual(header, ["id", *self.rows[0][2:], "_links"])
        self.assertEqual(len(rows), len(records))
        self.ingot.run("dedupe", "people.csv", "--out", "golden.xml")
        self.assertEqual((self.folder / "golden.xml").read_text().count("</people>"), len(records))

    def test_an_output_overwrites_no_input_and_no_other_output(self) -> None:
        for words in (["--out", "./people.csv"], ["--links", "a", "--out", "a"], ["--model", "-"]):
            self.ingot.run("dedupe", "people.csv", *words, exits=(2,))
        self.assertEqual(self.read_csv("people.csv"), self.rows)

    def test_rows_without_ids_are_numbered(self) -> None:
        self.write("plain.csv", csv_text([row[2:] for row in self.rows]))
        self.assertEqual([link[:2] for link in self.links("plain.csv")],
                         [["plain", str(n + 1)] for n in range(PEOPLE)])
        twice = self.links("plain.csv", "plain.csv", "--source", "crm")
        self.assertEqual(len({(source, id_) for source, id_, _ in twice}), 2 * PEOPLE)

    def test_each_file_is_a_source(self) -> None:
        header, *rows = [row[1:] for row in self.rows]
        names = [self.write(name, csv_text([header, *rows[n::3]]))
                 for n, name in enumerate(["a/list.csv", "b/list.csv", "(Old) CRM.csv"])]
        links = self.links(*names)
        self.assertEqual({link[0] for link in links}, {"list", "list_2", "Old_CRM"})
        source_of = {id_: source for source, id_ in self.truth}
        self.assertGreater(self.f1([[source_of[id_], id_, to] for _, id_, to in links]), 0.95)

    def test_one_per_record_joins_no_two_rows_of_a_source(self) -> None:
        def is_one_per_record(links: Rows) -> bool:
            return len({(source, to) for source, _, to in links}) == len(links)

        self.assertFalse(is_one_per_record(self.links("people.csv")))
        links = self.links("people.csv", "--one-per-record")
        self.assertTrue(is_one_per_record(links))
        self.assertLess(len({to for *_, to in links}), PEOPLE * 0.9)

    def test_an_unreadable_row_is_reported_and_stands_alone(self) -> None:
        self.write("dirty.csv", csv_text([*self.rows, ["crm", "short"], self.rows[1]]))
        done = self.ingot.run("dedupe", "dirty.csv", "--links", "links.csv")
        self.assertIn(f"dirty.csv, line {PEOPLE + 2}: the row has 2 cells", done.stderr)
        links = self.read_csv("links.csv")[1:]
        self.assertEqual(len(links), PEOPLE + 2)
        self.assertEqual([link[:2] for link in links if link[2] == links[-2][2]],
                         [["crm", "short"]])


class SavedAsPeopleDoTest(LearningTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.rows = [[*row, f"{n % 7}.5" if n else "rate"] for n, row in enumerate(self.rows)]
        self.write("people.csv", csv_text(self.rows))
        self.titles = ["_source", "ID", "First Name", "LAST-NAME", "DOB.", "Street ", "(City)",
                       "Postcode", "Phone #", "Email:", "Rate %"]

    def assert_reads_as_clean(self, name: str, *options: str) -> None:
        self.assertEqual(self.ingot.run("dedupe", name, *options).stdout,
                         self.ingot.run("dedupe", "people.csv").stdout)
        self.apply_suggested(name, *options)
        self.assertEqual(sum(self.load(name).values()), PEOPLE)
        self.assertGreater(self.f1(self.hub_links()), 0.93)

    def test_a_european_spreadsheet(self) -> None:
        rows = [[*row[:4], ".".join(reversed(row[4].split("-"))), *row[5:-1],
                 row[-1].replace(".", ","), ""] for row in self.rows[1:]]
        text = csv_text([["Our people"], [], [*self.titles, ""], *rows], ";", "\r\n")
        self.assert_reads_as_clean(self.write("saved.csv", "\ufeff" + text))

    def test_json(self) -> None:
        entities = [dict(zip(self.titles, row, strict=True)) for row in self.rows[1:]]
        self.assert_reads_as_clean(self.write("saved.json", json.dumps(entities, indent=1)))

    def test_xml(self) -> None:
        def element(row: list[str]) -> str:
            return "".join(f"<{tag}>{escape(cell)}</{tag}>"
                           for tag, cell in zip(self.rows[0], row, strict=True))

        body = "\n".join(f"<person>{element(row)}</person>" for row in self.rows[1:])
        self.assert_reads_as_clean(self.write("saved.xml", f"<batch>{body}</batch>"))

    def test_the_model_keeps_the_options(self) -> None:
        header = ["System", "Key", "Given", *self.rows[0][3:], "Clerk"]
        self.write("saved.csv", csv_text([header, *([*row, "jo"] for row in self.rows[1:])]))
        self.assert_reads_as_clean("saved.csv", "--id", "Key", "--ignore", "Clerk",
                                   "--map", "System=_source", "--map", "Given=first_name")

    def test_a_column_that_reads_two_ways_stays_text(self) -> None:
        self.write("few.csv", "id;name;name;seen;size;\n1;Al;A;03/04/2021;1.234;x\n")
        self.assertIn("--dates dmy", self.ingot.run("suggest", "few.csv").stderr)
        self.apply_suggested("few.csv")
        self.load("few.csv")
        record = self.ingot.json("get", "people", "few:1")[0]
        self.assertEqual([record[name] for name in ("name_2", "seen", "size", "column_6")],
                         ["A", "03/04/2021", "1.234", "x"])


class SuggestedModelTest(LearningTestCase):
    def test_the_hub_comes_close_to_dedupe(self) -> None:
        best = self.f1(self.links("people.csv"))
        model = self.apply_suggested("people.csv")
        self.assertEqual(self.ingot.run("domains", "people").stdout, model)
        self.load("people.csv")
        self.assertGreater(self.f1(self.hub_links()), best - 0.03)
        self.assertIn("splits", self.ingot.json("rematch", "people", "--yes")[0])
        self.assertGreater(self.f1(self.hub_links()), best - 0.01)

    def test_ids_from_content_survive_reordering_and_a_second_file(self) -> None:
        header, *rows = [row[2:] for row in self.rows]
        first, second = rows[:PEOPLE // 2], rows[PEOPLE // 2:]
        self.apply_suggested(self.write("plain.csv", csv_text([header, *first])))
        self.load("plain.csv")
        self.write("turned.csv", csv_text([row[::-1] for row in [header, *first[::-1]]]))
        self.assertEqual(self.load("turned.csv"), {"UNCHANGED": len(first)})
        self.assertNotIn("UPDATED", self.load(self.write("more.csv", csv_text([header, *second]))))
        self.assertEqual(len(self.hub_links()), len({tuple(row) for row in rows}))

    def test_too_little_to_learn_from_is_said(self) -> None:
        done = self.ingot.run("suggest", self.write("few.csv", csv_text(self.rows[:4])))
        self.assertIn("Note: ", done.stderr)
        self.assertIn("ingot load few few.csv", done.stderr)

    def test_match_and_explain_show_each_share(self) -> None:
        self.apply_suggested("people.csv")
        self.load("people.csv")
        whole = next(row for row in self.rows[1:] if all(row))
        words = [f"{name}={value}" for name, value in zip(self.rows[0][2:], whole[2:], strict=True)]
        found = self.ingot.json("match", "people", *words)[0]["candidates"][0]["score"]
        parts = [found[name] for name in ("prior", "same_source", "lookalikes")]
        self.assertAlmostEqual(sum(parts) + sum(share["bits"] for share in found["shares"]),
                               found["total"], delta=0.5)
        self.assertRegex(self.ingot.run("match", "people", *words).stdout,
                         r"\+[\d.]+ +email +exact")

        joined = next(each for each in self.ingot.json("export", "people") if each["_links"][1:])
        self.assertRegex(self.ingot.run("explain", "people", joined["id"]).stdout,
                         r"with a score of [\s\S]*\(prior\)")

    def test_train_gives_a_domain_learned_matching(self) -> None:
        fields = ", ".join(f"{name}: text" for name in self.rows[0][2:])
        model = f"domain: people\nsources: [{', '.join(make_people.SOURCES)}]\nfields: {{{fields}}}"
        self.ingot.run("apply", self.write("model.yaml", model))
        self.load("people.csv")
        self.assertIn("learned:", self.ingot.run("train", "people", "--dry-run").stdout)
        self.assertNotIn("learned:", self.ingot.run("domains", "people").stdout)
        trained = self.ingot.json("train", "people")[0]
        self.assertEqual((trained["version"], trained["entities"]), (2, PEOPLE))
        self.ingot.run("rematch", "people", "--yes")
        figures = self.ingot.json("evaluate", "people", "truth.csv")[0]
        self.assertGreater(figures["f1"], 0.95)
        self.assertEqual(figures["f1"], self.f1(self.hub_links()))


class DoubtfulFilesTest(LearningTestCase):
    def values(self, text: str, *words: str) -> list[Json]:
        done = self.ingot.run("dedupe", self.write("in.csv", text), *words)
        return [{key: value for key, value in record.items() if key != "id" and key[0] != "_"}
                for record in json_lines(done.stdout)]

    def refusal(self, text: str, *words: str) -> str:
        return self.ingot.run("dedupe", self.write("in.csv", text), *words, exits=(1,)).stderr

    def test_a_failure_leaves_the_outputs_as_they_were(self) -> None:
        keep = self.write("keep.csv", "precious")
        self.refusal("id,name\n", "--out", keep)
        self.refusal("id,name\n1,Ann\n", "--links", keep, "--out", "no/such.csv")
        self.assertEqual(self.read_csv(keep), [["precious"]])

    def test_rows_that_differ_cannot_share_an_id(self) -> None:
        text = "id,name\n1,Ann Lee\n1,Bob Ray\n"
        self.assertIn('line 3: the id "1" is also on line 2', self.refusal(text))
        self.assertIn("also on line 2", self.ingot.run("suggest", "in.csv").stderr)
        self.assertEqual(len(self.values(text, "--ignore", "id")), 2)
        other = self.write("other.csv", "name;id\nAnn Lee;1\n")
        self.assertIn("of in.csv", self.refusal("id,name\n1,Cy\n", other, "--source", "s"))
        self.assertEqual(len(self.values("id,name\n1,Ann Lee\n", other, "--source", "s")), 1)
        self.assertEqual(self.values("id,name,_op\n1,Ann,\n1,Bob,UPSERT\n"), [{"name": "Bob"}])

    def test_a_header_is_found_by_its_shape(self) -> None:
        table = "Name,Email,City\nAnn,a@x.com,Leeds\n"
        for title in ("", "Customer list\n", "Customer list,,\nExported by,Ann,\n"):
            self.assertEqual(self.values(title + table),
                             [{"name": "Ann", "email": "a@x.com", "city": "Leeds"}])
        self.assertEqual(self.values("Company\nAcme\nBolt\nCog\nDyn, Inc\n")[0],
                         {"company": "Acme"})

    def test_a_doubtful_header_needs_its_line(self) -> None:
        for text, line, rows in (("Company\nAcme\nDyn, Inc\nEel, Ltd\nFig, Ltd\n", "1", 4),
                                 ("Ann Lee,a@x.com\nBob Ray,b@x.com\n", "0", 2),
                                 ("Ann Lee,Leeds\nBob Ray,York\nCy Fox,Leeds\n", "0", 3),
                                 ("Report,May\nName,Email\nAnn,a@x.com\nBob,b@y.org\n", "2", 2)):
            with self.subTest(text):
                self.assertIn("--header-line", self.refusal(text))
                found = self.values(text, "--header-line", line)
                self.assertEqual([bool(values) for values in found], [True] * rows)

    def test_dotted_text_is_a_number_only_beyond_doubt(self) -> None:
        text = "id;ip;sum\n1;192.168.100.200;1.100.200\n2;172.168.100.201;2,5\n"
        first = self.values(text)[0]
        self.assertEqual((first["ip"], first["sum"]), ("192.168.100.200", "1100200"))
        self.assertEqual(str(self.values(text, "--decimal", "ip=comma")[0]["ip"]), "192168100200")

    def test_suggest_says_what_will_not_load(self) -> None:
        self.rows[1][self.rows[0].index("phone")] = "4.47911E+11"
        nested = '{"id":1,"a":{"b":"x"}}\n{"id":2,"a":"y"}\n{"id":3,"a":{"b":{"c":1}}}\n'
        for name, text, says, lost in (
                ("a.csv", csv_text(self.rows), "quarantine 1 row whose phone", 1),
                ("b.csv", "_source,id,name\nCRM Export,1,Ann\nERP,1,Bob\n", "quarantine its", 1),
                ("c.json", nested, "2 rows could not be read", 2)):
            with self.subTest(name):
                hub = Ingot(self.folder, ("--data", name + ".hub"))
                done = self.ingot.run("suggest", self.write(name, text), "--domain", "d")
                self.assertIn(says, done.stderr)
                hub.run("apply", self.write("model.yaml", done.stdout))
                summary = json.loads(hub.run("load", "d", name, "--json", exits=(3,)).stdout)
                self.assertEqual(summary["outcomes"]["QUARANTINED"], lost)

    def test_a_wrapper_is_pointed_out(self) -> None:
        wrapped = self.write("w.json", '{"data":[{"id":1},{"id":2}],"count":2}')
        self.assertIn('"data" only wraps the rows', self.ingot.run("suggest", wrapped).stderr)


class EvaluateTest(LearningTestCase):
    def test_counts_pairs_and_names_the_worst(self) -> None:
        self.ingot.run("apply", self.write("model.yaml", """
            {domain: people, sources: [s], fields: {key: code},
             match: {rules: [{exact: [key]}]}}"""))
        self.load(self.write("keys.csv", "id,key\n1,a\n2,a\n3,a\n4,b\n9,b\n"))
        self.write("truth.csv", "source,id,cluster\ns,1,x\ns,2,x\ns,3,y\ns,4,y\ns,5,y\n")
        record = self.ingot.json("get", "people", "s:1")[0]["id"]
        self.assertEqual(self.ingot.json("evaluate", "people", "truth.csv"), [{
            "precision": 0.3333, "recall": 0.25, "f1": 0.2857, "true_pairs": 4, "linked_pairs": 3,
            "right_pairs": 1, "entities": 4, "unlabelled": 1, "absent": 1,
            "false_merges": [{"record": record, "pairs": 2, "parts": [["s:1", "s:2"], ["s:3"]]}],
            "misses": [{"cluster": "y", "pairs": 3, "parts": [["s:3"], ["s:4"], ["s:5"]]}]}])
        self.assertIn("s:1 s:2 | s:3", self.ingot.run("evaluate", "people", "truth.csv").stdout)
        self.assertIn("three columns",
                      self.ingot.run("evaluate", "people", "keys.csv", exits=(1,)).stderr)
