"""Shows a run while it goes: its text as it is written, its tools, and the progress of a change set."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.text import Text

from ...core.phrases import Phrase, joined
from . import activities, parts
from .remote import Json, Listener
from .screen import Prose, Screen, one_line, printable

_ARGUMENTS_SHOWN = 100
_WAITING = Phrase("Waiting for the server's database…", "서버의 데이터베이스를 기다리는 중…")


@contextmanager
def watch(screen: Screen, *, only_results: bool = False) -> Iterator[Listener]:
    """Yields a listener that draws a run. With `only_results`, it skips text that covers no activity."""
    watcher = _Watcher(screen, only_results)
    live = Live(
        console=screen.console, get_renderable=watcher.moving_part, transient=True, refresh_per_second=12
    )
    try:
        with live if screen.is_terminal else nullcontext():
            yield watcher.take
    finally:
        watcher.end_message()


class _Watcher:
    def __init__(self, screen: Screen, only_results: bool) -> None:
        self._screen = screen
        self._only_results = only_results
        self._drawn: set[str] = set()
        """The activities that the terminal draws itself, so that it skips the text which covers them."""
        self._skipped: set[str] = set()
        self._tools: dict[str, str] = {}
        self._unprinted = ""
        self._in_message = False
        self._spinner = Spinner("dots", style="dim")
        self._progress: tuple[int, int] | None = None
        self._channels = Phrase("", "")
        self._waiting = ""

    def take(self, event: Json) -> None:
        screen, metadata = self._screen, event.get("metadata", {})
        match event["type"]:
            case "TEXT_MESSAGE_START":
                covers = metadata.get("covers")
                if covers in self._drawn or (self._only_results and not covers):
                    self._skipped.add(event["messageId"])
            case "TEXT_MESSAGE_CONTENT" if event["messageId"] not in self._skipped:
                self._write(event["delta"])
            case "TEXT_MESSAGE_END":
                self.end_message()
            case "TOOL_CALL_START":
                self._tools[event["toolCallId"]] = event["toolCallName"]
            case "TOOL_CALL_ARGS" if screen.is_terminal:
                self.end_message()
                screen.line(
                    f"· {self._tools[event['toolCallId']]} {event['delta'][:_ARGUMENTS_SHOWN]}", "dim"
                )
            case "TOOL_CALL_RESULT" if screen.is_terminal and "error" in metadata:
                screen.line(f"  {event['content'][: 2 * _ARGUMENTS_SHOWN]}", "yellow")
            case "CUSTOM" if event["name"] == "waiting":
                self.end_message()
                screen.line(_WAITING, "yellow")
            case "ACTIVITY_SNAPSHOT":
                self._show(event["messageId"], event["activityType"], event["content"])

    def moving_part(self) -> RenderableType:
        """Returns what is redrawn: the paragraph that is being written, or a sign of work."""
        if self._unprinted:
            return Prose(self._unprinted)
        if self._progress is None:
            return self._spinner
        sent, total = self._progress
        stop = one_line(
            self._screen.text(joined([self._channels, Phrase("Ctrl-C stops", "Ctrl-C 로 중지")], " · "))
        )
        return Group(ProgressBar(total, sent, width=40), Text(f" {sent:,} / {total:,} · {stop}", "dim"))

    def end_message(self) -> None:
        rest, self._unprinted = self._unprinted, ""
        if rest.strip():
            self._screen.prose(rest)
        elif self._in_message and not self._screen.is_terminal:
            self._screen.line()
        self._in_message = False

    def _write(self, delta: str) -> None:
        self._in_message, self._progress = True, None
        if not self._screen.is_terminal:
            self._screen.console.out(printable(delta), end="")
            return
        self._unprinted += delta
        whole, _, rest = self._unprinted.rpartition("\n\n") if "\n" in delta else ("", "", "")
        if whole.strip() and whole.count("```") % 2 == 0:
            self._unprinted = rest
            self._screen.prose(whole)
            self._screen.line()

    def _show(self, activity: str, kind: str, content: Json) -> None:
        self._progress = activities.progress(kind, content)
        self._channels = parts.progress(content) if kind == "change_set" else Phrase("", "")
        if kind == "change_set" and content.get("waiting") and content["waiting"]["detail"] != self._waiting:
            self._waiting = content["waiting"]["detail"]
            self._screen.line(self._waiting, "dim")
        # A proposal is drawn once its run has ended, and so is whole.
        if kind in activities.VIEWS or (kind == "change_set" and content["status"] == "proposed"):
            self._drawn.add(activity)
        # A job that needs a mapping fails with the text that covers this card, which must not show twice.
        if kind == "mapping" and self._only_results:
            self._drawn.add(activity)
        if view := activities.VIEWS.get(kind):
            self.end_message()
            view(self._screen, content)
