"""Declares chat commands."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ..core.phrases import Phrase
from ..packs.pack import Pack
from .context import RunContext

Handler = Callable[[RunContext, str], Awaitable[None]]
Effect = Literal["reads", "proposes", "selects", "schedules"]
"""The most that a command can do. No command approves: only a route does."""


@dataclass(frozen=True)
class Command:
    """A chat command. `run` gets the text after the name, and a `Problem` that it raises is the reply."""

    name: str
    usage: str
    description: Phrase
    run: Handler
    effect: Effect | None = None
    """A command that does not state its effect is for the user alone."""
    verbatim: bool = False
    """The text keeps its lines and spacing."""
    has_tool: bool = False
    """The model has a tool for the same job, so the command is left out of the list that it reads."""
    hint: str = ""
    """A few words for that list, which is sent with every request, where the name and usage do not tell."""
    fits: Callable[[Pack], bool] = bool
    """Whether a pack has what the command works on. Otherwise the command does not exist there."""

    @property
    def open_to_model(self) -> bool:
        return self.effect in ("reads", "proposes")

    @property
    def synopsis(self) -> str:
        return f"/{self.name} {self.usage}".strip()

    async def __call__(self, context: RunContext, text: str) -> None:
        await self.run(context, text.strip() if self.verbatim else " ".join(text.split()))


def command(
    name: str,
    usage: str,
    description: Phrase,
    effect: Effect | None = None,
    *,
    verbatim: bool = False,
    has_tool: bool = False,
    hint: str = "",
) -> Callable[[Handler], Command]:
    """Makes a function the command `/name`. The registry finds it in any module of `features`."""
    return partial(
        Command, name, usage, description, effect=effect, verbatim=verbatim, has_tool=has_tool, hint=hint
    )


def split_command(text: str) -> tuple[str, str] | None:
    """Returns a command's name and the text after it. A path such as /orders/7 is no command."""
    first, *rest = text.split(maxsplit=1) or [""]
    if not first.startswith("/") or not first[1:].replace("-", "").isalpha():
        return None
    return first[1:].lower(), "".join(rest)
