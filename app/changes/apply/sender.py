"""Sends a change set's pending items, each at most once: claim, send, record."""

import asyncio
import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ...core.calls import Call, CallOutcome, Outcome
from ...core.errors import BadInput, Blocked, UpstreamError
from ...core.phrases import Phrase, joined
from ...records.reader import Reader
from ...sessions.journal import Journal
from ...upstream.auth.tokens import ReconnectNeeded
from ...upstream.replies import WriteResult
from .. import ledger
from ..accepted import ACCEPTED, SENT_EARLIER, AcceptedWrites
from ..model import ChangeSet, Item
from . import bulk, jobs, reconcile
from .grounds import Grounds
from .reconcile import Verdict
from .recorder import Recorder

FAILURES_IN_A_ROW = 10
_THROTTLED_IN_A_ROW = 12
_ATTEMPTS = 4
_BACKOFF = 0.25
_PAGE = 500
_AUDITED: dict[str, Outcome] = {"done": "ok", "accepted": "ok", "unknown": "unknown", "web_page": "unknown"}
_NO_ETAG = Phrase(
    "The pack asks for If-Match, but the API gave the record without an ETag.",
    "팩에 if_match가 설정되어 있지만 API가 레코드의 ETag를 주지 않았습니다.",
)
_CHANGED_MEANWHILE = Phrase(
    "The record was changed by someone else just before this write.",
    "반영하기 직전에 다른 곳에서 레코드가 변경되었습니다.",
)


