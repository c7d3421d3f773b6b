"""Restarts the work that stopped because a user's account was not connected."""

from dataclasses import dataclass

from ..changes.approvals import Approvals
from ..core.identity import Principal
from ..upstream.auth.tokens import ReconnectNeeded
from .chats import Chats
from .intake import Intake


@dataclass(frozen=True)
class Reconnecting:
    _chats: Chats
    _intake: Intake
    _approvals: Approvals

    async def resume(self, user: Principal, chat_id: str, environment: str) -> str | None:
        """Restarts a chat's last run if it ended for want of this account, and returns the new run's ID."""
        run = await self._chats.run_ended_by(user, chat_id, environment, ReconnectNeeded().code)
        if run and run.kind == "apply":
            return (await self._approvals.resume(user, run.input["change"], retry_failed=False)).run
        return (await self._intake.retry(user, chat_id)).id if run else None
