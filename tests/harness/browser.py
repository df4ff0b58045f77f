"""Headless Chromium at the console, used as a person would: by what the page says."""
import contextlib
import os
import shutil
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from selenium import webdriver
from selenium.common.exceptions import (ElementClickInterceptedException,
                                        StaleElementReferenceException, TimeoutException)
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

from tests.harness.program import PATIENCE_SECONDS

T = TypeVar("T")

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-dev-shm-usage",
         "--lang=en-US", "--window-size=1360,900", "--force-prefers-reduced-motion"]

# A page hears of a new address a moment after the click, and until then it looks settled.
WATCH_ADDRESS = """
  navigation.addEventListener("navigate", (event) => (window.leaving ||= event.hashChange));
  addEventListener("hashchange", () => (window.leaving = false));
"""

# Gives `scope`: the open dialog or else the page, once nothing in it is still being filled.
SETTLED = """
  if (window.leaving || document.querySelector("[aria-busy]")) return null;
  if (!document.querySelector("h1, .state, .notice")) return null;
  const scope = document.querySelector("dialog[open]") ?? document.body;
"""

FIND = SETTLED + """
  const [selector, name] = arguments;
  const names = (each) => [each.ariaLabel, each.labels?.[0]?.innerText, each.innerText];
  return [...scope.querySelectorAll(selector)].find((each) =>
    each.checkVisibility() && !each.matches(":disabled") &&
    names(each).some((text) => text?.split("\\n")[0].trim() === name)) ?? null;
"""


def installed(program: str) -> str:
    path = shutil.which(program)
    if not path:
        raise FileNotFoundError(f"{program} is not on PATH; `scripts/packages test` installs it")
    return path


class Browser:
    """Each step waits until the page allows it, so none depends on how fast the machine is."""

    def __init__(self, driver: webdriver.Chrome) -> None:
        self.driver = driver

    def script(self, source: str, *arguments: object) -> Any:
        run: Callable[..., Any] = self.driver.execute_script
        return run(source, *arguments)

    def run_in_each_page(self, source: str) -> None:
        self.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})

    def until(self, attempt: Callable[[], T | None], what: str) -> T:
        wait = WebDriverWait(self.driver, PATIENCE_SECONDS / 2, 0.03,
                             (ElementClickInterceptedException, StaleElementReferenceException))
        try:
            result: T = wait.until(lambda _: attempt())
        except TimeoutException:
            shown = self.script("return document.body.innerText")
            raise AssertionError(f"gave up waiting for {what} in:\n{shown}") from None
        return result

    def open(self, url: str) -> None:
        self.driver.get(url)

    def see(self, *texts: str) -> str:
        """Waits for all of `texts`, and gives all that is shown. Any white space is one space."""
        def shown() -> str | None:
            text = " ".join((self.script(SETTLED + "return scope.innerText") or "").split())
            return text if text and all(each in text for each in texts) else None

        return self.until(shown, repr(texts))

    def texts(self, selector: str) -> list[str]:
        found = self.script("return [...document.querySelectorAll(arguments[0])]"
                            ".map((each) => each.innerText)", selector)
        return [" ".join(text.split()) for text in found]

    def _use(self, selector: str, name: str, action: Callable[[WebElement], object]) -> None:
        def attempt() -> WebElement | None:
            element: WebElement | None = self.script(FIND, selector, name)
            if element:
                action(element)
            return element

        self.until(attempt, repr(name))

    def click(self, name: str) -> None:
        self._use("a[href], button, input[type=checkbox]", name, WebElement.click)

    def fill(self, name: str, text: str) -> None:
        """Pastes over what an input holds, which is far cheaper than typing. An Enter at the end
        is pressed."""
        def paste(element: WebElement) -> None:
            self.script("arguments[0].focus(); arguments[0].select()", element)
            self.driver.execute_cdp_cmd("Input.insertText", {"text": text.removesuffix(Keys.ENTER)})
            if text.endswith(Keys.ENTER):
                element.send_keys(Keys.ENTER)

        self._use("input, textarea", name, paste)

    def set(self, name: str, value: str) -> None:
        """Chooses from a list or a date picker."""
        source = """arguments[0].value = arguments[1];
            for (const type of ["input", "change"]) {
              arguments[0].dispatchEvent(new Event(type, {bubbles: true}));
            }"""
        self._use("select, input", name, lambda element: self.script(source, element, value))

    def upload(self, path: os.PathLike[str]) -> None:
        self._use("input", "File", lambda element: element.send_keys(os.fspath(path)))

    def press(self, key: str) -> None:
        self.see()
        actions: Any = ActionChains
        actions(self.driver).send_keys(key).perform()

    def focused(self) -> str:
        """The text of what has the keyboard."""
        self.see()
        return str(self.script("return document.activeElement.innerText"))

    def complaints(self) -> list[str]:
        """What has gone to the browser's console since the last call."""
        log: Callable[[str], list[dict[str, str]]] = self.driver.get_log
        return [line["message"] for line in log("browser")]


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    options = webdriver.ChromeOptions()
    options.binary_location = installed("chromium")
    # Chromium will not start as root with its sandbox.
    options.arguments.extend(FLAGS + ["--no-sandbox"] * (os.geteuid() == 0))
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(service=Service(installed("chromedriver")), options=options) as driver:
        browser = Browser(driver)
        browser.run_in_each_page(WATCH_ADDRESS)
        yield browser
