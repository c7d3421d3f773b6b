"""The route by which emails and webhooks enter."""

from contextlib import ExitStack
from typing import IO

from pydantic import BaseModel, Field

from ..core.config import UPLOAD_BYTES
from ..core.errors import BadInput
from ..core.phrases import Phrase, localize
from ..core.spool import spool
from ..runtime import attachments, inbound
from .http.endpoint import JSON_BYTES, Api, Input, Name, Text, UserRequest

api = Api("Inbound events")


class Attachment(Input):
    name: Name
    content: str = Field(description="Base64. Line breaks are allowed.")


class InboundEvent(Input):
    id: Name = Field(description="A repeat within the thread is dropped.")
    thread: Name
    text: Text = Field("", description="At most 100 KB. It is never a command.")
    channel: Name | None = None
    environment: Name | None = None
    source: Name | None = Field(None, description='Such as "email". Each source has threads of its own.')
    attachments: list[Attachment] | None = Field(None, max_length=20, description="50 MB in all.")


class Skipped(BaseModel):
    name: str
    reason: str


class Received(BaseModel):
    chat_id: str
    run: str
    repeated: bool
    skipped: list[Skipped] = Field(description="The attachments that could not be read.")


# MIME's line breaks, once JSON has escaped them, make Base64 a little over 1.4 times its bytes.
@api.route(
    "POST /v1/inbound",
    status=202,
    max_bytes=UPLOAD_BYTES * 3 // 2 + JSON_BYTES,
    new_work=True,
    files_at="attachments.content",
)
async def receive_event(request: UserRequest, body: InboundEvent) -> Received:
    """Queue an event in its thread's chat. Its run can propose changes, but never approve them."""
    source = body.source or "inbound"
    with ExitStack() as spools:
        files = [(each.name, await _decoded(request, each, spools)) for each in body.attachments or ()]
        event = inbound.Event(body.id, body.thread, source, body.text, body.environment, body.channel, files)
        receipt = await request.services.inbound.receive(request.principal, event)
    skipped = [Skipped(name=name, reason=localize(why, request.language)) for name, why in receipt.skipped]
    return Received(
        chat_id=receipt.run.chat_id, run=receipt.run.id, repeated=receipt.repeated, skipped=skipped
    )


async def _decoded(request: UserRequest, attachment: Attachment, spools: ExitStack) -> IO[bytes]:
    content = request.spans.get(attachment.content, attachment.content)
    given, output = attachments.Attachment(content, False, None, None), spools.enter_context(spool())
    try:
        await attachments.decode(request.services.files, request.principal.user, given, output)
    except BadInput:
        raise BadInput(
            "bad_attachment",
            Phrase(
                f"The content of {attachment.name} is not Base64.",
                f"{attachment.name}의 내용이 Base64 형식이 아닙니다.",
            ),
        ) from None
    return output
