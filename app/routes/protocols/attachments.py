"""Stores the files that a client library sends inside a message. No URL is ever fetched."""

import base64
import mimetypes
import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from ...core.errors import BadInput
from ...core.text import storable
from ..http.endpoint import UserRequest

_MOST = 20
_OUR_FILE = re.compile(r"(?:https?://[^/?#]+)?/v1/files/(\w{1,100})(?:/content)?", re.ASCII)
_SUFFIXES = {"text/csv": ".csv", "text/tab-separated-values": ".tsv", "text/markdown": ".md"}


@dataclass(frozen=True)
class Attachment:
    value: str
    """A URL, or else base64."""
    is_url: bool
    name: str | None
    media_type: str | None


async def store(request: UserRequest, chat_id: str, attachments: Sequence[Attachment]) -> list[str]:
    """Returns the files' IDs. When one cannot be read, none is stored."""
    if len(attachments) > _MOST:
        raise BadInput("bad_attachment", f"A message may carry {_MOST} files. Upload the others first.")
    files, user = request.services.files, request.principal.user
    known: list[str] = []
    new: list[tuple[str, bytes]] = []
    for each in attachments:
        if each.is_url and (ours := _OUR_FILE.fullmatch(each.value)):
            known.append((await files.get(ours[1], user, chat_id)).id)
        else:
            new.append(_decoded(each))
    for name, data in new[1:]:
        await files.check(name, data)
    return known + [(await files.add(chat_id, user, name, data)).id for name, data in new]


def _decoded(attachment: Attachment) -> tuple[str, bytes]:
    value, media_type, encoded = attachment.value, attachment.media_type, True
    if attachment.is_url:
        head, comma, value = value.partition(",")
        if not comma or not head.startswith("data:"):
            raise BadInput(
                "bad_attachment",
                "URLs are not fetched. Send the file's bytes, or /v1/files/ID for a file of this chat.",
            )
        media_type, encoded = media_type or head.removeprefix("data:"), head.endswith(";base64")
    try:
        data = base64.b64decode("".join(value.split()), validate=True) if encoded else unquote_to_bytes(value)
    except ValueError:
        raise BadInput("bad_attachment", "An attachment's data is not base64.") from None
    kind = (media_type or "").partition(";")[0].strip().lower()
    suffix = _SUFFIXES.get(kind) or mimetypes.guess_extension(kind) or ""
    return storable(attachment.name or f"attachment{suffix}"), data
