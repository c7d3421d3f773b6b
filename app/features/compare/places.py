"""Reads how a command names a channel in an environment."""

import re
from dataclasses import dataclass, replace

from ...core.errors import BadInput
from ...core.identity import Caller
from ...core.phrases import Phrase
from ..channels import ChosenChannel, note_read
from ..context import RunContext


@dataclass(frozen=True, slots=True)
class Place:
    caller: Caller
    id: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.id}, {self.caller.environment})"

    def shown(self) -> ChosenChannel:
        return ChosenChannel(id=self.id, name=self.name, environment=self.caller.environment)


async def find_place(context: RunContext, text: str) -> Place:
    """Reads `CHANNEL`, `CHANNEL@ENVIRONMENT`, or `ENVIRONMENT` for the chat's channel there."""
    environments, caller = context.services.pack.config.environments, context.caller
    text = re.sub('["“”]', "", text)
    query, _, environment = text.rpartition("@")
    if environment in environments:
        text, caller = query, replace(caller, environment=environment)
    channel = await context.services.channels.find(caller, text or context.require_channel())
    await note_read(context.journal, [channel.id])
    return Place(caller.in_channel(channel.id), channel.id, channel.name)


async def two_places(context: RunContext, first: str, second: str) -> tuple[Place, Place]:
    a, b = await find_place(context, first), await find_place(context, second)
    if a.caller == b.caller:
        detail = Phrase(
            "Those are the same channel. Name another.", "같은 채널입니다. 다른 채널을 적어 주세요."
        )
        raise BadInput("same_channel", detail)
    return a, b
