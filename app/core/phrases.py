"""Text that a person reads, in English and Korean."""

from collections.abc import Callable, Iterable
from typing import Literal, Self

Language = Literal["en", "ko"]


class Phrase(str):
    """A message in both languages: `Phrase(f"No file {name}.", f"{name} 파일이 없습니다.")`.

    As a string it is the English, which the model and the server's log get. `localize` picks the language
    where a person is told. Inside the Korean half of another phrase, write `inner.ko`.
    """

    ko: str

    def __new__(cls, english: str, korean: str) -> Self:
        phrase = super().__new__(cls, english)
        phrase.ko = korean
        return phrase

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (str(self), self.ko)


def localize(text: str, language: Language) -> str:
    """Returns a phrase in `language`. Any other text, such as an API's own message, stays as it is."""
    return text.ko if language == "ko" and isinstance(text, Phrase) else str(text)


def joined(parts: Iterable[str], separator: str = " ") -> Phrase:
    """Joins phrases and plain texts in each language, leaving out the empty ones."""
    kept = [part for part in parts if part]
    return Phrase(separator.join(kept), separator.join(localize(part, "ko") for part in kept))


def reworded(text: str, change: Callable[[str], str]) -> Phrase:
    """Applies `change`, such as escaping or shortening, to each language of `text`."""
    return Phrase(change(str(text)), change(localize(text, "ko")))


def dump_phrase(text: str) -> str | list[str]:
    """Returns JSON that keeps both languages of a phrase. Any other text stays a string."""
    return [str(text), text.ko] if isinstance(text, Phrase) else text


def load_phrase(stored: str | list[str]) -> str:
    return stored if isinstance(stored, str) else Phrase(*stored)
