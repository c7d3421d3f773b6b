"""Works out which rights a schedule's owner has when it runs, although the owner is not there to sign in."""

import time
from contextlib import suppress
from typing import get_args

import sqlalchemy as sa
from cachetools import TTLCache

from ...core.errors import Forbidden, Unavailable
from ...core.identity import USER_PREFIX, Principal, Role
from ...core.phrases import Phrase
from ...storage.credentials import current_rights
from ...storage.database import Database
from ...storage.tables import schedules
from . import store
from .store import Schedule

RIGHTS_GONE = "rights_gone"
_DAY = 86400
_ROLES: tuple[Role, ...] = get_args(Role)


def require_person(user: Principal) -> None:
    """Refuses the kind of key that is handed to another agent."""
    if user.propose_only:
        detail = Phrase(
            "This key can only propose. A person must make, change or run a schedule.",
            "제안만 할 수 있는 키입니다. 예약은 사람이 만들거나 바꾸거나 실행해야 합니다.",
        )
        raise Forbidden("propose_only", detail)


def require_may_run(user: Principal, schedule: Schedule) -> None:
    """Refuses an owner who asks with a key that could not have made the schedule."""
    require_person(user)
    for channel in schedule.selection:
        user.require_channel(channel)


def rights_now(connection: sa.Connection, schedule: Schedule, most: Principal, days: int) -> Principal:
    """Returns what the owner may do now, within `most`. Raises `Forbidden` unless that covers the job.

    Keys are stored here, so their end is known at once. An identity provider's grants are known only from
    the owner's last token, which is trusted for `days`.
    """
    if not schedule.owner.startswith(USER_PREFIX):
        known = current_rights(connection, schedule.owner, schedule.seen_at)
        held = [most] if known is None else known
    elif schedule.seen_at < time.time() - days * _DAY:
        detail = Phrase(
            f"Its owner has not signed in for {days} days, so their rights are no longer known.",
            f"소유자가 {days}일 동안 로그인하지 않아 현재 권한을 확인할 수 없습니다.",
        )
        raise Forbidden(RIGHTS_GONE, detail)
    else:
        held = [schedule.principal]
    if not held:
        detail = Phrase(
            "Its owner's API keys have all expired or been revoked.",
            "소유자의 API 키가 모두 만료되었거나 폐기되었습니다.",
        )
        raise Forbidden(RIGHTS_GONE, detail)

    def lacking(principal: Principal) -> list[str]:
        return [channel for channel in schedule.selection if not principal.may_reach(channel)]

    # A request is made with one key, so a run never combines one key's role with another's channels.
    best = max((_within(each, most) for each in held), key=lambda each: (-len(lacking(each)), *_rank(each)))
    if lost := lacking(best):
        named = ", ".join(lost[:10]) + ("…" if lost[10:] else "")
        detail = Phrase(
            f"Its owner no longer has access to channel {named}.",
            f"소유자에게 {named} 채널의 접근 권한이 없어졌습니다.",
        )
        raise Forbidden(RIGHTS_GONE, detail)
    if best.channels == frozenset():
        detail = Phrase("Its owner no longer has any channel.", "소유자에게 남은 채널 권한이 없습니다.")
        raise Forbidden(RIGHTS_GONE, detail)
    return best


def _within(held: Principal, most: Principal) -> Principal:
    limits = [each.channels for each in (held, most) if each.channels is not None]
    channels = frozenset.intersection(*limits) if limits else None
    return most.model_copy(update={"channels": channels, "role": min(held.role, most.role, key=_ROLES.index)})


def _rank(principal: Principal) -> tuple[bool, int, bool, int]:
    channels = principal.channels
    return channels != frozenset(), _ROLES.index(principal.role), channels is None, len(channels or ())


class TokenGrants:
    """Keeps the schedules of an identity provider's users at the grants of each user's newest token."""

    def __init__(self, db: Database) -> None:
        self._db = db
        # A token comes with every request, so the same grants are looked up once a minute at most.
        self._noted: TTLCache[str, Principal] = TTLCache(50_000, 60)

    async def note(self, principal: Principal) -> None:
        await self._store(principal, schedules.c.owner == principal.user)

    async def withdraw(self, user: str, person: str | None) -> None:
        """Notes that a valid token of this user, or of the person under any name, grants nothing."""
        theirs = schedules.c.owner == user
        if person:
            theirs |= schedules.c.principal["person"].as_string() == person
        await self._store(Principal(user=user, channels=frozenset(), role="viewer"), theirs)

    async def _store(self, granted: Principal, theirs: sa.ColumnElement[bool]) -> None:
        def work(connection: sa.Connection) -> None:
            for each in store.find(connection, theirs):
                principal = each.principal.model_copy(
                    update={"role": granted.role, "channels": granted.channels}
                )
                values = {"principal": principal.model_dump(mode="json"), "seen_at": time.time()}
                connection.execute(sa.update(schedules).where(schedules.c.id == each.id).values(values))

        if self._noted.get(granted.user) == granted:
            return
        # A database that can only be read must not lock everyone out. The next request tries again.
        with suppress(Unavailable):
            if await self._db.read(lambda c: c.scalar(sa.select(sa.exists().where(theirs)))):
                await self._db.write(work)
            self._noted[granted.user] = granted
