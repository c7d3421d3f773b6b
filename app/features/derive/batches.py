"""Has a model answer for every part of a job, in batches that run side by side.

Each answer is stored as it arrives, under a hash of its question. So a job that is asked again, after a Stop,
the end of a budget or a crash, pays only for what is left. The chat's log gets the progress and nothing else.
"""

import asyncio
import hashlib
import time
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ...core.errors import OverLimit, Problem, TooLarge, UpstreamError
from ...core.events import Activity, Draft
from ...core.phrases import Phrase, joined, localize
from ...core.text import compact_json, new_id
from ...packs.scenes import Scene
from ...sessions import answers
from ..budgets import require_budget, tokens_left
from ..concurrency import map_concurrently
from ..context import RunContext

MAX_ROWS = 20_000
AT_ONCE = 4
_BYTES_A_TOKEN = 4
_UPDATES = 40
_UPDATE_SECONDS = 1.0
_HOPELESS = 10
"""A job ends once this many parts have failed, if they are more than those that were answered."""
_ABOUT_THE_BATCH = ("scene_failed", "model_empty", "model_incomplete", "model_refused", "context_overflow")
"""The failures that other rows may not meet."""


@dataclass(frozen=True, slots=True)
class Part:
    """What gets one answer: a row, a few rows that are read together, or a stretch of a document."""

    text: str
    rows: int = 1
    """What it counts for in the progress."""
    channel: str | None = None
    """Parts of different channels never share a batch or an answer."""


@dataclass(frozen=True)
class Unanswered:
    reason: Phrase


class Question(ABC):
    """What a job asks about its parts, and how it reads a reply."""

    title: str
    scene: Scene
    most_parts = 1
    most_bytes = 0
    """A batch takes no further part past either of these."""
    file_ids: Sequence[str] = ()
    """The files that the parts come from."""

    def task(self, parts: Sequence[Part]) -> str:
        return "\n".join(part.text for part in parts)

    def answer_bytes(self, size: int) -> int:
        """Guesses how long the answer is for a part of `size` bytes."""
        return size

    @abstractmethod
    def read(self, parts: Sequence[Part], reply: Any) -> tuple[dict[int, Any], list[str]]:
        """Returns the sound answers, by their part's place in `parts`, and what is wrong with the others."""


class Derivation(Activity):
    type = "derivation"
    title: str
    status: Literal["running", "done", "stopped"] = "running"
    total: int
    done: int
    reused: int
    """Rows whose answers were stored already."""
    failed: int = 0
    estimate: int
    """About how many tokens the rows that were left at the start will take."""
    budget: int
    tokens: int = 0
    detail: str = ""
    """Why it stopped, unless the user stopped it."""
    file_ids: Sequence[str]


async def answer_all(context: RunContext, question: Question, parts: Sequence[Part]) -> list[Any]:
    """Returns, in order, each part's answer or its `Unanswered`.

    It raises `OverLimit` before a batch that the budget cannot cover, and keeps the answers so far.
    """
    context.require_model()
    keys = await asyncio.to_thread(_keys, question, parts)
    chat_id = context.journal.chat.id
    known = await context.services.db.read(lambda connection: answers.find(connection, chat_id, keys))
    job = await asyncio.to_thread(_Job, context, question, list(zip(keys, parts, strict=True)), known)
    await job.run()
    return [job.outcomes[key] for key in keys]


def require_few_enough(rows: int) -> None:
    if rows > MAX_ROWS:
        detail = Phrase(
            f"A model reads up to {MAX_ROWS:,} rows in one job, not {rows:,}. Choose fewer rows.",
            f"모델은 한 번에 {MAX_ROWS:,}행까지 읽을 수 있는데 {rows:,}행입니다. 행을 줄이세요.",
        )
        raise TooLarge("too_many_rows", detail)


def _keys(question: Question, parts: Sequence[Part]) -> list[str]:
    asked = hashlib.sha256(compact_json([question.scene.instructions, question.scene.output]).encode())
    keys = []
    for part in parts:
        digest = asked.copy()
        digest.update(compact_json([part.channel, part.text]).encode())
        keys.append(digest.hexdigest()[:32])
    return keys


