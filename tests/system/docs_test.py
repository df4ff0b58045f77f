"""Holds the manual to the program: its examples run, its commands exist and its links lead."""
import dataclasses
import functools
import itertools
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.harness.commands import WITHOUT_PROXIES
from tests.harness.program import BUILD, PATIENCE_SECONDS, ROOT, Ingot
from tests.system.manual import Command, Page, pages, words_of
from tests.system.stand_ins import Webhook

# The other pages' examples need a checkout, a database, root or an open port.
RUN = ("README.md", "docs/api.md", "docs/changes.md", "docs/cli.md", "docs/erasure.md",
       "docs/files.md", "docs/http.md", "docs/moving.md", "docs/queries.md", "docs/sinks.md",
       "docs/stewardship.md", "docs/tutorial.md")

# What builds or installs, what Debian lacks, and what never ends.
NOT_RUN = re.compile(r"^(scripts/|cmake |ctest |sudo |grpcurl )| --follow\b")

SERVE = re.compile(r"(build/)?ingot serve\s*(&\s*)?(#.*\s*)?")
ADDRESS = re.compile(r"(?<=://)[^/\s'\"]+|[\w.-]+:\d{4,5}\b")

# Record ids, times and durations.
VARYING = re.compile(r"\br[0-9a-z]{13}\b|\d{4}-\d\d-\d\dT[\d:.]+Z|[\d.]+ s\b")


def is_as_shown(output: str, shown: str) -> bool:
    """Compares without spacing and what varies from run to run. `…` stands for any text."""
    output, shown = (" ".join(VARYING.sub("*", text).split()) for text in (output, shown))
    return bool(re.fullmatch(".*".join(map(re.escape, shown.split("…"))), output))


class ExamplesTest(unittest.TestCase):
    def test_each_page_runs_as_written(self) -> None:
        for name in RUN:
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                self.follow(Page(ROOT / name), Path(folder))

    def follow(self, page: Page, folder: Path) -> None:
        """Does as a reader would, but `ingot serve` and the webhook get free ports."""
        shutil.copytree(ROOT / "examples", folder / "examples")
        shutil.copy(folder / "examples/crm.csv", folder / "people.csv")  # The reader's own file.
        (folder / "build").mkdir()
        (folder / "build/ingot").symlink_to(BUILD / "ingot")
        for name, text in page.files():
            (folder / name).write_text(text)

        commands = [each for each in page.commands() if not NOT_RUN.search(each.text)]
        self.assertTrue(commands, "the page has nothing to run")
        before = list(itertools.takewhile(lambda each: not SERVE.fullmatch(each.text), commands))
        self.run_in_one_shell(before, folder, {})
        if before == commands:
            return
        webhook = Webhook("change-me")
        with Ingot(folder, hub=()).serve(http=True) as server, webhook.serve():
            self.run_in_one_shell(commands[len(before) + 1:], folder, {
                "127.0.0.1:7744": server.address,
                "127.0.0.1:7745": server.http_address,
                "127.0.0.1:8080": urlsplit(webhook.url).netloc})

    def run_in_one_shell(self, commands: list[Command], folder: Path,
                         addresses: dict[str, str]) -> None:
        # An HTTP error fails curl, and each command's status follows its output between NULs.
        script = 'set -o pipefail; curl() { command curl --silent --fail-with-body "$@"; }\n'
        for command in commands:
            self.assertNotRegex(command.text, r"\bingot\b[^#]* serve\b", "it takes a fixed port")
            self.assertLessEqual(set(ADDRESS.findall(command.text)), addresses.keys(), command.text)
            script += ADDRESS.sub(lambda found: addresses[found[0]], command.text)
            script += "printf '\\0%d\\0' $?\n"
        environment = {name: value for name, value in WITHOUT_PROXIES.items()
                       if not name.startswith("INGOT_")}
        environment["PATH"] = f"{folder / 'build'}:{environment['PATH']}"
        printed = subprocess.run(["bash", "-c", script], cwd=folder, env=environment,
                                 stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                 stderr=subprocess.STDOUT, encoding="utf-8",
                                 timeout=PATIENCE_SECONDS).stdout.split("\0")
        self.assertEqual(len(printed), 2 * len(commands) + 1, f"the shell ended: {printed[-1]}")
        for command, output, status in zip(commands, printed[::2], printed[1::2]):
            report = f"\n$ {command.text}{output}"
            # An example that is quarantined says so, in a comment or in its output.
            is_quarantined = "quarantined" in f"{command.text}{command.shown}".lower()
            self.assertEqual(int(status), 3 if is_quarantined else 0, report)
            if command.shown is not None:
                self.assertTrue(is_as_shown(output, command.shown), report)


