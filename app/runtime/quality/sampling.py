"""Once a day, has the judge score a sample of the day before's chats."""

import logging
import time
from contextlib import aclosing, suppress

import sqlalchemy as sa

from ...core.config import ModelConfig
from ...core.errors import NotFound
from ...features.context import RunServices
from ...sessions import chats, log, ratings
from ...telemetry.logs import fields
from .exchange import exchange_of
from .judge import Judge

logger = logging.getLogger(__name__)


class Sampler:
    """Every replica asks, and SQL gives the day to one. If that one dies, the day's sample stays short."""

    def __init__(self, services: RunServices, model: ModelConfig, size: int) -> None:
        self._db, self._model, self._size = services.db, model, size
        self._seconds = services.limits.model_timeout

    async def score_yesterday(self) -> None:
        day = int(time.time() // ratings.DAY) - 1
        if not await self._db.write(lambda connection: ratings.claim_day(connection, day)):
            return
        chosen = await self._db.read(lambda connection: ratings.sample(connection, day, self._size))
        async with aclosing(Judge(self._model, None, self._seconds)) as judge:
            for chat_id, run_id in chosen:
                with suppress(NotFound):
                    await self._score(judge, chat_id, run_id)
        logger.info("judged chats", extra=fields(chats=len(chosen), tokens=judge.tokens))

    async def _score(self, judge: Judge, chat_id: str, run_id: str) -> None:
        entries = await self._db.read(lambda connection: log.read(connection, chat_id))
        end = max((entry.seq for entry in entries if entry.run_id == run_id), default=0)
        scores = await judge.score(exchange_of([entry for entry in entries if entry.seq <= end], run_id))
        # A judge's reasons quote the chat, which is its owner's alone.
        kept = {name: each.value for name, each in scores.items() if each.status != "not_measured"}

        def store(connection: sa.Connection) -> None:
            chats.get(connection, chat_id, None, lock=True)
            ratings.rate(connection, chat_id, run_id, judge=judge.name, scores=kept)

        await self._db.write(store)
