"""Stores the files that a client library sends inside a message. No URL is ever fetched."""

import asyncio
import re
from collections.abc import Sequence
from typing import IO

from ..core.errors import BadInput, Problem
from ..core.phrases import Phrase
from ..core.spool import spool
from ..files import jobs
from ..files.inline import Attachment as Attachment
from ..files.inline import Span, write_decoded
from ..files.store import FileStore
from ..sessions.chats import Chat

_MOST = 20
_OUR_FILE = re.compile(r"(?:https?://[^/?#]+)?/v1/files/(\w{1,100})(?:/content)?", re.ASCII)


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
    added: list[str] = []
    try:
        for each in attachments:
            if each.is_url and isinstance(each.value, str) and (ours := _OUR_FILE.fullmatch(each.value)):
                known.append((await files.get(ours[1], chat.owner, chat.id)).id)
            else:
                with spool() as data:
                    name = await decode(files, chat.owner, each, data)
                    added.append((await files.add(chat.id, chat.owner, name, data, "draft")).id)
    except Problem:
        await files.remove(chat.id, added)
        raise
    return known + added


async def decode(files: FileStore, owner: str, attachment: Attachment, output: IO[bytes]) -> str:
    """Writes an attachment's bytes to `output`, and returns its name."""
    if isinstance(span := attachment.value, Span):
        return await jobs.run(files.turns, owner, span.length, write_decoded, attachment, output)
    return await asyncio.to_thread(write_decoded, attachment, output)
