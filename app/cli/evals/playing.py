"""Plays one case through the public routes, and collects what happened."""

import asyncio
import base64
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx2
import sqlalchemy as sa

from ...core.errors import Problem
from ...core.events import Entry
from ...core.identity import Caller, Principal
from ...core.phrases import Phrase, joined
from ...core.text import new_id
from ...features.resources import read_whole
from ...packs.cases import Case, Turn
from ...runtime.services import AppServices
from ...sessions import chats, log
from ...storage.tables import runs

Json = dict[str, Any]
USER = Principal(user="eval", channels=None, role="editor")


@dataclass
class Outcome:
    entries: list[Entry] = field(default_factory=list)
    changes: list[Json] = field(default_factory=list)
    items: list[Json] = field(default_factory=list)
    tokens: int = 0
    trouble: str | None = None
    """Why the case did not reach its end."""
    records: dict[str, list[Json] | str] = field(default_factory=dict)
    """What the API holds at the end, of each resource that the case asks about, or why that is unknown."""
    model_calls: int = 0


class Player:
    def __init__(
        self, services: AppServices, http: httpx2.AsyncClient, case: Case, folder: Path, environment: str
    ) -> None:
        self._http, self._case, self._folder = http, case, folder
        self._target: Json = {"channels": case.channels} if case.channels else {"channel": case.channel}
        self._target["environment"] = environment
        self._db, self._gateway, self._chat = services.db, services.gateway, ""

    async def play(self, seconds: float) -> Outcome:
        trouble = None
        try:
            async with asyncio.timeout(seconds):
                for turn in self._case.turns:
                    await self._take(turn)
                    await self._ended()
        except Problem as problem:
            trouble = f"{problem.code}: {problem.detail}"
        except TimeoutError:
            trouble = f"It was stopped after {seconds:g} seconds."
            if self._chat:
                await self._http.post(f"/v1/chats/{self._chat}/cancel")
        if not self._chat:
            return Outcome(trouble=trouble)
        entries, chat = await self._db.read(
            lambda c: (log.read(c, self._chat), chats.get(c, self._chat, None))
        )
        changes = await self._changes()
        items = [item for change in changes for item in await self._all(f"/v1/changes/{change['id']}/items")]
        caller = Caller(USER, chat.environment, chat.channel)
        names = {each.resource for each in self._case.expect.records}
        records = {name: await self._records(caller, chat.channels, name) for name in names}
        return Outcome(entries, changes, items, chat.usage.budgeted, trouble, records, chat.usage.model_calls)

    async def _records(self, caller: Caller, channels: list[str], resource: str) -> list[Json] | str:
        try:
            callers = [*map(caller.in_channel, channels)] or [caller]
            return [record for each in callers for record in await read_whole(self._gateway, each, resource)]
        except Problem as problem:
            return problem.detail

    async def _take(self, turn: Turn) -> None:
        files = [(Path(name).name, (self._folder / name).read_bytes()) for name in turn.files]
        if turn.approve:
            change = next((each for each in await self._changes() if each["can"]["approve"]), None)
            if change is None:
                raise Problem(
                    "nothing_to_approve",
                    Phrase(
                        "No change set awaited this user's approval.",
                        "이 사용자의 승인을 기다리는 변경안이 없습니다.",
                    ),
                )
            await self._post(f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
        elif turn.inbound is not None:
            attached = [{"name": name, "content": base64.b64encode(data).decode()} for name, data in files]
            event = {"id": new_id("event"), "thread": "eval", "source": "email", "text": turn.inbound}
            received = await self._post(
                "/v1/inbound", json={**event, **self._target, "attachments": attached}
            )
            self._chat = received.json()["chat_id"]
        else:
            if not self._chat:
                self._chat = (await self._post("/v1/chats", json=self._target)).json()["id"]
            path = f"/v1/chats/{self._chat}"
            ids = [(await self._post(f"{path}/files", files={"file": each})).json()["id"] for each in files]
            await self._post(f"{path}/messages", json={"text": turn.say, "files": ids})

    async def _ended(self) -> None:
        """Waits for the chat's runs, and raises the failure of the newest."""
        going = sa.select(runs.c.id).where(runs.c.status.in_(("queued", "running")))
        while await self._db.read(lambda connection: connection.scalar(going)):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        entries = await self._db.read(lambda connection: log.read(connection, self._chat))
        end = next(entry.data for entry in reversed(entries) if entry.kind == "finished")
        if end["status"] == "failed":
            raise Problem(end["code"], joined([end["message"]]))

    async def _changes(self) -> list[Json]:
        return await self._all(f"/v1/chats/{self._chat}/changes")

    async def _all(self, path: str) -> list[Json]:
        found: list[Json] = []
        query: Json = {}
        while True:
            page = _accepted(await self._http.get(path, params=query)).json()
            found += page["items"]
            if page.get("next") is None:
                return found
            query = {"after": page["next"]}

    async def _post(self, path: str, **options: Any) -> httpx2.Response:
        return _accepted(await self._http.post(path, **options))


def _accepted(response: httpx2.Response) -> httpx2.Response:
    if not response.is_success:
        problem = response.json()
        raise Problem(problem["code"], joined([problem["detail"]]))
    return response
