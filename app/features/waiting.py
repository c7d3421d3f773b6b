"""Shows a user that their run is waiting for its turn at heavy work."""

from contextlib import AbstractContextManager

from ..core.events import Activity
from ..core.phrases import localize
from ..core.text import new_id
from ..core.turns import WAITING, telling
from ..sessions.journal import Journal


class Waiting(Activity):
    type = "waiting"
    waiting: bool
    """False once the run has got its turn."""
    detail: str


def showing_waits(journal: Journal) -> AbstractContextManager[None]:
    """Shows a card for as long as any job that begins in the block is waiting."""
    card, jobs = "", 0

    async def show(waiting: bool) -> None:
        nonlocal card, jobs
        jobs += 1 if waiting else -1
        if waiting and jobs == 1:
            card = new_id("waiting")
        elif jobs:
            return
        await journal.show(card, Waiting(waiting=waiting, detail=localize(WAITING, journal.chat.language)))

    return telling(show)
