"""First use: from a file to a loaded domain."""
import re

from selenium.webdriver.common.keys import Keys

from tests.bench.make_people import write_people
from tests.console.console_case import ConsoleTestCase


class FilesTest(ConsoleTestCase):
    model = None

    def test_a_file_becomes_a_domain_with_the_duplicates_that_it_showed(self) -> None:
        write_people(1000, self.folder / "people")
        file = self.folder / "people/records.csv"
        deduped = self.ingot.run("dedupe", file).stdout.splitlines()
        self.open()
        self.see("Welcome to Ingot")
        self.browser.upload(file)
        self.see("Rows 1,000", f"Golden records {len(deduped)}", "Suggested model", "dob Date")
        self.assertEqual(len(self.browser.texts(".duplicates .first")), 20)
        self.assertEqual(self.ingot.json("domains"), [])

        self.fill("Name of the domain", "person")
        self.click("Load 1,000 rows")
        self.see("Loaded 1,000 rows")
        self.assertEqual(self.browser.script("return document.querySelector('progress').value"), 1)
        self.assertEqual(self.browser.focused(), "Open person")
        self.assertIn("person", self.browser.texts(".domains .clip"))
        self.click("Open person")
        found = re.search(r"Golden records (\d+)", self.see("Changes over time"))
        self.assertEqual(found and int(found[1]), len(self.ingot.json("export", "person")))

        self.click("Load a file")
        self.browser.upload(file)
        self.see("What a load would do", "unchanged")

    def test_a_bad_file_and_a_taken_name_are_refused(self) -> None:
        self.refusals = {400}
        file = self.folder / "guests.csv"
        file.write_bytes("id,name\n1,Zoë\n1,Ann\n".encode("windows-1252"))
        self.open()
        self.browser.upload(file)
        self.see("guests.csv, line 2", "UTF-8", "with “Encoding”")
        self.browser.set("Encoding", "windows-1252")
        self.assertNotIn("--", self.see("is also on line 2", "with “Column of ids”"))
        self.fill("Columns to ignore", "id")
        self.click("Read again")
        self.click("Load 2 rows")
        self.see("Loaded 2 rows")
        self.assertEqual([record["name"] for record in self.ingot.json("export", "guests")],
                         ["Zoë", "Ann"])

        self.click("New domain")
        self.see("Drop a CSV file")
        self.browser.script("""
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File(["Badge,name\\n007,Bo\\n"], "guests.csv"));
            dispatchEvent(new DragEvent("drop", {dataTransfer}));""")
        self.fill("Column of ids", "Badge")
        self.click("Read again")
        self.click("Load 1 row")
        self.see("a domain named guests already")
        self.assertEqual(self.ingot.json("domains")[0]["version"], 1)
        self.fill("Name of the domain", "staff")
        self.click("Load 1 row")
        self.see("Loaded 1 row")
        self.assertEqual(self.ingot.json("export", "staff")[0]["_links"], ["guests:007"])

    def test_files_from_excel_are_read_as_the_form_says(self) -> None:
        self.refusals = {400}
        file = self.folder / "kunden.csv"
        file.write_bytes("id;Straße;Geburtstag\r\n1;Weg 2;01.02.1980\r\n".encode("windows-1252"))
        self.open()
        self.browser.upload(file)
        self.browser.set("Encoding", "windows-1252")
        self.see("could be 1980-02-01 or 1980-01-02; set “Order of dates”. It stays text")
        self.browser.set("Order of dates", "dmy")
        self.see("geburtstag Date")
        self.click("Load 1 row")
        self.click("Open kunden")
        self.assertEqual(self.ingot.json("get", "kunden", "kunden:1")[0]["geburtstag"],
                         "1980-02-01")

        self.click("Load a file")
        self.browser.upload(file)
        self.browser.set("Encoding", "windows-1252")
        self.see("“Order of dates”")
        other = self.folder / "more.csv"
        other.write_text("Nr;Ort --map\r\n2;Große Allee\r\n", encoding="utf-8-sig")
        self.browser.upload(other)  # It is not read in the encoding of the last.
        self.see("ids with “Column of ids”.")
        self.fill("Column of ids", "Nr" + Keys.ENTER)
        self.see('"Ort --map"', "use “Columns to rename” or “Columns to ignore”")
        self.fill("Columns to rename", "Ort --map=straße" + Keys.ENTER)
        self.click("Load 1 row")
        self.see("Loaded 1 row")
        self.assertEqual(self.ingot.json("get", "kunden", "kunden:2")[0]["straße"], "Große Allee")
