"""Short ways to name rows and quote cells in a message."""

from collections.abc import Sequence

from ..core.phrases import Phrase

ROW, PAGE, SLIDE = Phrase("row", "행"), Phrase("page", "쪽"), Phrase("slide", "번")


def spans(noun: Phrase, numbers: Sequence[int]) -> Phrase:
    """Names ascending numbers in short, as in `rows 2-4, 9`."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs[:8])
    named = Phrase(f"{noun}{'s' if len(numbers) > 1 else ''} {listed}", f"{listed}{noun.ko}")
    if len(runs) > 8:
        return Phrase(f"{named}, … ({len(numbers):,} in all)", f"{named.ko} 등 모두 {len(numbers):,}개")
    return named


def quote(text: str, longest: int = 40) -> str:
    flat = " ".join(text[: 4 * longest].split())
    return f'"{flat}"' if len(flat) <= longest else f'"{flat[:longest]}…"'
