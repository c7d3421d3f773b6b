"""What is wrong with a pack, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from ...core.errors import SetupError
from ...core.phrases import Phrase

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True, slots=True)
class Fault:
    file: Path
    line: int
    message: str
    severity: Severity = "error"

    def __str__(self) -> str:
        label = "" if self.severity == "error" else f"{self.severity}: "
        return f"{self.file}:{self.line}: {label}{' '.join(self.message.split())}"


class Unreadable(SetupError):
    """A fault after which nothing more can be learnt from the file."""

    def __init__(self, file: Path, line: int, message: str) -> None:
        self.fault = Fault(file, line, message)
        super().__init__(str(self.fault))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Returns a sentence to append to a message, or nothing when no known word is close."""
    by_fold = {name.casefold(): name for name in known}
    close = get_close_matches(word[:200].casefold(), by_fold, n=1, cutoff=0.7)
    return Phrase(f" Did you mean {by_fold[close[0]]}?", f" 혹시 {by_fold[close[0]]}인가요?") if close else ""
