"""Links and struck-through words, which plain text has no place for.

A link becomes `words (address)`, so that whatever shows the text shows both. Struck words are wrapped in two
characters that Unicode keeps for a program's own use, until a grid or a document takes them out again.
"""

import re
from dataclasses import replace

from ..parsed import EMPTY, Cell

STRUCK, _END = "\ufdd0", "\ufdd1"
_STRUCK_TEXT = re.compile(f"{STRUCK}([^{STRUCK}{_END}]*){_END}")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+:/*", re.IGNORECASE)
_ADDRESS = re.compile(r"([a-z][a-z0-9+.-]+://|mailto:|tel:)\S+", re.IGNORECASE)
# Excel's own limit is 2,079.
_LONGEST_ADDRESS = 8_000


def struck(text: str) -> str:
    return f"{STRUCK}{unmarked(text)}{_END}" if text.strip() else text


def unmarked(text: str) -> str:
    return text.replace(STRUCK, "").replace(_END, "")


def without_struck(text: str) -> str:
    """Gives what is left when the struck words are taken as deleted."""
    return re.sub("  +", " ", unmarked(_STRUCK_TEXT.sub("", text))).strip()


def with_tildes(text: str) -> str:
    """Shows struck words as Markdown does."""
    return unmarked(_STRUCK_TEXT.sub(r"~~\1~~", text.replace(_END + STRUCK, ""))) if STRUCK in text else text


def address_of(target: str | None) -> str | None:
    """Gives a link's address, unless it leads within the file or to a path on its author's computer."""
    address = re.sub(r"\s", "%20", (target or "").strip()[: _LONGEST_ADDRESS + 1])
    address = f"http://{address}" if address.lower().startswith("www.") else address
    usable = len(address) <= _LONGEST_ADDRESS and not address.lower().startswith("file:")
    return address if usable and _ADDRESS.fullmatch(address) else None


def linked(text: str, target: str | None) -> str:
    """Puts the address after a link's words, unless the words are the address."""
    address, words = address_of(target), text.rstrip()
    if not address or not words or _bare(address) == _bare(unmarked(words)):
        return text
    suffix = f" ({address})"
    return words + (suffix if without_struck(words) else struck(suffix)) + text[len(words) :]


def linked_cell(cell: Cell, target: str | None) -> Cell:
    address = address_of(target)
    if not address or cell is EMPTY or cell.error or cell.link:
        return cell
    text = linked(cell.text, address)
    return replace(cell, text=text, value=text if isinstance(cell.value, str) else cell.value, link=address)


def split_link(text: str) -> tuple[str, str | None]:
    """Parts `words (address)` into the two."""
    if text.endswith(")"):
        words, _, address = text[:-1].rpartition(" (")
        if words and _ADDRESS.fullmatch(address):
            return words, address
    return text, None


def _bare(address: str) -> str:
    scheme = _SCHEME.match(address := address.strip().replace("%20", " "))
    return address[scheme.end() if scheme else 0 :].rstrip("/").lower()
