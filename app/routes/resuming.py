"""Takes up what stopped because a user's account was not connected."""

import sqlalchemy as sa

from ..sessions import chats, log, runs
from ..upstream.tokens import ReconnectNeeded
from .endpoint import Ask

_CODE = ReconnectNeeded().code


async def resume_after_connecting(ask: Ask, chat_id: str, environment: str) -> str | None:
    """Returns the new run. Nothing starts unless the chat's newest run ended for want of this account."""

    def waiting(connection: sa.Connection) -> runs.Run | None:
        chat = chats.get(connection, chat_id, ask.principal.user)
        last = log.read(connection, chat.id, log.last_seq(connection, chat.id))
        if chat.environment == environment and last and last[-1].data.get("code") == _CODE:
            return runs.get(connection, last[-1].run_id)
        return None

    run = await ask.services.kit.db.read(waiting)
    if run is None:
        return None
    if run.kind == "apply":
        decisions = ask.services.kit.changes.decisions
        _, run_id = await decisions.resume(ask.principal, run.input["change"], retry_failed=False)
        await ask.services.runs.dispatch(run_id)
        return run_id
    return (await ask.services.intake.retry(ask.principal, chat_id)).id
