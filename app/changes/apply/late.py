"""Keeps the API's answers when a run loses its lease before it could store them.

The run that takes over finds those writes still `sending`, and calls them unknown. While any run applies the
set, the ledger is that run's alone. Afterwards the answers settle the items that are still unknown, under the
same locks as a person's decision. No item goes back to `pending`, so nothing can be sent because of this.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import sqlalchemy as sa

from ...core.calls import Record
from ...storage import audit
from ...storage.database import Database
from ...storage.ledger_tables import change_items as items
from ...storage.tables import chats
from .. import decisions, ledger
from ..accepted import ACCEPTED
from ..parts import whole as wholes
from ..parts.whole import Whole
from .recorder import Unsaved


async def hand_in(db: Database, change: Whole, unsaved: Unsaved, *, may_repeat: bool) -> bool:
    """Stores the answers that `unsaved` holds. Returns False if it must wait for another run to end.

    With `may_repeat`, the other run may have sent a write again under its idempotency key, so a refusal of
    the first request proves nothing.
    """
    answers = {
        key: state
        for key, state in unsaved.states.items()
        if key in unsaved.sent and (state["status"] == "done" or (_is_final(state) and not may_repeat))
    }
    if not answers:
        return True
    if _is_applying(await db.read(partial(wholes.load, change_id=change.id))):
        return False
    return await db.write(partial(_store, change, answers, unsaved.audit_rows), durable=True)


def _is_final(state: Record) -> bool:
    return bool(state["status"] == "failed" or state["code"] == ACCEPTED)


def _is_applying(whole: Whole | None) -> bool:
    return whole is not None and any(part.status == "applying" for part in whole.parts)


def _store(
    change: Whole,
    answers: Mapping[tuple[str, int], Record],
    rows: Sequence[audit.Row],
    connection: sa.Connection,
) -> bool:
    connection.execute(sa.select(chats.c.id).where(chats.c.id == change.first.chat_id).with_for_update())
    whole = wholes.load(connection, change.id, lock=True)
    if whole is None or _is_applying(whole):
        return whole is None
    audit.record_once(connection, *rows)
    settled = []
    for part in whole.parts:
        if indexes := [index for part_id, index in answers if part_id == part.id]:
            unanswered = items.c.status == "unknown", items.c.code == "no_answer"
            states = [
                answers[part.id, item.index]
                for item in ledger.read(connection, part, ledger.at(indexes), *unanswered)
                if item.attempt == answers[part.id, item.index]["attempt"]
            ]
            ledger.store(connection, states)
            settled += [part] if states else []
    if settled:
        decisions.account_for(connection, whole, settled, written=True)
        decisions.tell(connection, whole, "The API's answers to unknown items were recovered.")
        ledger.save(connection, *settled)
    return True
