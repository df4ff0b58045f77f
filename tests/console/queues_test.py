"""Working the review queue and the quarantine."""
from tests.console.console_case import ConsoleTestCase


class ReviewTest(ConsoleTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.put({"id": "crm:1", "name": "Bo Ray", "born": "1975-06-30"},
                 {"id": "crm:2", "name": "Bo Rey", "born": "1975-06-30"},
                 {"id": "crm:3", "name": "Ann Lee", "born": "1990-01-01"},
                 {"id": "crm:4", "name": "Anne Lee", "born": "1990-01-01"})
        self.open("customer/review")
        self.see("Review 1,", "2 questions")

    def test_one_key_decides_and_one_undoes(self) -> None:
        press = self.browser.press
        self.see("name Bo Ray Bo Rey", "alike, needs 80%", "If merged")
        self.assertEqual(self.browser.texts("mark"), ["a", "e"])
        press("m")
        self.see("Review 2,", "1 question ", "Merged Bo Ray and Bo Rey")
        self.assertEqual(self.get("crm:1")["_links"], ["crm:1", "crm:2"])
        self.browser.driver.refresh()
        press("u")
        self.see("Review 1,", "2 questions")
        self.assertEqual(self.get("crm:1")["_links"], ["crm:1"])

        press("k")
        self.see("Review 2,", "Kept apart")
        self.assertIn("parted", self.ingot.run("explain", "customer", "crm:1", "crm:2").stdout)
        press("u")
        self.see("Review 1,")
        self.assertNotIn("parted", self.ingot.run("explain", "customer", "crm:1", "crm:2").stdout)

        press("s")
        self.see("Review 2,")
        press("d")
        self.see("That was the last one")
        self.assertEqual([review["review"] for review in self.waiting("review")], [1])

    def test_the_last_decision_does_not_outlive_an_erasure(self) -> None:
        self.browser.press("m")
        self.see("Merged Bo Ray and Bo Rey")
        self.open("customer/records/crm%3A1")
        for name in ("Erase", "I know that this cannot be undone", "Erase for good", "Review"):
            self.click(name)
        self.assertNotIn("Bo R", self.see("Review 2,"))

    def test_a_pair_that_changed_is_shown_again(self) -> None:
        self.refusals = {409}
        self.put({"id": "crm:2", "email": "bo@example.com"})
        self.browser.press("m")
        self.see("nothing was decided", "Review 1,", "bo@example.com")
        self.assertEqual(self.get("crm:1")["_links"], ["crm:1"])


class QuarantineTest(ConsoleTestCase):
    def test_entries_are_fixed_in_place_or_in_bulk(self) -> None:
        self.put({"id": "crm:1", "name": "Bo", "born": "yesterday", "points": 2**63 - 1},
                 *({"id": f"crm:{n}", "name": "Cy", "tier": "tin"} for n in (2, 3, 4)),
                 {"id": "erp:A", "email": "di@example.com"},
                 {"id": "erp:B", "email": "di@example.com"})
        self.open("customer/quarantine")
        self.see("Field format error 4", "Possible duplicate 1")
        self.fill("born", "today")
        self.click("Resubmit")
        self.see("Not yet")
        self.fill("born", "1975-06-30")
        self.click("Resubmit")
        self.see("Field format error 3")
        fixed = self.get("crm:1")
        self.assertEqual((fixed["born"], fixed["points"]), ("1975-06-30", 2**63 - 1))

        self.click("Select crm:3")
        self.click("Reject 1 selected")
        self.see("1 entry would be closed")
        self.click("Reject")
        self.see("Field format error 2")
        self.open("customer/quarantine?cause=CAUSE_FIELD_FORMAT_ERROR&field=tier")
        self.browser.driver.refresh()
        self.click("Resubmit all 2")
        self.see("0 entries would be closed")
        self.fill("Set tier to", "gold")
        self.see("2 entries would be closed")
        self.click("Resubmit")

        self.see("It matches")
        self.click("Create a record")
        self.see("erp:B would be created")
        self.click("Create a record")
        self.see("Quarantine is empty")
        self.assertEqual([record["_links"] for record in self.ingot.json("export", "customer")],
                         [["erp:A"], ["crm:1"], ["crm:2"], ["crm:4"], ["erp:B"]])

    def test_members_items_and_unreadable_rows_can_be_mended(self) -> None:
        self.put({"id": "crm:1", "address": {"city": "Hull", "town": "Hull"}},
                 {"id": "crm:2", "phones": {"op": "UPSERT", "items": [{"number": "555-01"}]}})
        (self.folder / "torn.jsonl").write_text('{"id": "3", "name": "Cy\n{"id": "4"}\n')
        self.ingot.run("load", "customer", "torn.jsonl", "--source", "crm", exits=(3,))
        self.open("customer/quarantine")
        self.see('"name": "Cy')
        self.fill("id", "3")
        self.fill("name", "Cy")
        self.click("Resubmit")
        self.click("Leave out address.town")
        self.click("Resubmit")
        self.fill("phones.kind", "home")
        self.click("Resubmit")
        self.see("Quarantine is empty")
        self.assertEqual(
            [self.get("crm:1")["address"], self.get("crm:2")["phones"], self.get("crm:3")["name"]],
            [{"city": "Hull"}, [{"kind": "home", "number": "555-01"}], "Cy"])