@dataclasses.dataclass
class Help:
    commands: set[str]
    options: dict[str, bool]  # Whether each takes a value.
    takes_words: bool


@functools.cache
def help_of(*command: str) -> Help:
    text = Ingot(ROOT, hub=()).run(*command, "--help").stdout.partition("\nExamples:")[0]
    options = re.findall(r"^  (?:-\w,)?(--[\w-]+)( \S)?", text, re.MULTILINE)
    return Help(set(re.findall(r"^  ([a-z][\w-]*)  ", text, re.MULTILINE)),
                {name: bool(value) for name, value in options}, "\nPositionals:" in text)


def calls_in(shell: str) -> Iterator[list[str]]:
    """The arguments of each call of `ingot`."""
    for _, group in itertools.groupby(words_of(shell), lambda word: set(word) <= set("()<>|&;")):
        words = list(itertools.dropwhile(lambda word: word == "sudo" or "=" in word, group))
        if words and words[0] in ("ingot", "build/ingot"):
            yield words[1:]


def unknown_word(arguments: list[str]) -> str | None:
    """The first command or option that the program lacks."""
    command: list[str] = []
    positionals: list[str] = []
    words = (word.strip("[]…") for word in itertools.takewhile("--".__ne__, arguments))
    for word in words:
        known = help_of(*command)
        if word.startswith("--"):
            option, equals, _ = word.partition("=")
            if option not in known.options:
                return option
            if known.options[option] and not equals:
                next(words, None)
        elif word in known.commands and not positionals:
            command.append(word)
        elif word.islower() and not word.startswith("$"):  # Not a placeholder or a variable.
            positionals.append(word)
            # A command that has commands of its own takes at most a domain.
            if known.commands and len(positionals) > known.takes_words:
                return positionals[0]
    return None


class CommandLinesTest(unittest.TestCase):
    def test_each_names_a_real_command_with_real_options(self) -> None:
        self.assertEqual([], [
            f"{page.name}: {word} in {shell}" for page in pages()
            for shell in [each.text for each in page.commands()] + page.mentions()
            for arguments in calls_in(shell) if (word := unknown_word(arguments))])

    def test_a_wrong_word_is_found(self) -> None:
        for shell, word in {"A=1 ingot --data d lod customer": "lod",
                            "x=$(build/ingot get customer crm:1 --vers 1)": "--vers",
                            "ingot channel make customer x": "make",
                            "true | ingot quarantine drop customer 1": "drop",
                            "ingot channel ack customer x 1 \\\n --full": "--full"}.items():
            self.assertEqual([unknown_word(each) for each in calls_in(shell)], [word])


def leads_somewhere(page: Page, link: str) -> bool:
    parts = urlsplit(link)
    if parts.scheme:
        return True
    target = (page.path.parent / unquote(parts.path)).resolve() if parts.path else page.path
    return target.exists() and (not parts.fragment or parts.fragment in Page(target).anchors())


class LinksTest(unittest.TestCase):
    def test_each_relative_link_leads_to_a_file_and_its_heading(self) -> None:
        self.assertEqual([], [f"{page.name}: {link}" for page in pages() for link in page.links()
                              if not leads_somewhere(page, link)])

    def test_a_broken_link_is_found(self) -> None:
        page = Page(ROOT / "docs/model.md")
        self.assertIn("writes.md#repeats", page.links())
        for link in ("gone.md", "#gone", "writes.md#gone"):
            self.assertFalse(leads_somewhere(page, link), link)
