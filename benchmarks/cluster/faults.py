"""The faults. Each breaks one part, and returns when that part is back."""

import asyncio
import random
import signal
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import psycopg

from .deployment import Cluster

LEASE_SECONDS = 3
KINDS = ("kill", "terminate", "freeze", "empty_redis", "restart_redis", "restart_postgres", "cut_s3")


class BadExit(Exception):
    """A replica that was asked to stop exited with an error."""


@dataclass(frozen=True)
class Fault:
    kind: str
    replica: int
    seconds: float
    """How long the part stays away, beyond what the fault itself takes."""
    pause: float
    """Until the next fault, which may so begin before this one has ended."""

    @property
    def part(self) -> str:
        return self.kind.partition("_")[2] or f"replica {self.replica}"


def schedule(seed: int, count: int, replicas: int, longest: float) -> list[Fault]:
    """Rounds of every kind in a shuffled order. The seed fixes them, but not what each one interrupts.

    A part stays away for up to `longest` seconds, and the pauses between faults are of that order too.
    """
    chance = random.Random(seed)

    def endless() -> Iterator[Fault]:
        while True:
            for kind in chance.sample(KINDS, len(KINDS)):
                seconds, pause = chance.uniform(0, longest), chance.uniform(0.25, longest)
                yield Fault(kind, chance.randrange(replicas), seconds, pause)

    return list(islice(endless(), count))


async def aim(cluster: Cluster, fault: Fault) -> bool:
    """Breaking an idle part proves little, so this waits a while for a write that the fault can interrupt.

    Returns whether one is on its way: from the replica that is to break, or else from any.
    """
    sending = f"""
        SELECT 1 FROM chats JOIN witness.holders USING (lease)
        JOIN change_sets sets ON sets.chat_id = chats.id
        JOIN change_items items ON items.change_id = sets.id
        WHERE replica = 'replica-{fault.replica}' AND items.status = 'sending' LIMIT 1"""
    is_replica = fault.part.startswith("replica")
    for _ in range(6 if is_replica or fault.part == "postgres" else 0):
        with suppress(psycopg.OperationalError):
            if cluster.world.unanswered and (not is_replica or await cluster.stores.sql(sending)):
                return True
        await asyncio.sleep(0.25)
    return bool(cluster.world.unanswered) and not is_replica


async def inflict(cluster: Cluster, fault: Fault) -> None:
    """Raises `BadExit`, once the replica is back, if it did not end its drain well."""
    stores, replica = cluster.stores, cluster.replicas[fault.replica]
    match fault.kind:
        case "kill":
            await replica.stop()
            await replica.start()
        case "terminate":
            status = await replica.stop(signal.SIGTERM)
            await replica.start()
            if status:
                raise BadExit(f"{fault.part} ended its drain with status {status}")
        case "freeze":
            replica.send(signal.SIGSTOP)
            await asyncio.sleep(LEASE_SECONDS + 1 + fault.seconds)
            replica.send(signal.SIGCONT)
        case "empty_redis":
            await stores.ask_redis("FLUSHALL")
        case "restart_redis":
            await stores.redis.stop()
            await asyncio.sleep(fault.seconds)
            await stores.redis.start()
        case "restart_postgres":
            # SIGQUIT is a crash, and recovery follows. SIGINT is an orderly stop.
            await stores.postgres.stop(signal.SIGQUIT if fault.replica else signal.SIGINT)
            await asyncio.sleep(fault.seconds)
            await stores.postgres.start()
        case "cut_s3":
            stores.s3_link.cut()
            await asyncio.sleep(1 + fault.seconds)
            await stores.s3_link.open()
