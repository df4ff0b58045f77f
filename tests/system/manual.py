"""Reads the manual: each page's commands, links and anchors."""
import dataclasses
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

from tests.harness.program import ROOT


@dataclasses.dataclass
class Command:
    """A command of an `sh` block, or of a `console` block with the output that follows it."""
    text: str
    shown: str | None = None


def words_of(shell: str) -> list[str]:
    """Splits as a shell does, with each run of operators as a word, and expands nothing."""
    lexer = shlex.shlex(shell.replace("\\\n", ""), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    return list(lexer)


def _is_whole(shell: str) -> bool:
    if here_document := re.search(r"<<'?(\w+)'?\n", shell):
        return shell.endswith(f"\n{here_document[1]}\n")
    try:
        words_of(shell)
    except ValueError:  # A quote is open.
        return False
    return not shell.endswith(("\\\n", "|\n", "&&\n"))


def _commands(block: str, has_prompts: bool) -> list[Command]:
    commands: list[Command] = []
    for line in block.splitlines(keepends=True):
        if commands and not _is_whole(commands[-1].text):
            commands[-1].text += line
        elif not has_prompts:
            commands.append(Command(line))
        elif line.startswith("$ "):
            commands.append(Command(line.removeprefix("$ "), shown=""))
        else:
            commands[-1].shown = f"{commands[-1].shown}{line}"
    return commands


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path.relative_to(ROOT))
        self._blocks = MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
        self._spans = [span for block in self._blocks for span in block.children or []]

    def commands(self) -> list[Command]:
        return [command for block in self._blocks if block.info in ("sh", "console")
                for command in _commands(block.content, has_prompts=block.info == "console")]

    def mentions(self) -> list[str]:
        """The `ingot …` command lines in its prose and tables."""
        return [span.content for span in self._spans
                if span.type == "code_inline" and span.content.startswith("ingot ")]

    def files(self) -> Iterator[tuple[str, str]]:
        """The name and text of each block whose paragraph ends like "this `model.yaml`:"."""
        for paragraph, block in zip(self._blocks, self._blocks[2:]):
            named = re.search(r"this `([\w.]+)`:$", paragraph.content)
            if named and block.type == "fence":
                yield named[1], block.content

    def links(self) -> list[str]:
        return [str(target) for span in self._spans
                if (target := span.attrGet("href") or span.attrGet("src"))]

    def anchors(self) -> set[str]:
        """Those of its headings, as GitHub makes them."""
        return {re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-")
                for opening, title in zip(self._blocks, self._blocks[1:])
                if opening.type == "heading_open"}


def pages() -> list[Page]:
    patterns = ("*.md", "docs/*.md", "examples/*.md")
    return [Page(path) for pattern in patterns for path in sorted(ROOT.glob(pattern))]