class Sender:
    def __init__(
        self,
        journal: Journal,
        change: ChangeSet,
        reader: Reader,
        recorder: Recorder,
        grounds: Grounds,
        accepted: AcceptedWrites,
        room: asyncio.Semaphore,
    ) -> None:
        self.error: Exception | None = None
        """What made it stop early, other than the run being stopped."""
        self._journal = journal
        self._change = change
        self._reader = reader
        self._recorder = recorder
        self._grounds = grounds
        self._accepted = accepted
        self._room = room
        """Keeps the parts of one set, together, within the pack's `writes.concurrency`."""
        self._gateway = reader.gateway
        self._writes = reader.gateway.pack.config.writes
        self._width = 1 if change.ordered else min(self._writes.concurrency, change.size)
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
            while not self._halted and (batch := await self._next()):
                async with self._room:
                    if due := [item for item in batch if await self._is_due(item)]:
                        await self._send(due)
        except Exception as error:
            self._halt(error)

    async def _next(self) -> list[Item]:
        """Returns the items of the next request: one, or several for a `bulk` route."""
        async with self._refilling:
            batch: list[Item] = []
            while await self._refill() and (not batch or bulk.may_join(self._reader, batch, self._queue[0])):
                batch.append(self._queue.popleft())
            return batch

    async def _refill(self) -> bool:
        if not self._queue and self._last_queued < self._change.size:
            self._queue += await self._reader.db.read(
                lambda c: ledger.read(c, self._change, status="pending", after=self._last_queued, limit=_PAGE)
            )
            self._last_queued = self._queue[-1].index if len(self._queue) == _PAGE else self._change.size
        return bool(self._queue)

    async def _is_due(self, item: Item) -> bool:
        verdict, needed = None, []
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
                verdict = verdict or await reconcile.before_sending(self._reader, item, needed)
                verdict = verdict or await self._grounds.objection(self._reader, item)
            except Blocked as refusal:
                verdict = Verdict("failed", refusal.code, refusal.detail)
        if not verdict and (reason := self._accepted.objection(item)):
            verdict = (
                Verdict("unknown", item.code, reason)
                if item.code == "no_answer"
                else Verdict("skipped", SENT_EARLIER, reason)
            )
        if not verdict and self._etag(item) == "":
            verdict = Verdict("failed", "unreadable", _NO_ETAG)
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

    def _etag(self, item: Item) -> str | None:
        """Returns the ETag that the item's record was just read with, or "" if it is needed and missing."""
        if (
            item.action not in ("update", "delete")
            or not self._reader.shape(item.resource or "").resource.if_match
        ):
            return None
        etag = self._reader.etags.get((item.resource or "", item.record_id or "")) or ""
        return etag if etag.isascii() and etag.isprintable() else ""

    async def _send(self, batch: Sequence[Item]) -> None:
        first, call = batch[0], bulk.call_for(self._reader, batch)
        key, etag = _idempotency_key(self._change, batch), self._etag(first)
        attempts, in_doubt = 0, first.code == "no_answer"
        while True:
            with self._interruptible():
                if attempts:
                    await asyncio.sleep(_BACKOFF * 2 ** (attempts - 1))
                await self._gateway.pace(self._reader.caller)
            if self._halted or not await self._recorder.claim(batch):
                return
            try:
                result = await self._gateway.write(self._reader.caller, call, key, etag)
            except (Blocked, BadInput) as refusal:
                self._recorder.audit_call(
                    CallOutcome(call.method, call.path, "blocked", reason=refusal.detail)
                )
                for item in batch:
                    self._recorder.record(item, "failed", refusal.code, refusal.detail)
                return
            except ReconnectNeeded as problem:
                self._recorder.audit_call(CallOutcome(call.method, call.path, "error", reason=problem.detail))
                self._put_back(batch, in_doubt)
                raise
            self._recorder.audit_call(_outcome(call, result))
            in_doubt |= result.outcome == "unknown"
            attempts += result.outcome != "throttled"
            unanswered = result.outcome == "unknown" and (result.status or 500) >= 500
            may_repeat = unanswered and self._writes.idempotency_header and attempts < _ATTEMPTS
            if result.outcome not in ("throttled", "not_sent") and not (may_repeat and len(batch) == 1):
                self._finish(batch, result, in_doubt)
                return
            self._put_back(batch, in_doubt)
            self._throttled += result.outcome == "throttled"
            if self._throttled >= _THROTTLED_IN_A_ROW * (
                1 if self._change.ordered else self._writes.concurrency
            ):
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

    def _put_back(self, batch: Sequence[Item], in_doubt: bool) -> None:
        for item in batch:
            if in_doubt:
                reason = Phrase("It was sent, and no answer has come.", "전송했지만 응답을 받지 못했습니다.")
                self._recorder.record(item, "unknown", "no_answer", reason)
            else:
                self._recorder.record(item, "pending")

    def _finish(self, batch: Sequence[Item], result: WriteResult, in_doubt: bool) -> None:
        self._throttled, in_batch = 0, len(batch) > 1
        results = bulk.results_for(self._reader, batch, result) if in_batch else [result]
        for item, own in zip(batch, results, strict=True):
            self._record(item, own, in_doubt, in_batch)
        if result.outcome == "web_page":
            raise UpstreamError("web_page", joined([result.reason or ""]))
        if any(each.outcome in ("done", "accepted") for each in results):
            self._failures.clear()
        # A conflict is about one record, and says nothing of the next.
        elif result.status != 412 or not self._etag(batch[0]):
            self._count_failure(result.status, results[0].reason)

    def _record(self, item: Item, result: WriteResult, in_doubt: bool, in_batch: bool) -> None:
        record = self._recorder.record
        if result.outcome == "done":
            reconcile.learn_from_reply(self._reader, item, result.data)
            record(item, "done")
            self._update_snapshot(item)
        elif result.outcome == "accepted":
            item.result = jobs.stored(result, in_batch)
            record(item, "unknown", ACCEPTED, jobs.NOT_FINISHED)
        # The refusal of a repeat says nothing of what became of the first request.
        elif in_doubt or result.outcome != "failed":
            record(item, "unknown", "no_answer", result.reason)
        elif in_batch and bulk.is_refusal(result):
            record(item, "unknown", bulk.BATCH_REFUSED, result.reason)
        elif result.status == 412:
            record(item, "failed", "conflict", _CHANGED_MEANWHILE if self._etag(item) else result.reason)
        else:
            record(item, "failed", "refused", result.reason)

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


def _idempotency_key(change: ChangeSet, batch: Sequence[Item]) -> str:
    key = f"{change.id}-{batch[0].index}-{batch[0].attempt}"
    rows = hashlib.sha256(str([item.index for item in batch]).encode()).hexdigest()[:12]
    return f"{key}-{rows}" if batch[1:] else key


def _outcome(call: Call, result: WriteResult) -> CallOutcome:
    outcome = _AUDITED.get(result.outcome, "error")
    return CallOutcome(call.method, call.path, outcome, result.status, result.reason)
