"""The overview, and finding records."""
from selenium.webdriver.common.keys import Keys

from tests.console.console_case import ConsoleTestCase

NAMES = ".records tbody a"


class BrowsingTest(ConsoleTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.put(*({"id": f"crm:{n}", "name": f"Person {n:02}", "email": f"{n}@example.com"}
                   for n in range(40)),
                 *({"id": f"erp:{n}", "email": f"{n}@example.com", "tier": "gold"}
                   for n in range(10)),
                 {"id": "crm:bad", "born": "never"})

    def test_the_overview_leads_to_what_it_counts(self) -> None:
        self.ingot.run("channel", "create", "customer", "warehouse")
        self.put({"id": "crm:0", "points": 1})
        self.open()
        self.see("Golden records 40", "Duplicates found 10", "In quarantine 1", "erp 10 · 25%",
                 "tier 25%", "Field format error 1", "warehouse", "40 created")
        self.assertEqual(self.browser.texts(".heat a"), ["25%", "100%"])
        self.click("tier")
        self.see("30 records", "Person 10")

    def test_words_filters_and_pages_are_in_the_address(self) -> None:
        self.open("customer")
        self.browser.press("/")
        self.see("40 records", "Person 24")
        self.click("name")
        self.browser.until(lambda: self.browser.texts("[aria-sort=ascending]"), "the order")
        self.click("name")
        self.see("Person 39")
        self.click("Next")
        self.see("Person 00")
        self.browser.driver.refresh()
        self.see("Person 00")
        self.assertEqual(self.browser.texts(NAMES), [f"Person {n:02}" for n in range(14, -1, -1)])

        self.browser.set("Field", "tier")
        self.fill("Value", "gold" + Keys.ENTER)
        self.see("10 records")
        self.fill("Search", "pers 07" + Keys.ENTER)
        self.see("Best matches first")
        self.browser.driver.refresh()
        self.see("Best matches first")
        self.assertEqual(self.browser.texts(NAMES), ["Person 07"])
        self.fill("Search", "pers 17" + Keys.ENTER)
        self.see("No record matches")

    def test_the_keyboard_keeps_its_place_in_a_list(self) -> None:
        browser = self.browser
        self.open("customer/records?source=crm")
        self.see("40 records")
        browser.script("document.querySelector('.pager a[href]').focus()")
        browser.press(Keys.ENTER)
        self.see("Person 39", "40 records")
        self.click("Person 38")
        self.see("Golden record")
        self.assertEqual(browser.script("return document.querySelector('.back').hash")
                         .split("&")[0], "#/customer/records?source=crm")
        browser.driver.back()
        self.see("Person 39")
        self.assertEqual(browser.focused(), "Person 38")
        browser.script("document.querySelector('thead a').focus()")
        browser.press(Keys.ENTER)
        self.see("Person 00")
        self.assertEqual(browser.focused(), "name")

    def test_a_second_visit_fetches_none_of_the_files(self) -> None:
        fetched = """return performance.getEntriesByType("resource")
            .filter((each) => /[.](js|css)$/.test(each.name) && each.transferSize > 0).length"""
        for is_first in (True, False):
            self.browser.open("about:blank")
            self.open()
            self.see("Golden records")
            self.assertEqual(self.browser.script(fetched) > 0, is_first)

    def test_a_bad_address_says_what_is_wrong(self) -> None:
        self.refusals = {400, 404}
        for address, text in (("customer/records?filter=points%3Eold", "takes a whole number"),
                              ("customer/records/crm%3Anone", "Not found"),
                              ("supplier", "No such domain"), ("customer/x", "No such page")):
            self.open(address)
            self.see(text)
