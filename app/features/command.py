"""What a chat command is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..core.phrases import Phrase
from ..packs.checks import say
from ..packs.hooks import PackCommand
from .context import RunContext
from .pack_context import PackContext


@dataclass(frozen=True)
class Command:
    """`run` gets the text after the name. A `Problem` that it raises becomes the reply."""

    name: str
    usage: str
    description: Phrase
    run: Callable[[RunContext, str], Awaitable[None]]
    verbatim: bool = False
    """The text keeps its lines and spacing."""


def from_pack(declared: PackCommand) -> Command:
    async def run(context: RunContext, text: str) -> None:
        await declared.run(PackContext(context), text)

    english, korean = say(declared.description, "en"), say(declared.description, "ko")
    return Command(declared.name, declared.usage, Phrase(english, korean), run)
