"""A plan while it runs: what its steps share, and the one way that they change the workspace."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...core.events import Draft
from ...features.context import RunContext
from ...files.store import File, Origin
from ...packs.scenes import Scene
from ...sessions.workspace import Claim, Item, Plan, Workspace
from .views import plan_view

WORKERS_AT_ONCE = 6


@dataclass
class Job:
    context: RunContext
    workspace: Workspace
    plan: Plan
    running: set[int] = field(default_factory=set)
    parts: dict[int, list[str]] = field(default_factory=dict)
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(WORKERS_AT_ONCE))
    _committing: asyncio.Lock = field(default_factory=asyncio.Lock)

    def scene(self, step: int) -> Scene:
        return self.context.services.pack.scenes[self.plan.steps[step - 1].scene]

    async def commit(
        self, put: Sequence[Item] = (), drop: Sequence[Item] = (), claims: Sequence[Claim] = ()
    ) -> None:
        """Stores the change and the plan's card in one transaction, so a marker never lacks its results."""
        await asyncio.shield(self._commit(list(put), list(drop), claims))

    async def wait_for_commits(self) -> None:
        """Waits for the commits that a cancel has left under way."""
        async with self._committing:
            return

    async def _commit(self, put: list[Item], drop: list[Item], claims: Sequence[Claim]) -> None:
        async with self._committing:
            put += self._numbered(claims)
            after = Workspace(self.workspace.chat_id, self.workspace.records.values())
            after.apply(put, drop)
            await self.context.journal.transact(lambda c: after.store(c, put, drop), self.activity(after))
            self.workspace = after

    def activity(self, workspace: Workspace) -> Draft:
        view = plan_view(workspace, self.plan, self.context.journal.chat.language, self.running, self.parts)
        return view.draft(f"plan_{self.plan.number}_{self.context.journal.run.id}")

    async def save(self, name: str, text: str, origin: Origin) -> File:
        chat = self.context.journal.chat
        return await self.context.services.files.add(chat.id, chat.owner, name, text.encode(), origin)

    async def file(self, file_id: str) -> File:
        chat = self.context.journal.chat
        return await self.context.services.files.get(file_id, chat.owner, chat.id)

    async def text(self, file_id: str) -> str:
        return (await self.context.services.files.content(await self.file(file_id))).decode()

    def _numbered(self, claims: Sequence[Claim]) -> list[Claim]:
        """Numbers the new claims. Claims are only added, so a cited number keeps its meaning."""
        earlier = self.workspace.all(Claim)
        known = {(each.claim, each.source, each.quote) for each in earlier}
        new = {key: each for each in claims if (key := (each.claim, each.source, each.quote)) not in known}
        return [
            each.model_copy(update={"number": n}) for n, each in enumerate(new.values(), len(earlier) + 1)
        ]
