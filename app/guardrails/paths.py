"""Refuses every path that a server or a proxy could read as another path."""

import re
import unicodedata
from urllib.parse import quote, unquote

from ..core.errors import Blocked
from ..core.phrases import Phrase

LONGEST_PATH = 4096
_PLAIN = re.compile(r"(?:/[A-Za-z0-9_-]++)++")
_PATH_FAULTS = {
    re.compile(r"\A(?!/)|\A//"): Phrase(
        "Give a path that starts with one /, relative to the API's base URL, not a URL.",
        "URL 대신 API 기본 주소 뒤에 붙는 경로를 / 하나로 시작해 적어 주세요.",
    ),
    re.compile(r"[?#]"): Phrase(
        "The path cannot hold ? or #. Put parameters in `query`.",
        "경로에는 ?나 #을 쓸 수 없습니다. 매개변수는 `query`에 넣어 주세요.",
    ),
    re.compile(r"[{}]"): Phrase(
        "The path still holds a {parameter}. Fill in its value.",
        "경로에 {parameter}가 남아 있습니다. 값을 채워 주세요.",
    ),
    re.compile(r"//"): Phrase("The path cannot hold an empty segment.", "경로에는 빈 구간을 쓸 수 없습니다."),
    re.compile(r"%(?![0-9A-Fa-f]{2})"): Phrase(
        "The path holds a % that is not an escape. Write it as %25.",
        "경로에 이스케이프가 아닌 %가 있습니다. %25로 적어 주세요.",
    ),
}
_SEGMENT_FAULTS = {
    re.compile(r"[/\\]"): Phrase("a backslash or an encoded separator", "역슬래시나 인코딩된 구분자를"),
    re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]"): Phrase("a control character", "제어 문자를"),
    re.compile(r";"): Phrase("a semicolon", "세미콜론을"),
    re.compile(r"%(?:[0-9A-Fa-f]{2}|[uU][0-9A-Fa-f]{4})"): Phrase(
        "double percent-encoding", "이중 퍼센트 인코딩을"
    ),
    re.compile(r"\A[.\s]+\Z"): Phrase("a dot segment or a blank one", "점이나 공백뿐인 구간을"),
}


def safe_path(path: str) -> str:
    """Returns the path with its spaces and non-ASCII letters percent-encoded, or raises Blocked."""
    if len(path) > LONGEST_PATH:
        raise Blocked(
            "bad_path",
            Phrase(
                f"The path is longer than {LONGEST_PATH} characters.", f"경로가 {LONGEST_PATH}자를 넘습니다."
            ),
        )
    if _PLAIN.fullmatch(path):
        return path
    for pattern, fault in _PATH_FAULTS.items():
        if pattern.search(path):
            raise Blocked("bad_path", fault)
    try:
        encoded = quote(path, safe="/%!$&'()*+,=:@")
        segments = [unquote(segment, errors="strict") for segment in encoded.split("/")]
    except UnicodeError:
        raise Blocked(
            "bad_path", Phrase("The path is not valid UTF-8.", "경로가 올바른 UTF-8이 아닙니다.")
        ) from None
    for segment in segments:
        # Some servers fold full-width dots and slashes into plain ones before they route.
        folded = unicodedata.normalize("NFKC", segment)
        for pattern, fault in _SEGMENT_FAULTS.items():
            if pattern.search(folded):
                raise Blocked(
                    "bad_path",
                    Phrase(f"The path cannot hold {fault}.", f"경로에는 {fault.ko} 쓸 수 없습니다."),
                )
    return encoded


def loose_readings(path: str) -> set[str]:
    """Returns the path as a lenient router may read it: without case, padding or a suffix like `.json`."""
    segments = [
        segment.strip() for segment in unicodedata.normalize("NFKC", unquote(path)).casefold().split("/")
    ]
    whole = "/".join(segments)
    return {whole, "/".join([*segments[:-1], segments[-1].partition(".")[0]])}
