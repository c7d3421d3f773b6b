"""Stores the files that a client library sends inside a message. No URL is ever fetched."""

import base64
import mimetypes
import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from ..core.errors import BadInput, Problem
from ..core.phrases import Phrase
from ..core.text import storable
from ..files.store import FileStore
from ..sessions.chats import Chat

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


async def store(files: FileStore, chat: Chat, attachments: Sequence[Attachment]) -> list[str]:
    """Stores the files and returns their IDs. When one cannot be read, none is stored."""
    if len(attachments) > _MOST:
        raise BadInput(
            "bad_attachment",
            Phrase(
                f"A message may carry {_MOST} files. Upload the others first.",
                f"메시지 하나에 파일을 {_MOST}개까지 담을 수 있습니다. 나머지는 먼저 업로드하세요.",
            ),
        )
    known: list[str] = []
    new: list[tuple[str, bytes]] = []
    for each in attachments:
        if each.is_url and (ours := _OUR_FILE.fullmatch(each.value)):
            known.append((await files.get(ours[1], chat.owner, chat.id)).id)
        else:
            new.append(_decoded(each))
    added: list[str] = []
    try:
        for name, data in new:
            added.append((await files.add(chat.id, chat.owner, name, data, "draft")).id)
    except Problem:
        await files.remove(chat.id, added)
        raise
    return known + added


def _decoded(attachment: Attachment) -> tuple[str, bytes]:
    value, media_type, encoded = attachment.value, attachment.media_type, True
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
    kind = (media_type or "").partition(";")[0].strip().lower()
    suffix = _SUFFIXES.get(kind) or mimetypes.guess_extension(kind) or ""
    return storable(attachment.name or f"attachment{suffix}"), data
