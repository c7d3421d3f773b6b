"""What a chat command is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..tools.context import RunContext


@dataclass(frozen=True)
class Command:
    """`run` gets the text after the name. A `Problem` that it raises becomes the reply."""

    name: str
    usage: str
    english: str
    korean: str
    run: Callable[[RunContext, str], Awaitable[None]]
