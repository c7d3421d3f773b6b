"""Small helpers for IDs and for text that came from outside."""

import json
import re
import secrets
import unicodedata
from typing import Any

from .phrases import Language

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_HANGUL = re.compile("[가-힣ㄱ-ㅣ]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|]|(?<!\w)_|_(?!\w)")


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(8)}"


def storable(text: str) -> str:
    """Replaces NUL, which PostgreSQL refuses, and lone surrogates, which UTF-8 cannot hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def compact_json(value: Any) -> str:
    """Returns JSON in the fewest tokens: no spaces, and Hangul as itself."""
    return storable(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def clip(text: str, limit: int) -> str:
    """Returns the longest start of `text` that fits in `limit` bytes of UTF-8."""
    return text[:limit].encode(errors="replace")[:limit].decode(errors="ignore")


def plain(text: str) -> str:
    """Returns one line of Markdown that shows `text` as it is."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def fold(text: str) -> str:
    """Returns `text` in a form that compares equal whatever its case, spacing or Unicode spelling."""
    return " ".join(unicodedata.normalize("NFKC", storable(text)).casefold().split())


def language_of(text: str) -> Language | None:
    """Guesses a message's language. None when the text does not tell, as with a command or an ID."""
    if text.lstrip().startswith("/"):
        return None
    if _HANGUL.search(text):
        return "ko"
    return "en" if re.search(r"[A-Za-z]{2,} +[A-Za-z]{2,}", text) else None
