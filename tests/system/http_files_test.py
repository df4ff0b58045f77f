"""The routes that take a file, and those that give the console."""
import re

from tests.bench.make_people import write_people
from tests.harness.program import Json, json_lines
from tests.system.http_client import Answer, HttpClient
from tests.system.hub_test_case import HubTestCase

FILES = "/v1/domains/person/files"


class HttpFilesTest(HubTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.enterContext(self.ingot.serve(http=True))
        self.http = HttpClient(self.server.http_address)

    def upload(self, target: str, text: str, status: int = 200) -> Answer:
        return self.http.call("POST", target, text, status=status,
                              Content_Type="application/octet-stream")

    def load(self, query: str, text: str) -> list[Json]:
        return json_lines(self.upload(f"{FILES}?name=a.csv{query}", text).text)

    def test_a_preview_is_what_the_commands_give(self) -> None:
        write_people(500, self.folder / "people")
        file = self.folder / "people/records.csv"
        preview = self.upload("/v1/previews?name=records.csv", file.read_text()).json
        self.assertEqual(preview["model_yaml"], self.server.client.run("suggest", file).stdout)
        records = json_lines(self.server.client.run("dedupe", file).stdout)
        groups = [record["_links"] for record in records if len(record["_links"]) > 1]
        self.assertEqual((preview["rows"], preview["records"], preview["groups"]),
                         (500, len(records), len(groups)))
        self.assertEqual([sorted(f"{row['source']}:{row['id']}" for row in group)
                          for group in preview["duplicates"]], [groups[n] for n in range(20)])

    def test_a_load_tells_of_each_commit(self) -> None:
        text = "id,email\n" + "".join(f"{n},{n}@example.com\n" for n in range(4500)) + "x,y\n"
        counts = {"CREATED": 4500, "QUARANTINED": 1}
        self.assertEqual(self.load("&dry_run=true", text)[-1]["counts"], counts)
        *progress, last = self.load("", text)
        self.assertEqual(last, {"done": True, "share": 1, "entities": 4501, "counts": counts})
        self.assertGreaterEqual(len(progress), 3)
        self.assertTrue(all(0 < line["share"] <= 1 and not line["done"] for line in progress))

    def test_a_file_that_cannot_be_loaded_is_refused_before_any_write(self) -> None:
        self.assertIn("a.csv", self.upload(f"{FILES}?name=a.csv", "id,age\n1,2\n", 400).message)
        self.assertIn("no source", self.upload(f"{FILES}?source=erp", "id\n1\n", 400).message)
        self.assertEqual(self.server.client.json("export", "person"), [])

    def test_a_file_is_read_as_its_parameters_say(self) -> None:
        text = "Report\nNr;Seen;Sum;Mail\n1;02/03/2021 12:00;1.234;a@example.com\n"
        options = ("name=a.csv&header_line=2&id=Nr&map=Mail%3Demail&dates=mdy&decimal=point"
                   "&timezone=Europe/Berlin&multiline=true")
        preview = self.upload(f"/v1/previews?{options}", text).json
        self.assertIn("seen: timestamp\n  sum: decimal\n  email: email\n", preview["model_yaml"])
        self.assertEqual((preview["has_ids"], preview["notes"]), (True, []))
        for name, value in (("dates", "ymd"), ("header_line", "-1"), ("multiline", "maybe"),
                            ("map", "Mail"), ("timezone", "/usr/share/zoneinfo/UTC"),
                            ("timezone", "../zoneinfo/UTC")):
            self.assertIn(name, self.upload(f"/v1/previews?{name}={value}", text, 400).message)

    def test_a_byte_order_mark_belies_another_encoding(self) -> None:
        text = "\ufeffid,email\n1,a@example.com\n"
        refusal = self.upload(f"{FILES}?name=a.csv&encoding=windows-1252", text, 400)
        self.assertIn("it is UTF-8", refusal.message)
        self.assertEqual(self.load("&encoding=utf-8", text)[-1]["counts"], {"CREATED": 1})

    def test_the_console_comes_under_a_policy(self) -> None:
        page = self.http.call("GET", "/")
        for part in ("default-src 'none'", "frame-ancestors 'none'"):
            self.assertIn(part, page.headers["Content-Security-Policy"])
        self.assertNotIn("unsafe", page.headers["Content-Security-Policy"])
        self.http.call("GET", "/console/0/..%2F/CMakeLists.txt", status=404)

    def test_the_page_is_asked_for_anew_and_its_files_are_kept(self) -> None:
        page = self.http.call("GET", "/")
        self.assertEqual(page.headers.get_all("Cache-Control"), ["no-cache"])
        [styles] = re.findall(r'"stylesheet" href="(.*)"', page.text)
        self.assertEqual(self.http.call("GET", f"/{styles}").headers.get_all("Cache-Control"),
                         ["max-age=31536000, immutable"])
        other_version = self.http.call("GET", "/console/0/styles/all.css", status=404)
        self.assertEqual(other_version.headers["Cache-Control"], "no-cache")
