"""Refuses every path that a server or a proxy could read as another path."""

import re
import unicodedata
from urllib.parse import quote, unquote

from ..core.errors import Blocked

LONGEST_PATH = 4096
_PLAIN = re.compile(r"(?:/[A-Za-z0-9_-]++)++")
_BROKEN_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_FAULTS = (
    (re.compile(r"[/\\]"), "a backslash or an encoded separator"),
    (re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]"), "a control character"),
    (re.compile(r";"), "a semicolon"),
    (re.compile(r"%(?:[0-9A-Fa-f]{2}|[uU][0-9A-Fa-f]{4})"), "double percent-encoding"),
    (re.compile(r"\A[.\s]+\Z"), "a dot segment or a blank one"),
)


def safe_path(path: str) -> str:
    """The path with its spaces and non-ASCII letters percent-encoded. Raises Blocked."""
    if len(path) > LONGEST_PATH:
        raise Blocked("bad_path", f"The path is longer than {LONGEST_PATH} characters.")
    if _PLAIN.fullmatch(path):
        return path
    if not path.startswith("/") or path.startswith("//"):
        raise Blocked(
            "bad_path", "Give a path that starts with one /, relative to the API's base URL, not a URL."
        )
    if "?" in path or "#" in path:
        raise Blocked("bad_path", "The path cannot hold ? or #. Put parameters in `query`.")
    if "{" in path or "}" in path:
        raise Blocked("bad_path", "The path still holds a {parameter}. Fill in its value.")
    if "//" in path:
        raise Blocked("bad_path", "The path cannot hold an empty segment.")
    if _BROKEN_ESCAPE.search(path):
        raise Blocked("bad_path", "The path holds a % that is not an escape. Write it as %25.")
    try:
        encoded = quote(path, safe="/%!$&'()*+,=:@")
        segments = [unquote(segment, errors="strict") for segment in encoded.split("/")]
    except UnicodeError:
        raise Blocked("bad_path", "The path is not valid UTF-8.") from None
    for segment in segments:
        # Some servers fold full-width dots and slashes into plain ones before they route.
        folded = unicodedata.normalize("NFKC", segment)
        for pattern, fault in _FAULTS:
            if pattern.search(folded):
                raise Blocked("bad_path", f"The path cannot hold {fault}.")
    return encoded


def loose_readings(path: str) -> set[str]:
    """What a lenient router may take a safe path for: any letter case, padding, or a suffix like `.json`."""
    segments = [
        segment.strip() for segment in unicodedata.normalize("NFKC", unquote(path)).casefold().split("/")
    ]
    whole = "/".join(segments)
    return {whole, "/".join([*segments[:-1], segments[-1].partition(".")[0]])}
