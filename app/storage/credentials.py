"""API keys, single-use sign-in links and console sessions."""

import hashlib
import math
import secrets
import time
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel

from ..core.identity import Principal
from ..core.text import new_id
from .database import Database
from .tables import credentials

Kind = Literal["key", "link", "session"]

_VALID = sa.and_(
    credentials.c.hash == sa.bindparam("digest"),
    credentials.c.kind == sa.bindparam("wanted"),
    credentials.c.revoked_at.is_(None),
    sa.or_(credentials.c.expires_at.is_(None), credentials.c.expires_at > sa.bindparam("now")),
)
_VERIFY = sa.select(credentials.c.principal).where(_VALID)
_OF_USER = (
    sa.select(credentials)
    .where(credentials.c.owner == sa.bindparam("user"), credentials.c.kind != "link")
    .order_by(credentials.c.created_at)
)
_SPEND = sa.delete(credentials).where(_VALID).returning(credentials.c.principal)


class Key(BaseModel):
    id: str
    principal: Principal
    created_at: float
    expires_at: float | None
    revoked_at: float | None


class Credentials:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def issue(self, kind: Kind, principal: Principal, seconds: float | None = None) -> str:
        """Creates a credential and returns its secret, which cannot be had again."""
        secret, now = f"dh_{secrets.token_urlsafe(32)}", time.time()
        row = {
            "id": new_id(kind),
            "hash": _digest(secret),
            "kind": kind,
            "owner": principal.user,
            "principal": principal.model_dump(mode="json"),
            "created_at": now,
            "expires_at": None if seconds is None else now + seconds,
        }

        def work(connection: sa.Connection) -> None:
            stale = sa.and_(credentials.c.kind != "key", credentials.c.expires_at < now)
            connection.execute(sa.delete(credentials).where(stale))
            connection.execute(sa.insert(credentials), row)

        await self._db.write(work, durable=True)
        return secret

    async def verify(self, kind: Kind, secret: str) -> Principal | None:
        found = await self._db.look_up(lambda connection: connection.scalar(_VERIFY, _values(kind, secret)))
        return None if found is None else Principal.model_validate(found)

    async def spend(self, kind: Kind, secret: str) -> Principal | None:
        """Verifies a secret and ends it. Of two callers at once, one gets None."""
        found = await self._db.write(lambda connection: connection.scalar(_SPEND, _values(kind, secret)))
        return None if found is None else Principal.model_validate(found)

    async def keys(self) -> list[Key]:
        query = sa.select(credentials).where(credentials.c.kind == "key").order_by(credentials.c.created_at)
        rows = await self._db.read(lambda connection: connection.execute(query).all())
        return [Key.model_validate(row, from_attributes=True) for row in rows]

    async def end_key(self, key_id: str, column: Literal["revoked_at", "expires_at"], at: float) -> bool:
        """Revokes a key, or sets its expiry. Returns False when there is no such key."""
        this = sa.and_(credentials.c.id == key_id, credentials.c.kind == "key")
        query = sa.update(credentials).where(this).values({column: at})
        return bool(await self._db.write(lambda connection: connection.execute(query).rowcount, durable=True))


def current_rights(
    connection: sa.Connection, user: str, since: float, *, propose_only: bool = False
) -> list[Principal] | None:
    """Returns what the user can sign in as now, or None if nothing newer than `since` is known of that.

    Keys are stored here, so their end is known at once. An identity provider's claims are known only
    when the user next signs in. A key that can only propose says nothing of the person's own rights, so it
    counts only with `propose_only`.
    """
    stored, now = connection.execute(_OF_USER, {"user": user}), time.time()
    rows = [row for row in stored if propose_only or not row.principal.get("propose_only")]
    if any(row.kind == "key" for row in rows):
        live = [row for row in rows if row.revoked_at is None and (row.expires_at or math.inf) > now]
    elif not (live := [row for row in rows[-1:] if row.created_at > since]):
        return None
    return [Principal.model_validate(row.principal) for row in live]


def _values(kind: Kind, secret: str) -> dict[str, object]:
    return {"digest": _digest(secret), "wanted": kind, "now": time.time()}


def _digest(secret: str) -> str:
    """Hashes a secret. It has 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
