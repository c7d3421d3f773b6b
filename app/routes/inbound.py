"""The route by which emails and webhooks enter."""

import base64
import binascii
import re

from pydantic import BaseModel, Field

from ..core.config import UPLOAD_BYTES
from ..core.errors import BadInput, TooLarge
from ..runtime import inbound
from .chats import environment_named, find_channel
from .http.endpoint import JSON_BYTES, Api, Input, Name, Text, UserRequest
from .messages import require_sendable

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
@api.route("POST /v1/inbound", status=202, max_bytes=UPLOAD_BYTES * 3 // 2 + JSON_BYTES)
async def receive_event(request: UserRequest, body: InboundEvent) -> Received:
    """Queue an event in its thread's chat. Its run can propose changes, but never approve them."""
    services = request.services
    require_sendable(body.text, bool(body.attachments))
    attachments = [(each.name, _decoded(each)) for each in body.attachments or ()]
    if sum(len(data) for _, data in attachments) > UPLOAD_BYTES:
        raise TooLarge("too_large", "An event's attachments may be 50 MB in all.")
    environment = environment_named(request, body.environment)
    event = inbound.Event(
        id=body.id,
        thread=body.thread,
        source=body.source or "inbound",
        text=services.intake.clean(body.text),
        environment=environment,
        channel=await find_channel(request, environment, body.channel),
        attachments=attachments,
    )
    receipt = await inbound.receive(services, services.leases, request.principal, event)
    if not receipt.repeated:
        await services.runs.dispatch(receipt.run.id)
    skipped = [Skipped(**each) for each in receipt.skipped]
    return Received(
        chat_id=receipt.run.chat_id, run=receipt.run.id, repeated=receipt.repeated, skipped=skipped
    )


def _decoded(attachment: Attachment) -> bytes:
    try:
        return base64.b64decode(re.sub(r"\s+", "", attachment.content), validate=True)
    except (binascii.Error, ValueError):
        raise BadInput("bad_attachment", f"The content of {attachment.name} is not Base64.") from None
