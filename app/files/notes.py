"""Short ways to name rows and quote cells in a message."""

from collections.abc import Sequence


def spans(noun: str, numbers: Sequence[int]) -> str:
    """`rows 2-4, 9`, from ascending numbers."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs[:8])
    more = f", … ({len(numbers):,} in all)" if len(runs) > 8 else ""
    return f"{noun}{'s' if len(numbers) > 1 else ''} {listed}{more}"


def quote(text: str, longest: int = 40) -> str:
    flat = " ".join(text[: 4 * longest].split())
    return f'"{flat}"' if len(flat) <= longest else f'"{flat[:longest]}…"'
