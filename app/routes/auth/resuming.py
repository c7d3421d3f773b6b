"""Takes up what stopped because a user's account was not connected."""

import sqlalchemy as sa

from ...sessions import chats, log, runs
from ...upstream.auth.tokens import ReconnectNeeded
from ..http.endpoint import UserRequest

_CODE = ReconnectNeeded().code


async def resume_after_connecting(request: UserRequest, chat_id: str, environment: str) -> str | None:
    """Returns the new run. Nothing starts unless the chat's newest run ended for want of this account."""

    def waiting(connection: sa.Connection) -> runs.Run | None:
        chat = chats.get(connection, chat_id, request.principal.user)
        last = log.read(connection, chat.id, log.last_seq(connection, chat.id))
        if chat.environment == environment and last and last[-1].data.get("code") == _CODE:
            return runs.get(connection, last[-1].run_id)
        return None

    run = await request.services.db.read(waiting)
    if run is None:
        return None
    if run.kind == "apply":
        decisions = request.services.changes.decisions
        _, run_id = await decisions.resume(request.principal, run.input["change"], retry_failed=False)
        await request.services.runs.dispatch(run_id)
        return run_id
    return (await request.services.intake.retry(request.principal, chat_id)).id
