"""The run that applies a change set: its first part alone, then the others side by side, then the outcome.

A set of one channel is a set with one part. A part that is behind others in its channel keeps its place
while the rest go on, and the run parks once only such parts are left.
"""

import asyncio
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import sqlalchemy as sa

from ...core.errors import Problem, Unavailable
from ...core.events import Draft
from ...core.phrases import Phrase, joined
from ...sessions import chats
from ...sessions.journal import Journal
from ...sessions.lease import LeaseLost
from ...storage.database import Database
from ...storage.ledger_tables import change_items as items
from ...upstream.auth.tokens import ReconnectNeeded
from ...upstream.gateway import Gateway
from .. import ledger
from ..model import FIRST_PART_FAILED, STOPPED, ChangeSet, Item, Pause, Tally
from ..parts import whole as wholes
from ..parts import wording
from ..parts.views import whole_view
from ..parts.whole import Whole
from ..wording import EXAMPLES
from . import late
from .applier import Applier, Shared
from .grounds import Derive
from .sender import FAILURES_IN_A_ROW

_POLL_SECONDS = 0.5
_PARTS_SHOWN_A_SECOND = 200
_BROKEN = Pause(
    "internal",
    Phrase(
        "Something went wrong in the server. Resume to carry on.",
        "서버에서 문제가 생겼습니다. 재개하면 이어서 진행합니다.",
    ),
)
_KEEPS_FAILING = Pause(
    "repeated_failure",
    Phrase(
        f"Paused after nothing could be written in {FAILURES_IN_A_ROW} channels in a row.",
        f"채널 {FAILURES_IN_A_ROW}개에서 잇달아 아무것도 반영하지 못해 일시 중지했습니다.",
    ),
)


