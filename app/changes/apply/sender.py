"""Sends a change set's pending items, each at most once: claim, send, record."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...core.calls import CallOutcome
from ...core.errors import BadInput, Blocked, UpstreamError
from ...core.phrases import Phrase, joined
from ...records.snapshot import Reader
from ...sessions.journal import Journal
from ...upstream.auth.tokens import ReconnectNeeded
from ...upstream.replies import WriteResult
from .. import ledger
from ..model import ChangeSet, Item
from . import reconcile
from .grounds import Grounds
from .reconcile import Verdict
from .recorder import Recorder

FAILURES_IN_A_ROW = 10
_THROTTLED_IN_A_ROW = 12
_ATTEMPTS = 4
_BACKOFF = 0.25
_PAGE = 500


class Sender:
    def __init__(
        self, journal: Journal, change: ChangeSet, reader: Reader, recorder: Recorder, grounds: Grounds
    ) -> None:
        self.error: Exception | None = None
        """What made it stop early, other than the run being stopped."""
        self._journal = journal
        self._change = change
        self._reader = reader
        self._recorder = recorder
        self._grounds = grounds
        self._gateway = reader.gateway
        self._writes = reader.gateway.pack.config.writes
        self._width = 1 if change.ordered else self._writes.concurrency
        self._queue: deque[Item] = deque()
        self._last_queued = -1
        self._refilling = asyncio.Lock()
        self._waiting: set[asyncio.Task[Any]] = set()
        self._failures: list[int | str | None] = []
        self._throttled = 0

    async def run(self) -> None:
        """Sends until nothing is left or in flight. A stop ends every wait, but never a request."""
        watcher = asyncio.create_task(self._journal.stop.wait())
        watcher.add_done_callback(lambda _: self._interrupt())
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(self._width):
                    group.create_task(self._work())
        finally:
            watcher.cancel()

    @property
    def _halted(self) -> bool:
        return self.error is not None or self._journal.stop.is_set()

    def _halt(self, error: Exception) -> None:
        self.error = self.error or error
        self._interrupt()

    def _interrupt(self) -> None:
        for task in self._waiting:
            task.cancel()

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        task = asyncio.current_task()
        if task is None or self._halted:
            raise asyncio.CancelledError
        self._waiting.add(task)
        try:
            yield
        finally:
            self._waiting.discard(task)

    async def _work(self) -> None:
        try:
            while not self._halted and (item := await self._next()):
                if await self._is_due(item):
                    await self._send(item)
        except Exception as error:
            self._halt(error)

    async def _next(self) -> Item | None:
        async with self._refilling:
            if not self._queue:
                self._queue += await self._reader.db.read(
                    lambda c: ledger.read(
                        c, self._change, status="pending", after=self._last_queued, limit=_PAGE
                    )
                )
                self._last_queued = self._queue[-1].index if self._queue else self._change.size
            return self._queue.popleft() if self._queue else None

    async def _is_due(self, item: Item) -> bool:
        verdict = None
        with self._interruptible():
            try:
                if item.needs:
                    await self._recorder.flush()
                    needed = await self._reader.db.read(
                        lambda c: ledger.read(c, self._change, ledger.at(item.needs))
                    )
                    if any(other.status in ("pending", "unknown") for other in needed):
                        return False
                    await self._find_ids([other for other in needed if other.index in item.references])
                    verdict = reconcile.resolve(self._reader, self._change.id, item, needed)
                verdict = verdict or await reconcile.before_sending(self._reader, item)
                verdict = verdict or await self._grounds.objection(self._reader, item)
            except Blocked as refusal:
                verdict = Verdict("failed", refusal.code, refusal.detail)
        if verdict and verdict.status == "failed" and item.code == "no_answer":
            # That the repeat cannot be sent says nothing of what became of the first request.
            verdict = Verdict("unknown", item.code, verdict.reason)
        if verdict:
            self._recorder.record(item, *verdict)
            if verdict.code == "unreadable":
                self._count_failure(verdict.code, verdict.reason)
        return verdict is None

    async def _find_ids(self, items: list[Item]) -> None:
        """Looks up the IDs of created records, where the API answered without the record."""
        if bare := [each for each in items if each.status == "done" and each.result is None]:
            await reconcile.look_up(Reader(self._reader.db, self._gateway, self._reader.caller), bare)

    async def _send(self, item: Item) -> None:
        key = f"{self._change.id}-{item.index}-{item.attempt}"
        attempts, in_doubt = 0, item.code == "no_answer"
        while True:
            with self._interruptible():
                if attempts:
                    await asyncio.sleep(_BACKOFF * 2 ** (attempts - 1))
                await self._gateway.pace(self._reader.caller)
            if self._halted or not await self._recorder.claim(item):
                return
            try:
                result = await self._gateway.write(self._reader.caller, item.call, key)
            except (Blocked, BadInput) as refusal:
                call = item.outcome("blocked", reason=refusal.detail)
                self._recorder.record(item, "failed", refusal.code, refusal.detail, call)
                return
            except ReconnectNeeded as problem:
                self._put_back(item, in_doubt, item.outcome("error", reason=problem.detail))
                raise
            in_doubt |= result.outcome == "unknown"
            attempts += result.outcome != "throttled"
            may_repeat = (
                result.outcome == "unknown" and self._writes.idempotency_header and attempts < _ATTEMPTS
            )
            if result.outcome not in ("throttled", "not_sent") and not may_repeat:
                self._finish(item, result, in_doubt)
                return
            self._put_back(item, in_doubt, _outcome(item, result))
            self._throttled += result.outcome == "throttled"
            if self._throttled >= _THROTTLED_IN_A_ROW * self._width:
                raise UpstreamError(
                    "rate_limited",
                    Phrase(
                        "The API keeps refusing writes as too many. Resume later.",
                        "API가 요청이 너무 많다며 쓰기를 계속 거부합니다. 나중에 재개해 주세요.",
                    ),
                )
            if attempts >= _ATTEMPTS:
                raise UpstreamError(
                    "upstream_unreachable",
                    joined([result.reason or ""])
                    or Phrase("The API could not be reached.", "API에 연결하지 못했습니다."),
                )

    def _put_back(self, item: Item, in_doubt: bool, call: CallOutcome) -> None:
        if in_doubt:
            self._recorder.record(
                item,
                "unknown",
                "no_answer",
                Phrase("It was sent, and no answer has come.", "전송했지만 응답을 받지 못했습니다."),
                call,
            )
        else:
            self._recorder.record(item, "pending", call=call)

    def _finish(self, item: Item, result: WriteResult, in_doubt: bool) -> None:
        self._throttled, call = 0, _outcome(item, result)
        if result.outcome == "done":
            self._failures.clear()
            reconcile.learn_from_reply(self._reader, item, result.data)
            self._recorder.record(item, "done", call=call)
            self._update_snapshot(item)
            return
        # The refusal of a repeat says nothing of what became of the first request.
        if in_doubt:
            self._recorder.record(item, "unknown", "no_answer", result.reason, call)
        else:
            self._recorder.record(item, "failed", "refused", result.reason, call)
        self._count_failure(result.status, result.reason)

    def _count_failure(self, kind: int | str | None, reason: str | None) -> None:
        if self._failures and self._failures[-1] != kind:
            self._failures.clear()
        self._failures.append(kind)
        if len(self._failures) >= FAILURES_IN_A_ROW:
            paused = Phrase(
                f"Paused after {FAILURES_IN_A_ROW} writes in a row failed alike.",
                f"쓰기 {FAILURES_IN_A_ROW}건이 잇달아 같은 이유로 실패해 일시 중지했습니다.",
            )
            raise UpstreamError("repeated_failure", joined([paused, reason or ""]))

    def _update_snapshot(self, item: Item) -> None:
        """Updates the snapshot, so that later items of an ordered set are checked against this write."""
        snapshot = self._reader.snapshots.get(item.resource or "")
        if snapshot and self._change.ordered and item.record_id is not None:
            if item.after is None:
                snapshot.remove(item.record_id)
            else:
                snapshot.put(item.record_id, item.after | (item.result or {}))


def _outcome(item: Item, result: WriteResult) -> CallOutcome:
    if result.outcome == "done":
        return item.outcome("ok", result.status)
    return item.outcome("unknown" if result.outcome == "unknown" else "error", result.status, result.reason)
