"""Users' text stays text, and each role is shown only what it may do."""
import csv
import json
from urllib.parse import quote

from selenium.webdriver.common.keys import Keys

from tests.console.console_case import ConsoleTestCase

# It has no `.`, so that it can name a field too.
MARKUP = "<u onclick=x()>\"'`&amp;</u><script>x()</script>${x}#/?%"
ONE, GROUP, ITEMS = (f"{MARKUP}{n}" for n in range(3))


class MarkupTest(ConsoleTestCase):
    model = json.dumps({
        "domain": "customer",
        "sources": ["crm"],
        "fields": {ONE: "text", "constructor": "text", "born": "date", "parent": "reference",
                   "kind": {"type": "enum", "values": [MARKUP]},
                   GROUP: {"group": {MARKUP: "text"}},
                   ITEMS: {"items": {MARKUP: "text"}, "key": [MARKUP]}},
        "match": {"rules": [{"name": MARKUP, "exact": ["born"], "then": "review"}]}})

    def see_as_text(self, *texts: str) -> None:
        self.assertNotIn("native code", self.see(*texts))
        self.assertEqual(self.browser.texts("body :is(u, script)"), [])

    def test_markup_in_every_name_id_and_value(self) -> None:
        values = {ONE: MARKUP, "born": "1990-01-01", "kind": MARKUP, GROUP: {MARKUP: MARKUP},
                  ITEMS: [{MARKUP: MARKUP}]}
        self.put(values | {"id": f"crm:{MARKUP}"},
                 values | {"id": "crm:2", ONE: f"{MARKUP}!", "parent": MARKUP},
                 values | {"id": f"crm:{MARKUP}3", "born": MARKUP},
                 {"id": f"{MARKUP}:{MARKUP}", f"{MARKUP}new": MARKUP})
        self.put({"id": f"crm:{MARKUP}", ITEMS: []})
        self.open("customer")
        self.see_as_text(f"{ONE} 100%")
        self.click("Records")
        self.browser.set("Field", ONE)
        self.fill("Value", MARKUP + Keys.ENTER)
        self.see_as_text("1 record ", f"crm:{MARKUP}")

        self.open(f"customer/records/{quote('crm:' + MARKUP, safe='')}")
        self.see_as_text(f"{ONE} {MARKUP} {MARKUP} Only source", f"by crm:{MARKUP}")
        self.fill("Your name, for the history", "<u>Sam</u>")
        self.click("Edit")
        self.fill(ONE, f"{MARKUP}?")
        self.fill("Reason", MARKUP)
        self.see_as_text(f"{ONE} {MARKUP} {MARKUP}?")
        self.click("Save the edit")
        self.see_as_text("Edit by <u>Sam</u>")
        self.assertEqual(self.browser.texts(".history q"), [MARKUP])
        self.assertEqual(self.get(f"crm:{MARKUP}")[ONE], f"{MARKUP}?")

        self.click("Review")
        self.see_as_text(f"{ONE} {MARKUP}? {MARKUP}!")
        self.browser.press("k")
        self.see_as_text(f"Kept apart {MARKUP}? and")
        self.click("Quarantine")
        self.click("Field format error")
        self.see_as_text(f"crm:{MARKUP}3", "Entry 1")
        self.click("Unknown field")
        self.see_as_text(f"{MARKUP}:{MARKUP}", f"{MARKUP}new")

        file = self.folder / "<u>.csv"
        with file.open("w", newline="") as out:
            csv.writer(out).writerows([["id", MARKUP], [MARKUP, MARKUP], ["2", MARKUP]])
        self.click("New domain")
        self.browser.upload(file)
        self.click("Load 2 rows")
        self.see_as_text("Loading <u>.csv", "Loaded 2 rows")

    def test_the_policy_forbids_markup_and_inline_script(self) -> None:
        self.open()
        self.see("Golden records")
        self.assertEqual(self.browser.script("""
            return [() => document.body.innerHTML = "<u></u>",
                    () => document.createElement("script").text = "x()",
                    () => trustedTypes.createPolicy("default", {})].map((attempt) => {
              try { attempt(); } catch (error) { return error.name; }
            })"""), ["TypeError"] * 3)
        self.assertTrue(self.browser.complaints())


class RolesTest(ConsoleTestCase):
    def sign_in(self, token: str) -> None:
        self.fill("Token", token + Keys.ENTER)

    def test_each_role_is_offered_what_it_may_do(self) -> None:
        self.refusals = {401}
        self.put({"id": "crm:1", "name": "Bo Ray", "born": "1975-06-30", "tax_id": "TX-77"},
                 {"id": "crm:2", "name": "Bo Rey", "born": "1975-06-30"},
                 {"id": "crm:3", "born": "never"})
        admin = self.ingot.run("token", "create", "root", "--role", "*:admin").stdout.strip()
        self.ingot = self.ingot.through("env", f"INGOT_TOKEN={admin}")
        reader, steward = (
            self.ingot.run("token", "create", name, "--role", f"customer:{role}").stdout.strip()
            for name, role in (("rita", "reader"), ("sam", "steward")))

        self.open("customer/records/crm%3A1")
        self.sign_in("wrong")
        self.see("does not know that token")
        self.sign_in(reader)
        self.assertNotIn("TX-77", self.see("rita Reader", "tax_id ••••••"))
        self.assertEqual(self.browser.texts("main button"), ["View as of", "Show earlier versions"])
        self.click("Review")
        self.assertNotRegex(self.see("Review 1,"), "Keep apart|Load a file|New domain")
        self.browser.press("m")
        self.click("Quarantine")
        self.see("Entry 1")
        self.assertEqual(self.browser.texts("main :is(button, input)"), [])
        self.assertEqual(len(self.waiting("review")), 1)

        self.click("Sign out")
        self.sign_in(steward)
        self.click("Review")
        self.assertNotIn("New domain", self.see("TX-77", "Load a file"))
        self.browser.press("m")
        self.see("Nothing to review")
        self.open("customer/records/crm%3A1")
        self.assertNotIn("Erase", self.see("Unmerge", "Dossier"))
        self.assertEqual(self.ingot.json("history", "customer", "crm:1")[-1]["by"], "sam")
        self.assertNotIn(steward, self.browser.script("return JSON.stringify(localStorage)"))

        self.ingot.run("token", "revoke", "sam")
        self.click("Overview")
        self.see("Sign in to Ingot")
        self.sign_in(admin)
        self.see("root Admin", "New domain")
