"""A record's page, and a steward's decisions on it."""
from selenium.webdriver.common.keys import Keys

from tests.console.console_case import ConsoleTestCase

HUGE = 2**63 - 1
EXACT = "12345678901234567890.10"


class RecordTest(ConsoleTestCase):
    def setUp(self) -> None:
        super().setUp()
        home, work = {"kind": "home", "number": "555-01"}, {"kind": "work", "number": "555-02"}
        self.put({"id": "erp:A", "name": "J Hale", "email": "jim@example.com", "tier": "gold"},
                 {"id": "crm:1", "name": "Jim Hale", "email": "jim@example.com", "tier": "silver",
                  "points": HUGE, "credit": EXACT, "phones": [home, work]},
                 {"id": "crm:2", "name": "Hale Junior", "parent": "1"})
        self.put({"id": "crm:1", "phones": [home]})
        self.open("customer/records/crm%3A1")
        self.see("Golden record")

    def test_it_shows_where_values_come_from_and_what_they_were(self) -> None:
        self.see("Jim Hale Most recent J Hale Older", "silver Outranked gold Best-ranked source",
                 f"{HUGE} Only source", f"{EXACT} Only source", "Hale Junior Refers to this")
        self.assertRegex(self.browser.texts(".span.ended")[0], "^work, 555-02 .* by crm:1$")
        self.assertIn(f"name J Hale → Jim Hale points {HUGE} credit {EXACT}",
                      self.browser.texts(".history li")[1])
        self.click("v1")
        self.assertNotIn("Edit", self.see("looking at the past", "name J Hale Jim Hale"))
        self.browser.set("As of", "2999-01-01T00:00")
        self.click("View as of")
        self.see("Version 3, of")

    def test_an_edit_is_previewed_and_touches_nothing_else(self) -> None:
        self.fill("Your name, for the history", "Sam")
        self.click("Edit")
        self.fill("points", str(HUGE - 1))
        self.fill("address.city", "Leeds")
        self.fill("phones.kind", "mobile")
        self.fill("Reason", "by phone")
        self.see(f"points {HUGE} {HUGE - 1}", "phones home, 555-01 mobile, 555-01")
        self.assertEqual(self.get("crm:1")["_version"], 3)
        self.click("Save the edit")
        self.see("Edit by Sam", "by phone", "Steward's edit")
        self.put({"id": "crm:1", "name": "James Hale", "points": 5})
        record = self.get("crm:1")
        self.assertEqual([record[name] for name in ("name", "points", "address", "phones")],
                         ["James Hale", HUGE - 1, {"city": "Leeds"},
                          [{"kind": "mobile", "number": "555-01"}]])

        self.browser.driver.refresh()
        self.click("Edit")
        self.click("Release points")
        self.click("Save the edit")
        self.see("Version 6")
        self.assertEqual(self.get("crm:1")["points"], 5)

    def test_a_record_that_was_changed_meanwhile_is_not_overwritten(self) -> None:
        self.refusals = {409}
        self.click("Edit")
        self.fill("name", "Mine")
        self.see("name Jim Hale Mine")
        self.ingot.run("edit", "customer", "crm:1", "name=Theirs")
        self.click("Save the edit")
        self.see("Someone else changed this", "Jim Hale → Theirs")
        self.assertEqual(self.get("crm:1")["name"], "Theirs")
        self.click("Preview on the new version")
        self.see("name Theirs Mine")
        self.click("Save the edit")
        self.see("Version 5")
        self.assertEqual(self.get("crm:1")["name"], "Mine")

    def test_unlink_merge_unmerge_end_and_restore(self) -> None:
        self.refusals = {409}
        self.click("Unlink erp:A")
        self.see("tier gold silver gold")
        self.click("Unlink")
        self.see("Version 4")
        self.assertEqual(self.get("crm:1")["_links"], ["crm:1"])

        self.click("Merge")
        self.fill("The other record", "erp:A" + Keys.ENTER)
        self.click("Choose")
        self.see("tier silver gold gold")
        self.click("Merge")
        self.see("Version 5")
        self.assertEqual(self.get("crm:1")["_links"], ["crm:1", "erp:A"])
        self.click("Unmerge")
        self.see("The other record")
        self.click("Unmerge")
        self.see("Version 6")

        self.click("End")
        self.see("refers to this record")
        self.click("End it even if other records refer to it")
        self.see("State Active Ended")
        self.click("End the record")
        self.click("Restore")
        self.see("State Ended Active")
        self.assertEqual(self.get("crm:1")["_state"], "ENDED")
        self.click("Restore")
        self.see("Version 8")
        self.assertEqual(self.get("crm:1")["_state"], "ACTIVE")

    def test_a_dossier_is_saved_and_the_record_erased(self) -> None:
        self.browser.driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(self.folder)})
        saved = self.folder / f"{self.get('crm:1')['id']}.json"
        self.click("Dossier")
        self.see("holds on Jim Hale", "Entities 2", "Versions 3")
        self.click("Save as JSON")
        self.browser.until(lambda: saved.exists() and str(HUGE) in saved.read_text(), "the file")
        self.click("Close")

        self.ingot.run("put", "customer", "erp:B", "email=jim@example.com", exits=[3])
        self.click("Erase")
        self.see("Jim Hale goes for good", "Entities crm:1 erp:A", "may be another person's: 1.")
        self.click("I know that this cannot be undone")
        self.click("Erase for good")
        self.see("1 record ")
        self.assertEqual([record["_links"] for record in self.ingot.json("export", "customer")],
                         [["crm:2"]])
