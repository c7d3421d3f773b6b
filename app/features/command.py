"""Declares chat commands."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from ..core.phrases import Phrase
from .context import RunContext

Handler = Callable[[RunContext, str], Awaitable[None]]


@dataclass(frozen=True)
class Command:
    """A chat command. `run` gets the text after the name, and a `Problem` that it raises is the reply."""

    name: str
    usage: str
    description: Phrase
    run: Handler
    verbatim: bool = False
    """The text keeps its lines and spacing."""


def command(name: str, usage: str, description: Phrase) -> Callable[[Handler], Command]:
    """Makes a function the command `/name`. The registry finds it in any module of `features`."""
    return partial(Command, name, usage, description)
