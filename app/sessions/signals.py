"""Hints between replicas: live text, cancels, request counts and the pace of upstream calls.

Nothing here is needed for correctness. Whatever a hint says is also in SQL within a second, and every
listener polls for it.
"""

import asyncio
import json
import logging
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline
from redis.exceptions import (
    ClusterCrossSlotError,
    ClusterDownError,
    MaxConnectionsError,
    MovedError,
    RedisError,
)

from ..core.errors import SetupError
from ..core.text import new_id

logger = logging.getLogger(__name__)

Hint = dict[str, Any]
_EVERYONE = "all"
_PAUSE_SECONDS = 2
# Gives out moments one interval apart, by Redis's clock, and answers with the microseconds until this one.
_TAKE_TURN = """
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local turn = math.max(now, tonumber(redis.call('GET', KEYS[1]) or 0))
local following = turn + ARGV[1]
redis.call('SET', KEYS[1], string.format('%.0f', following), 'PX', math.ceil((following - now) / 1000) + 1)
return turn - now
"""


class Signals:
    """The signals of a single process, which has no replicas to tell."""

    def __init__(self) -> None:
        self.replica = new_id("replica")
        self.on_hint: Callable[[Hint], None] = lambda _: None
        self._minute = 0
        self._requests: Counter[str] = Counter()

    def send(self, hint: Hint, replica: str = _EVERYONE) -> None:
        """Sends a hint without waiting. The hint may be dropped."""

    async def count_request(self, user: str) -> int:
        """Counts a request, and returns how many the user has made in this minute."""
        minute = int(time.time() // 60)
        if minute != self._minute:
            self._minute, self._requests = minute, Counter()
        self._requests[user] += 1
        return self._requests[user]

    async def take_turn(self, pace: str, interval: float) -> float:
        """Returns the seconds to wait, so that all replicas' turns at `pace` are `interval` apart."""
        return 0.0

    async def ping(self) -> None:
        """Raises when hints cannot travel."""

    async def serve(self) -> None:
        """Carries hints until it is cancelled."""
        await asyncio.Event().wait()


async def refuse_cluster(url: str) -> None:
    """Raises SetupError for a Redis that refuses keys of different slots in one script, as the queue's are.

    A Redis that does not answer passes, since Deskhand serves without it.
    """
    try:
        async with Redis.from_url(url, socket_connect_timeout=1, socket_timeout=2) as redis:
            await redis.eval("return 1", 2, "deskhand-a", "deskhand-b")
    except (ClusterCrossSlotError, ClusterDownError, MovedError):
        raise SetupError(
            "Redis Cluster is not supported. Point DESKHAND_REDIS_URL at a Redis with cluster mode off."
        ) from None
    except RedisError:
        return


class RedisSignals(Signals):
    def __init__(self, url: str, namespace: str) -> None:
        super().__init__()
        self._redis = Redis.from_url(
            url, socket_connect_timeout=1, socket_timeout=2, health_check_interval=15
        )
        self._paused_until = 0.0
        self._prefix = f"{namespace}:"
        self._outbox: asyncio.Queue[tuple[str, Hint]] = asyncio.Queue(10_000)

    def send(self, hint: Hint, replica: str = _EVERYONE) -> None:
        if not self._outbox.full():
            self._outbox.put_nowait((replica, hint))

    async def count_request(self, user: str) -> int:
        local = await super().count_request(user)
        key = f"{self._prefix}requests:{self._minute}:{user}"
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.incr(key)
        pipeline.expire(key, 120)
        count, _ = await self._execute(pipeline) or (0, None)
        return max(local, int(count))

    async def take_turn(self, pace: str, interval: float) -> float:
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.eval(_TAKE_TURN, 1, f"{self._prefix}pace:{pace}", round(interval * 1e6))
        (microseconds,) = await self._execute(pipeline) or (0,)
        return int(microseconds) / 1e6

    async def ping(self) -> None:
        await self._redis.ping()

    async def serve(self) -> None:
        try:
            await asyncio.gather(self._publish(), self._listen())
        finally:
            await self._redis.aclose()

    async def _execute(self, pipeline: Pipeline) -> list[Any] | None:
        """Runs the pipeline. None when Redis fails and just after, so that few requests wait on it."""
        if time.monotonic() < self._paused_until:
            return None
        try:
            return await pipeline.execute()
        except MaxConnectionsError:
            return None
        except RedisError:
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
            return None

    async def _publish(self) -> None:
        while True:
            batch = [await self._outbox.get()]
            batch += [self._outbox.get_nowait() for _ in range(self._outbox.qsize())]
            pipeline = self._redis.pipeline(transaction=False)
            for replica, hint in batch:
                pipeline.publish(self._prefix + replica, json.dumps(hint))
            try:
                await pipeline.execute()
            except RedisError as error:
                logger.warning("Dropped %d hints: %s", len(batch), error)
                await asyncio.sleep(0.5)

    async def _listen(self) -> None:
        while True:
            try:
                async with self._redis.pubsub(ignore_subscribe_messages=True) as pubsub:
                    await pubsub.subscribe(self._prefix + _EVERYONE, self._prefix + self.replica)
                    while True:
                        if message := await pubsub.get_message(timeout=1):
                            self.on_hint(json.loads(message["data"]))
            except RedisError as error:
                logger.warning("Not hearing other replicas: %s", error)
                await asyncio.sleep(1)
