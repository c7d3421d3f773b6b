"""Reads across chats, as far as the reader's channels go: the audit trail, ratings and usage."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..core.encryption import Cipher
from ..core.errors import BadInput
from ..core.events import Usage
from ..core.identity import Principal
from ..core.phrases import Phrase
from ..packs.pack import Pack
from ..sessions import ratings, runs
from ..storage import audit
from ..storage.database import Database
from .chats import BAD_CURSOR

Row = dict[str, Any]

_EXPORT_BATCH = 1000
_HIDDEN = Phrase(
    "The call named a channel that you cannot reach.", "접근 권한이 없는 채널을 지정한 호출입니다."
)


@dataclass(frozen=True)
class Reports:
    """Cursors are encrypted, because the IDs in them count every tenant's rows."""

    _db: Database
    _pack: Pack
    _audit_buffer: audit.AuditBuffer
    _cipher: Cipher

    async def audit_page(
        self, search: audit.Search, after: str | None, limit: int
    ) -> tuple[list[Row], str | None]:
        """Returns a page of the audit trail, and the next page's cursor."""
        _require_admin(search.reader, search.equal.get("channel"))
        await self._audit_buffer.flush()
        before = self._position(after, "audit_before")["audit_before"] if after else None
        rows = await self._db.read(lambda connection: audit.page(connection, search, before, limit + 1))
        following = self._cipher.encrypt({"audit_before": rows[limit - 1]["id"]}) if rows[limit:] else None
        return [self._masked(search.reader, row) for row in rows[:limit]], following

    async def audit_export(self, search: audit.Search) -> AsyncIterator[list[Row]]:
        """Returns every matching record in batches. A refusal is raised here, before the first batch."""
        _require_admin(search.reader, search.equal.get("channel"))
        await self._audit_buffer.flush()

        async def batches() -> AsyncIterator[list[Row]]:
            page, before = partial(audit.page, search=search, limit=_EXPORT_BATCH), None
            while rows := await self._db.read(partial(page, before=before)):
                yield [self._masked(search.reader, row) for row in rows]
                before = rows[-1]["id"]

        return batches()

    async def ratings_page(
        self, reader: Principal, equal: dict[str, str], after: str | None, limit: int
    ) -> tuple[list[Row], str | None]:
        """Returns a page of ratings, and the next page's cursor."""
        _require_admin(reader, equal.get("channel"))
        cursor = self._position(after, "rated_before") if after else None
        before = (cursor["rated_before"], cursor["run"]) if cursor else None
        rows = await self._db.read(lambda c: ratings.page(c, reader, equal, before, limit + 1))
        last = rows[limit - 1] if rows[limit:] else None
        following = (
            self._cipher.encrypt({"rated_before": last.created_at, "run": last.run_id}) if last else None
        )
        return [row._asdict() for row in rows[:limit]], following

    async def usage(
        self, reader: Principal, first_day: int, last_day: int, user: str | None, channel: str | None
    ) -> list[tuple[int, str, str | None, int, Usage]]:
        """Returns the day, user, channel, number of runs and tokens of each group of runs."""
        return await self._db.read(lambda c: runs.usage_by_day(c, reader, first_day, last_day, user, channel))

    def _position(self, cursor: str, key: str) -> dict[str, Any]:
        if key not in (position := self._cipher.decrypt(cursor) or {}):
            raise BadInput("bad_cursor", BAD_CURSOR)
        return position

    def _masked(self, reader: Principal, row: Row) -> Row:
        """Hides the path of another's blocked call, when that path names a channel beyond the reader's."""
        others = row["outcome"] == "blocked" and row["actor"] != reader.user
        if others and not all(map(reader.may_reach, self._pack.channels_named_by(row["path"]))):
            return row | {"path": None, "reason": _HIDDEN}
        return row


def _require_admin(reader: Principal, channel: str | None) -> None:
    reader.require_admin()
    if channel:
        reader.require_channel(channel)
