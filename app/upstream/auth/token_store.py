"""Encrypted tokens in SQL, with the lease that lets one replica at a time refresh each."""

from dataclasses import asdict

from sqlalchemy import Connection, Update, select, update

from ...core.encryption import Cipher
from ...storage import audit
from ...storage.database import Database
from ...storage.tables import upstream_tokens as tokens
from .oauth2 import Token

LEASE_SECONDS = 20.0


class TokenStore:
    """Stores tokens. Each change raises the row's version, so a slow refresh cannot undo a later one."""

    def __init__(self, db: Database, cipher: Cipher) -> None:
        self._db = db
        self._cipher = cipher

    async def load(self, key: str) -> tuple[Token | None, int]:
        query = select(tokens.c.sealed, tokens.c.version).where(tokens.c.key == key)
        row = await self._db.read(lambda connection: connection.execute(query).first())
        if row is None:
            return None, 0
        fields = self._cipher.decrypt(row.sealed) if row.sealed else None
        if fields is None or fields.pop("key", None) != key:
            return None, row.version
        return Token(**fields, version=row.version), row.version

    async def claim(self, key: str, version: int) -> bool:
        """Takes the lease, unless another holds it or the token has changed since `version`."""
        row = self._db.insert(tokens).values(key=key, sealed=None, version=0, refreshing_until=0)
        lease = _update(key, version).where(tokens.c.refreshing_until < self._db.now)
        lease = lease.values(refreshing_until=self._db.now + LEASE_SECONDS)

        def take(connection: Connection) -> bool:
            connection.execute(row.on_conflict_do_nothing())
            return connection.execute(lease).rowcount == 1

        return await self._db.write(take)

    async def release(self, key: str, version: int) -> None:
        free = _update(key, version).values(refreshing_until=0)
        await self._db.write(lambda connection: connection.execute(free).rowcount)

    async def swap(self, key: str, version: int, token: Token | None) -> bool:
        """Replaces the token of `version`. False when the user has reconnected or disconnected since."""
        sealed = self._encrypt(key, token)
        change = _update(key, version).values(sealed=sealed, version=version + 1, refreshing_until=0)
        return await self._db.write(lambda connection: connection.execute(change).rowcount == 1, durable=True)

    async def put(self, key: str, token: Token | None, record: audit.Row) -> None:
        """Replaces the token, whatever its version, and audits that in the same transaction."""
        values = {"sealed": self._encrypt(key, token), "refreshing_until": 0}
        raised = {"version": tokens.c.version + 1}
        row = self._db.insert(tokens).values(key=key, version=1, **values)
        change = row.on_conflict_do_update(index_elements=[tokens.c.key], set_=values | raised)

        def work(connection: Connection) -> None:
            connection.execute(change)
            audit.record(connection, record)

        await self._db.write(work)

    def _encrypt(self, key: str, token: Token | None) -> str | None:
        if token is None:
            return None
        fields = asdict(token)
        del fields["version"]
        # With the key inside, a token that is copied to another user's row does not open.
        return self._cipher.encrypt({"key": key, **fields})


def _update(key: str, version: int) -> Update:
    return update(tokens).where(tokens.c.key == key, tokens.c.version == version)