class _Job:
    """One attempt at a job. A batch is a list of keys, and parts that are alike share a key."""

    def __init__(
        self, context: RunContext, question: Question, parts: list[tuple[str, Part]], known: dict[str, Any]
    ) -> None:
        self.outcomes = known
        self._context, self._question, self._parts = context, question, dict(parts)
        self._sizes = {key: len(part.text.encode()) for key, part in parts}
        self._rows: dict[str, int] = defaultdict(int)
        for key, part in parts:
            self._rows[key] += part.rows
        self._preamble = len(f"{question.scene.instructions}{compact_json(question.scene.output)}".encode())
        self._id, reused = new_id("derive"), sum(self._rows[key] for key in known)
        self._card = Derivation(
            title=localize(question.title, context.journal.chat.language)[:200],
            total=sum(self._rows.values()),
            done=reused,
            reused=reused,
            estimate=0,
            budget=0,
            file_ids=question.file_ids,
        )
        self._failures, self._reserved, self._guessed = 0, 0, 0
        self._shown = time.monotonic(), reused
        self._at_start = context.journal.run.usage.budgeted
        self._ended_by: Problem | None = None
        most = context.services.limits.context_bytes
        too_long = Phrase(
            f"it is longer than the {most:,} bytes that the model is sent at once",
            f"모델에 한 번에 보낼 수 있는 {most:,}바이트보다 깁니다",
        )
        for key in [key for key, size in self._sizes.items() if size > most and key not in known]:
            self.outcomes[key] = Unanswered(too_long)
            self._card.failed += self._rows[key]
        self._waiting = deque(self._batches())
        self._card.estimate = int(float(f"{sum(map(self._guess, self._waiting)):.2g}"))

    async def run(self) -> None:
        journal, card = self._context.journal, self._card
        card.budget = await tokens_left(self._context)
        await journal.append(*self._drafts())
        try:
            await map_concurrently(lambda _: self._work(), range(AT_ONCE), AT_ONCE)
        except BaseException:
            card.status = "stopped"
            journal.defer(*self._drafts())
            raise
        problem = self._ended_by if len(self.outcomes) < len(self._parts) else None
        card.status = "stopped" if problem else "done"
        card.detail = localize(problem.detail, journal.chat.language) if problem else ""
        await journal.append(*self._drafts())
        if problem:
            kept = Phrase(
                f"The answers for {card.done:,} of {card.total:,} rows are kept, and the same job goes on "
                "from there.",
                f"{card.total:,}행 중 {card.done:,}행의 결과는 저장했으며, 같은 작업을 다시 하면 이어집니다.",
            )
            kind = OverLimit if isinstance(problem, OverLimit) else UpstreamError
            raise kind(problem.code, joined([problem.detail, kept]))

    def _batches(self) -> Iterator[list[str]]:
        by_channel = defaultdict(list)
        for key, part in self._parts.items():
            if key not in self.outcomes:
                by_channel[part.channel].append(key)
        for keys in by_channel.values():
            batch, size = list[str](), 0
            for key in keys:
                size += self._sizes[key]
                if batch and (len(batch) >= self._question.most_parts or size > self._question.most_bytes):
                    yield batch
                    batch, size = [], self._sizes[key]
                batch.append(key)
            yield batch

    def _guess(self, batch: list[str]) -> int:
        sizes = (self._sizes[key] for key in batch)
        return (self._preamble + sum(n + self._question.answer_bytes(n) for n in sizes)) // _BYTES_A_TOKEN

    async def _work(self) -> None:
        """Takes batches until none is left. After a failure the others finish theirs, which are paid for."""
        while self._waiting and not self._ended_by:
            batch = self._waiting.popleft()
            guess = self._guess(batch)
            # Batches so far tell how far off the guesses are. One batch always fits in a fresh run.
            scale = max(1, self._spent / self._guessed) if self._guessed else 1
            needed = min(int(guess * scale), self._context.services.limits.run_tokens // 2)
            self._reserved += needed
            try:
                await require_budget(self._context, self._reserved)
                await self._ask(batch)
                self._guessed += guess
            except OverLimit as problem:
                # What the others have reserved may turn out to be too much, so the last worker decides.
                self._waiting.appendleft(batch)
                if self._reserved == needed:
                    self._ended_by = problem
                return
            except UpstreamError as problem:
                self._ended_by = problem
            finally:
                self._reserved -= needed

    async def _ask(self, batch: list[str]) -> None:
        """Keeps the sound answers. The rest are asked again in halves, and a lone part gets corrections."""
        question, parts, alone = self._question, [self._parts[key] for key in batch], len(batch) == 1

        async def check(reply: Any) -> list[str]:
            return question.read(parts, reply)[1] if alone else []

        runner, sound = self._context.require_model(), {}
        try:
            reply = await runner.ask(self._context, question.scene, question.task(parts), check, alone)
            sound = {batch[at]: answer for at, answer in question.read(parts, reply)[0].items()}
        except Problem as problem:
            if problem.code not in _ABOUT_THE_BATCH:
                raise
            if alone:
                self._give_up(batch[0], problem)
                return
        rest = [key for key in batch if key not in sound]
        self._waiting.extendleft(filter(None, [rest[len(rest) // 2 :], rest[: len(rest) // 2]]))
        if sound:
            await self._keep(sound)

    def _give_up(self, key: str, problem: Problem) -> None:
        self.outcomes[key] = Unanswered(joined([problem.detail]))
        self._card.failed += self._rows[key]
        self._failures += 1
        if self._failures >= _HOPELESS and 2 * self._failures > len(self.outcomes):
            detail = Phrase("The model cannot answer most rows.", "모델이 대부분의 행에 답하지 못했습니다.")
            raise UpstreamError("unusable_answers", joined([detail, problem.detail]))

    async def _keep(self, sound: Mapping[str, Any]) -> None:
        journal, card, (shown_at, shown) = self._context.journal, self._card, self._shown
        self.outcomes.update(sound)
        card.done += sum(self._rows[key] for key in sound)
        drafts = []
        if time.monotonic() >= shown_at + _UPDATE_SECONDS and card.done >= shown + card.total / _UPDATES:
            self._shown, drafts = (time.monotonic(), card.done), self._drafts()
        await journal.transact(lambda connection: answers.store(connection, journal.chat.id, sound), *drafts)

    @property
    def _spent(self) -> int:
        return self._context.journal.run.usage.budgeted - self._at_start

    def _drafts(self) -> list[Draft]:
        self._card.tokens = self._spent
        return [] if self._context.worker else [self._card.draft(self._id)]