class ApplyRun:
    _whole: Whole

    def __init__(
        self, db: Database, gateway: Gateway, journal: Journal, derivers: Mapping[str, Derive]
    ) -> None:
        self._concurrency = gateway.pack.config.writes.concurrency
        self._shared = Shared(db, gateway, journal, derivers, asyncio.Semaphore(self._concurrency))
        self._journal = journal
        self._held: Pause | None = None
        """Why the parts that have not begun are to wait for the user."""
        self._error: Exception | None = None
        self._outage: Unavailable | None = None
        self._failures = 0

    async def run(self) -> None:
        journal = self._journal
        whole = await self._shared.db.read(partial(wholes.load, change_id=journal.run.input["change"]))
        if whole is None or whole.first.apply_run != journal.run.id:
            return
        self._whole = whole
        may_repeat = bool(self._shared.gateway.pack.config.writes.idempotency_header)
        journal.hand_in = partial(
            late.hand_in, self._shared.db, whole, self._shared.unsaved, may_repeat=may_repeat
        )
        if self._applying:
            showing = asyncio.create_task(self._show_progress())
            try:
                await self._apply()
            finally:
                showing.cancel()
                await asyncio.gather(showing, return_exceptions=True)
            if self._outage:
                raise self._outage
            if cause := STOPPED if journal.run.cancel and not self._error else self._held:
                await self._close(self._applying, cause)
        elif any(entry.kind == "text" for entry in journal.entries):
            return
        if not self._applying:
            await self._announce()
        # A server that is stopping leaves the set, and its turns, to the next attempt.
        elif not journal.stop.is_set():
            journal.parks = True
            if whole.has_parts:
                await journal.append(self._card(whole))
        if self._error:
            raise self._error

    @property
    def _applying(self) -> list[ChangeSet]:
        return [part for part in self._whole.parts if part.status == "applying"]

    async def _apply(self) -> None:
        parts = self._whole.parts
        alone = self._journal.run.input.get("first") if self._whole.has_parts else self._whole.id
        first = next((part for part in parts if part.id == alone), None)
        if first and first.status == "applying":
            await self._attempt(first)
        if self._outage:
            return
        if first is None or first.status in ("applied", "undone"):
            await self._apply_side_by_side()
        elif first.status != "applying" and not self._held:
            why = joined([FIRST_PART_FAILED.detail, first.pause.detail if first.pause else ""])
            self._held = FIRST_PART_FAILED._replace(detail=why)

    async def _apply_side_by_side(self) -> None:
        # Parts that have a place already go first, since other people's sets may be waiting behind them.
        due = deque(sorted(self._applying, key=lambda part: part.turn is None))
        behind: deque[tuple[float, ChangeSet]] = deque()
        busy = 0

        async def work() -> None:
            nonlocal busy
            while (due or (behind and busy)) and not (self._held or self._journal.stop.is_set()):
                if behind and behind[0][0] < time.monotonic():
                    part = behind.popleft()[1]
                elif due:
                    part = due.popleft()
                else:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._journal.stop.wait(), _POLL_SECONDS / 5)
                    continue
                busy += 1
                await self._attempt(part)
                busy -= 1
                if part.status == "applying":
                    behind.append((time.monotonic() + _POLL_SECONDS, part))

        try:
            async with asyncio.TaskGroup() as group:
                # Twice as many as may send, so that no request waits for another part's commits.
                for _ in range(min(2 * self._concurrency, len(due))):
                    group.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _attempt(self, part: ChangeSet) -> None:
        """Applies a part. If the database fails, the other parts wind up, so that none loses an answer."""
        try:
            await self._apply_part(part)
        except Unavailable as error:
            self._outage = error
            self._journal.stop.set()

    async def _apply_part(self, part: ChangeSet) -> None:
        """Applies a part and closes it, unless it must wait for its turn or the attempt is winding up."""
        journal, before, cause = self._journal, self._whole.tallies[part.id], None
        try:
            had_turn = await self._applier(part).apply()
        except LeaseLost:
            raise
        except Problem as problem:
            if problem.code == "database_unavailable":
                raise
            cause = Pause(problem.code, problem.detail)
            if isinstance(problem, ReconnectNeeded):
                self._error, self._held = self._error or problem, cause
        except Exception as error:
            self._error, self._held, cause = self._error or error, _BROKEN, _BROKEN
        else:
            if journal.run.cancel:
                cause = STOPPED
            elif not had_turn or journal.stop.is_set():
                return
        # A commit that failed may have left the parts in memory ahead of those that are stored.
        if self._outage:
            return
        await self._close([part], cause)
        if self._whole.tallies[part.id].count("done") > before.count("done") or part.status == "applied":
            self._failures = 0
        elif before.count("pending") and not (cause and cause.code == "channel_forbidden"):
            self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            self._held = self._held or _KEEPS_FAILING

    def _applier(self, part: ChangeSet) -> Applier:
        def card(tally: Tally) -> Sequence[Draft]:
            self._whole.tallies[part.id] = tally
            return () if self._whole.has_parts else [self._card(self._whole)]

        return Applier(self._shared, part, card)

    async def _show_progress(self) -> None:
        """Shows a set with parts, each time that it has changed, and less often the larger its card is."""
        shown = None
        while self._whole.has_parts:
            if (card := self._card(self._whole)) != shown:
                with suppress(Unavailable):
                    await self._journal.append(card)
                    shown = card
            await asyncio.sleep(max(_POLL_SECONDS, len(self._whole.parts) / _PARTS_SHOWN_A_SECOND))

    async def _close(self, parts: Sequence[ChangeSet], cause: Pause | None) -> None:
        """Closes the parts. The commit that closes the last one also tells the model the outcome."""

        def work(connection: sa.Connection) -> None:
            for part in parts:
                self._whole.tallies[part.id] = self._applier(part).close(connection, cause)
            if not self._applying:
                whole, troubled = self._outcome(connection)
                facts = [wording.fact(whole, troubled)]
                original = wholes.load(connection, whole.undo_of) if whole.undo_of else None
                # A set of another chat keeps its title, and its other channels, to itself.
                if original and original.first.chat_id == whole.first.chat_id:
                    facts.append(wording.fact(original))
                chats.add_notice(connection, whole.first.chat_id, "\n".join(facts))

        if parts:
            await self._journal.transact(work, durable=len(self._applying) <= len(parts))

    def _outcome(self, connection: sa.Connection) -> tuple[Whole, list[Item]]:
        """Returns the set as it is stored, and the first of its items that failed or are unknown."""
        whole, troubled = wholes.load(connection, self._whole.id) or self._whole, list[Item]()
        for part in whole.parts:
            if (room := EXAMPLES - len(troubled)) and whole.tallies[part.id].count("failed", "unknown"):
                own = ledger.read(connection, part, items.c.status.in_(("failed", "unknown")), limit=room)
                for item in own if whole.covers_several else ():
                    item.label = f"{part.channel} · {item.label}"
                troubled += whole.numbered(part, own)
        return whole, troubled

    async def _announce(self) -> None:
        whole, troubled = await self._shared.db.read(self._outcome)
        self._journal.defer(self._card(whole))
        await self._journal.say(wording.outcome(whole, troubled), covers=whole.id)

    def _card(self, whole: Whole) -> Draft:
        pack, journal = self._shared.gateway.pack, self._journal
        return whole_view(pack, whole, journal.run.principal, journal.chat.language).draft(whole.id)
