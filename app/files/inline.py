"""Takes files out of a request's JSON, where they are base64 or data URLs. Large ones need a worker."""

import base64
import json
import mimetypes
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple
from urllib.parse import unquote_to_bytes

from ..core.errors import BadInput
from ..core.phrases import Phrase
from ..core.text import storable

_SUFFIXES = {"text/csv": ".csv", "text/tab-separated-values": ".tsv", "text/markdown": ".md"}
_LONG = 4096


class Span(NamedTuple):
    """A long string of a request, which waits in a temporary file."""

    file: IO[bytes]
    start: int
    length: int


@dataclass(frozen=True)
class Attachment:
    value: str | Span
    """A URL, or else base64."""
    is_url: bool
    name: str | None
    media_type: str | None


def lift(body: IO[bytes], output: IO[bytes], path: Sequence[str]) -> tuple[bytes, dict[str, tuple[int, int]]]:
    """Moves the long strings at `path` of a JSON body to `output`, and leaves a token in place of each.

    Returns the rest of the body, and each token's start and length. A body that is not JSON stays as it is.
    """
    places: dict[str, tuple[int, int]] = {}
    try:
        document = json.loads(body.read().decode())
        for holder in _holders(document, path[:-1]):
            if isinstance(value := holder.get(path[-1]), str) and len(value) > _LONG:
                holder[path[-1]] = token = secrets.token_hex(16)
                places[token] = output.tell(), output.write(value.encode())
        return json.dumps(document, ensure_ascii=False).encode(), places
    except (ValueError, RecursionError):
        body.seek(0)
        return body.read(), {}


def _holders(node: Any, path: Sequence[str]) -> Iterator[dict[str, Any]]:
    for each in node if isinstance(node, list) else [node]:
        if isinstance(each, dict):
            yield from _holders(each.get(path[0]), path[1:]) if path else [each]


def write_decoded(attachment: Attachment, output: IO[bytes]) -> str:
    """Writes the file's bytes, and returns its name."""
    value, media_type, encoded = attachment.value, attachment.media_type, True
    if isinstance(value, Span):
        value.file.seek(value.start)
        value = value.file.read(value.length).decode()
    if attachment.is_url:
        head, comma, value = value.partition(",")
        if not comma or not head.startswith("data:"):
            raise BadInput(
                "bad_attachment",
                Phrase(
                    "URLs are not fetched. Send the file's bytes, or /v1/files/ID for a file of this chat.",
                    "URL은 가져오지 않습니다. 파일 내용이나, 이 대화에 있는 파일의 /v1/files/ID를 보내세요.",
                ),
            )
        media_type, encoded = media_type or head.removeprefix("data:"), head.endswith(";base64")
    try:
        data = base64.b64decode("".join(value.split()), validate=True) if encoded else unquote_to_bytes(value)
    except ValueError:
        raise BadInput(
            "bad_attachment",
            Phrase("An attachment's data is not base64.", "첨부 파일의 데이터가 base64 형식이 아닙니다."),
        ) from None
    output.truncate(0)
    output.write(data)
    kind = (media_type or "").partition(";")[0].strip().lower()
    suffix = _SUFFIXES.get(kind) or mimetypes.guess_extension(kind) or ""
    return storable(attachment.name or f"attachment{suffix}")
