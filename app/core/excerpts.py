"""Keeps a change visible when its two texts are cut short."""

from os.path import commonprefix


def from_difference(before: str, after: str, length: int | None) -> tuple[str, str]:
    """Drops a shared start that would leave little or none of the change in the first `length` characters."""
    shared = len(commonprefix([before, after]))  # noqa: RUF071 - texts, not paths
    if length is None or before == after or shared <= length // 2 or max(len(before), len(after)) <= length:
        return before, after
    start = shared - length // 3
    return f"…{before[start:]}", f"…{after[start:]}"
