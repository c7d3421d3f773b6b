"""A person's decisions on change sets, and the dispatch of the runs that they start."""

from ..changes.decisions import Decisions
from ..changes.views import ChangeView
from ..core.identity import Principal
from .runs.manager import Runs


class Started(ChangeView):
    run: str


class Approvals:
    def __init__(self, decisions: Decisions, runs: Runs) -> None:
        self._decisions, self._runs = decisions, runs
        self.view, self.of_chat, self.reject = decisions.view, decisions.of_chat, decisions.reject

    async def approve(self, user: Principal, change_id: str, digest: str) -> Started:
        return await self._dispatch(*await self._decisions.approve(user, change_id, digest))

    async def resume(self, user: Principal, change_id: str, retry_failed: bool) -> Started:
        return await self._dispatch(*await self._decisions.resume(user, change_id, retry_failed))

    async def _dispatch(self, change: ChangeView, run_id: str) -> Started:
        await self._runs.dispatch(run_id)
        return Started(run=run_id, **dict(change))
