"""Counts automatically numbered paragraphs, and spells their numbers. A file stores only the rules."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Style = Literal[
    "1", "01", "1st", "①", "I", "i", "A", "a", "Ⓐ", "ⓐ",
    "가", "㉮", "ㄱ", "㉠", "일", "一", "㊀", "갑", "甲", ""
]  # fmt: skip
"""A way of spelling numbers, named by how it spells 1."""


def _run(first: str, count: int) -> str:
    return "".join(chr(ord(first) + offset) for offset in range(count))


_SERIES = {
    "①": _run("①", 20) + _run("㉑", 15) + _run("㊱", 15),
    "Ⓐ": _run("Ⓐ", 26),
    "ⓐ": _run("ⓐ", 26),
    "가": "가나다라마바사아자차카타파하거너더러머버서어저처커터퍼허고노도로모보소오조초코토포호",
    "㉮": _run("㉮", 14),
    "ㄱ": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "㉠": _run("㉠", 14),
    "㊀": _run("㊀", 10),
    "갑": "갑을병정무기경신임계",
    "甲": "甲乙丙丁戊己庚辛壬癸",
}
_WORDS = {"일": "일이삼사오육칠팔구십", "一": "一二三四五六七八九十"}
_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"],
        strict=True,
    )
)


@dataclass(frozen=True, slots=True)
class Level:
    pattern: str
    """Such as `%1.%2.`, in which `%1` stands for the count of the first level."""
    style: Style = "1"
    start: int = 1
    digits_only: bool = False
    """Every level in the pattern is spelled in digits, whatever its own style."""
    restarts: bool = True
    """It counts from `start` again under each new paragraph of a higher level."""


class Counter:
    """The running counts of one list. Levels count from 0."""

    def __init__(self) -> None:
        self.counts: dict[int, int] = {}

    def next(self, levels: Mapping[int, Level], at: int) -> str:
        """Counts a paragraph of level `at`, and gives its label, with a space after it."""
        if (level := levels.get(at)) is None:
            return ""
        self.counts = {
            other: count
            for other, count in self.counts.items()
            if other <= at or (other in levels and not levels[other].restarts)
        }
        self.counts[at] = self.counts.get(at, level.start - 1) + 1

        def number(found: re.Match[str]) -> str:
            other = levels.get(int(found[1]) - 1, level)
            count = self.counts.setdefault(int(found[1]) - 1, other.start)
            return spell(count, "1" if level.digits_only else other.style)

        label = re.sub(r"%(10|[1-9])", number, level.pattern[:100]).strip()
        return f"{label} " if label else ""


def spell(number: int, style: Style) -> str:
    """Spells a number in a style, or in digits where the style has no sign for it."""
    if style in _SERIES and 0 < number <= len(_SERIES[style]):
        return _SERIES[style][number - 1]
    if style in _WORDS and 0 < number < 100:
        (tens, ones), words = divmod(number, 10), _WORDS[style]
        return (
            (words[tens - 1] if tens > 1 else "")
            + (words[9] if tens else "")
            + (words[ones - 1] if ones else "")
        )
    if style in ("A", "a") and 0 < number <= 260:
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    if style in ("I", "i") and 0 < number < 4_000:
        letters = ""
        for worth, sign in _ROMAN.items():
            letters, number = letters + sign * (number // worth), number % worth
        return letters if style == "I" else letters.lower()
    if style == "1st":
        ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"{number}{ending}"
    return f"{number:02}" if style == "01" else str(number) if style else ""
