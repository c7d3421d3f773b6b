"""Writes to a terminal. Text from a file, an API or a model never drives it, and is never markup."""

import io
import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from rich.console import Console, ConsoleOptions, RenderableType
from rich.markdown import Markdown
from rich.segment import Segment

from ...core.phrases import Language, localize

# Control characters would drive the terminal, and direction overrides would reorder what is approved.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: {"\n": "⏎", "\t": " "}.get(match[0], "�"), text)


def printable(text: str) -> str:
    """Replaces unprintable characters, but keeps lines and tabs."""
    return _UNPRINTABLE.sub(lambda match: {"\n": "\n", "\t": "\t", "\r": ""}.get(match[0], "�"), text)


def print_json(document: Any) -> None:
    text = json.dumps(document, ensure_ascii=False)
    text = _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.buffer.flush()


def open_console(*, stderr: bool = False, quiet: bool = False) -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    return Console(stderr=stderr, quiet=quiet, markup=False, highlight=False, emoji=False)


class Prose:
    """Markdown that shows each link's address. It is cleaned once rendered, since entities decode late."""

    def __init__(self, markdown: str) -> None:
        self._markdown = markdown

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType | Segment]:
        rendered = Markdown(printable(self._markdown), hyperlinks=False)
        for segment in console.render(rendered, options):
            yield Segment(printable(segment.text), segment.style)


class Screen:
    """A job's output. With `as_json`, stdout is kept for the document, and the rest goes to stderr."""

    def __init__(self, language: Language, *, as_json: bool) -> None:
        self.language = language
        self.as_json = as_json
        self.is_terminal = (sys.stderr if as_json else sys.stdout).isatty()
        self.console = open_console(stderr=as_json, quiet=as_json and not self.is_terminal)
        self.can_ask = self.is_terminal and sys.stdin is not None and sys.stdin.isatty()

    def text(self, text: str) -> str:
        """Returns one printable line, in the screen's language."""
        return one_line(localize(text, self.language))

    def line(self, text: str = "", style: str | None = None) -> None:
        self.console.print(self.text(text), style=style, soft_wrap=True)

    def prose(self, markdown: str) -> None:
        """Renders Markdown. A pipe gets the Markdown itself."""
        if self.is_terminal:
            self.console.print(Prose(markdown))
        else:
            self.console.out(printable(markdown))

    def ask(self, question: str) -> str:
        """Reads an answer. What was typed or pasted before the question appeared is discarded."""
        if sys.platform != "win32":
            import termios

            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        self.console.print(self.text(question), style="bold", end=" ")
        return sys.stdin.buffer.readline().decode(errors="replace").strip().lower()

    def complain(self, detail: str) -> None:
        print(f"deskhand: {self.text(detail)}", file=sys.stderr)
