"""Reads conversations, and the records that answer in them, in the form that is the same for every pack."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel

from ...core.calls import Call, Record
from ...core.errors import BadInput, NotFound, UpstreamError
from ...core.identity import Caller
from ...core.phrases import Phrase, joined
from ...core.text import storable
from ...guardrails.redaction import hide_fields
from ...packs.conversations import Conversations, Outcome, Role
from ...packs.pack import Pack
from ...records.filters import Wanted, time_of
from ...records.listing import for_each, get_record, list_records
from ...records.reader import Reader
from ...records.shape import shape_of
from ...records.values import as_number, as_text, at
from ...records.whole import read_shown
from ...upstream.gateway import Gateway
from ...upstream.replies import pick

MOST_READ = 20_000
_ROLES: tuple[Role, ...] = ("customer", "bot", "staff")


class Message(BaseModel):
    role: Role
    text: str


class Source(NamedTuple):
    """A record that the bot answered from."""

    resource: str
    id: str


class Answer(NamedTuple):
    """A source as it is now. `text` is None where the pack names no field to correct."""

    label: str
    text: str | None


@dataclass
class Conversation:
    id: str
    time: datetime | None
    outcome: Outcome | None
    """None while it is still going on."""
    rating: float | None
    failed: bool
    sources: tuple[Source, ...]
    failure: tuple[Source, str, str] | None
    """The record that broke off, the step at which it did, and the error."""
    record: Record = field(repr=False)
    messages: list[Message] | None = field(default=None, repr=False)
    """None until `read_messages` has run."""


def settings_of(pack: Pack) -> Conversations:
    if pack.config.conversations is None:
        detail = Phrase(
            "This pack does not say where the conversations are. Add `conversations` to its pack.yaml.",
            "이 팩에는 상담 대화가 정의되어 있지 않습니다. pack.yaml에 `conversations`를 추가하세요.",
        )
        raise BadInput("no_conversations", detail)
    return pack.config.conversations


async def read_period(gateway: Gateway, caller: Caller, wanted: Wanted) -> tuple[list[Conversation], str]:
    """Returns the conversations of a period and, if they are not all of them, the reason."""
    listing = await list_records(gateway, caller, settings_of(gateway.pack).resource, wanted)

    def parse() -> list[Conversation]:
        # One that moved in the list while it was being read may have come twice.
        found = {each.id: each for each in (_parse(gateway.pack, record) for record in listing.records)}
        return list(found.values())

    return await asyncio.to_thread(parse), "" if listing.complete else joined([listing.reason or ""])


async def read_one(gateway: Gateway, caller: Caller, conversation_id: str) -> Conversation:
    """Returns a conversation with its messages. With no `get` route, only a recent one can be found."""
    shape, reason = shape_of(gateway.pack, settings_of(gateway.pack).resource), ""
    if shape.resource.get:
        record = await get_record(gateway, caller, shape.name, conversation_id)
    else:
        listing = await list_records(gateway, caller, shape.name, Wanted(most=MOST_READ))
        record = next((each for each in listing.records if shape.id_of(each) == conversation_id), None)
        reason = listing.reason or ""
    if record is None:
        missing = Phrase(
            f"Channel {caller.channel} has no conversation with that ID.",
            f"{caller.channel} 채널에 그 ID의 상담 대화가 없습니다.",
        )
        raise NotFound("conversation_not_found", joined([missing, reason]))
    conversation = _parse(gateway.pack, record)
    await read_messages(gateway, caller, [conversation])
    return conversation


async def read_messages(gateway: Gateway, caller: Caller, conversations: Sequence[Conversation]) -> None:
    """Fills in `messages`, which costs a request for each conversation if the pack has a `transcript`."""
    pack, settings = gateway.pack, settings_of(gateway.pack)
    unread = [each for each in conversations if each.messages is None]

    def from_records() -> None:
        for each in unread:
            each.messages = _messages(pack, each.record)

    async def from_route(conversation: Conversation) -> None:
        method, path = pack.path_for(settings.transcript or "", caller.channel or "", conversation.id)
        reply = await gateway.read(
            caller, Call(method, path, dict(settings.transcript_query)), validate=False
        )
        if not reply.ok and reply.status not in (404, 410):
            failed = Phrase(
                "Could not read a conversation's messages.", "상담 대화의 메시지를 읽지 못했습니다."
            )
            raise UpstreamError("upstream_error", joined([failed, reply.reason or ""]))
        conversation.messages = _messages(pack, reply.data) if reply.ok else []

    await (for_each(gateway, unread, from_route) if settings.transcript else asyncio.to_thread(from_records))


async def read_answers(reader: Reader) -> dict[Source, Answer]:
    """Returns every record that the bot can answer from."""
    found = {}
    for name, answers in settings_of(reader.gateway.pack).answers.items():
        read = await read_shown(reader, name, (answers.text or "").partition(".")[0].__eq__)
        for record_id, record in read.shown.items():
            found[Source(name, record_id)] = answer_of(reader.gateway.pack, name, record)
    return found


def answer_of(pack: Pack, resource: str, record: Record) -> Answer:
    shape, path = shape_of(pack, resource), settings_of(pack).answers[resource].text
    text = storable(as_text(at(record, path))) if path and not shape.hides(path) else None
    return Answer(shape.label(record), text)


def _parse(pack: Pack, record: Record) -> Conversation:
    settings = settings_of(pack)
    shape = shape_of(pack, settings.resource)
    assert shape.resource.filter
    outcome = next((name for name, test in settings.outcomes.items() if pick(test, record)), None)
    rating = as_number(pick(settings.rating, record)) if settings.rating else None
    is_poor = rating is not None and settings.poor_rating is not None and rating <= settings.poor_rating
    resources = {each.type or name: name for name, each in settings.answers.items()}
    sources, failure = [], None
    for each in _objects(pick(settings.sources, record) if settings.sources else None):
        if source_id := storable(as_text(each.get("id"))):
            kind = storable(as_text(each.get("type")))
            sources.append(Source(resources.get(kind, kind), source_id))
            if step := storable(as_text(each.get("failed_step"))):
                failure = sources[-1], step, storable(as_text(each.get("error")))
    return Conversation(
        id=shape.id_of(record) or "",
        time=time_of(record.get(shape.resource.filter.time or "")),
        outcome=outcome,
        rating=None if rating is None else float(rating),
        failed=outcome in ("handed_off", "abandoned") or is_poor,
        sources=tuple(sources),
        failure=failure,
        record=record,
    )


def _messages(pack: Pack, data: Any) -> list[Message]:
    """Leaves out the messages with no text, and those of any other role, such as the system's."""
    settings = settings_of(pack)
    roles = {as_text(name): role for role in _ROLES for name in settings.roles.get(role, [role])}
    return [
        Message(role=role, text=storable(text))
        for each in _objects(pick(settings.messages, hide_fields(data, pack.config.hide)))
        if (role := roles.get(as_text(each.get("role")))) and (text := as_text(each.get("text")).strip())
    ]


def _objects(value: Any) -> list[Record]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
