"""Search's rows in SQL. Replicas that index one file at once write the same rows, so neither waits."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from ..core.errors import NotFound
from ..core.phrases import Phrase
from ..core.text import compact_json
from ..storage.database import Database
from ..storage.search_tables import file_metadata, search_parts, search_vectors
from ..storage.tables import files
from .passages import Passage

CHANNEL = "channel:"
_CHANNEL_SECONDS = 30 * 86_400
_CORRECTION = " "
"""Starts the name of a metadata row that holds a correction. A real name is folded, and so never does."""
_OF_FILE = (search_parts.c.file_id, search_vectors.c.scope, file_metadata.c.file_id)


class Stored:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def part(self, file_id: str, number: int) -> tuple[list[Passage], bool] | None:
        """Returns a part's passages, and whether it is the file's last."""
        query = sa.select(search_parts).filter_by(file_id=file_id, number=number)
        row = await self._db.read(lambda connection: connection.execute(query).first())
        return row and ([Passage(*each) for each in json.loads(row.passages)], row.is_last)

    async def put_part(self, file_id: str, number: int, passages: Sequence[Passage], last: bool) -> None:
        row = {"file_id": file_id, "number": number, "is_last": last, "passages": compact_json(passages)}
        await self._write(file_id, self._db.insert(search_parts).on_conflict_do_nothing(), [row])

    async def vectors(self, scope: str, hashes: Sequence[str]) -> dict[str, bytes]:
        columns = search_vectors.c
        query = sa.select(columns.hash, columns.vector).where(
            columns.scope == scope, columns.hash.in_(hashes)
        )
        return await self._db.read(lambda c: {row.hash: row.vector for row in c.execute(query)})

    async def put_vectors(self, scope: str, vectors: Mapping[str, bytes]) -> None:
        expires_at = time.time() + _CHANNEL_SECONDS if scope.startswith(CHANNEL) else None
        rows = [
            {"scope": scope, "hash": k, "vector": v, "expires_at": expires_at} for k, v in vectors.items()
        ]
        insert = self._db.insert(search_vectors).on_conflict_do_nothing()
        await self._write(None if expires_at else scope, insert, rows)

    async def metadata(self, file_ids: Sequence[str]) -> dict[str, dict[str, Any]]:
        query = sa.select(file_metadata).where(file_metadata.c.file_id.in_(file_ids))
        found: dict[str, dict[str, Any]] = defaultdict(dict)
        for row in await self._db.read(lambda connection: connection.execute(query).all()):
            if not row.name.startswith(_CORRECTION):
                found[row.file_id][row.name] = row.value
        return found

    async def corrections(self, file_id: str) -> list[tuple[str, str, str]]:
        columns = file_metadata.c
        query = sa.select(columns.name, columns.value).where(
            columns.file_id == file_id, columns.name.startswith(_CORRECTION)
        )
        rows = await self._db.read(lambda connection: connection.execute(query).all())
        return sorted((*json.loads(name), value) for name, value in rows)

    async def put_corrections(self, file_id: str, corrections: Sequence[tuple[str, str, str]]) -> None:
        rows = {_CORRECTION + compact_json([name, found]): value for name, found, value in corrections}
        await self.put_metadata(file_id, rows)

    async def put_metadata(self, file_id: str, values: Mapping[str, Any]) -> None:
        insert = self._db.insert(file_metadata)
        upsert = insert.on_conflict_do_update(
            index_elements=["file_id", "name"], set_={"value": insert.excluded.value}
        )
        await self._write(
            file_id, upsert, [{"file_id": file_id, "name": n, "value": v} for n, v in values.items()]
        )

    async def forget(self, file_ids: Sequence[str]) -> None:
        def work(connection: sa.Connection) -> None:
            for column in _OF_FILE:
                for at in range(0, len(file_ids), 500):
                    connection.execute(sa.delete(column.table).where(column.in_(file_ids[at : at + 500])))

        await self._db.write(work)

    async def sweep(self) -> None:
        """Removes what has expired, and what a process left behind by dying while it deleted a chat."""
        lost = sa.union(
            *(
                sa.select(column).where(~sa.exists().where(files.c.id == column)).distinct()
                for column in (search_parts.c.file_id, file_metadata.c.file_id)
            )
        )
        if file_ids := await self._db.read(lambda connection: connection.scalars(lost).all()):
            await self.forget(file_ids)
        expired = sa.delete(search_vectors).where(search_vectors.c.expires_at < time.time())
        await self._db.write(lambda connection: connection.execute(expired))

    async def _write(self, file_id: str | None, insert: sa.Insert, rows: list[dict[str, Any]]) -> None:
        def work(connection: sa.Connection) -> None:
            # The lock puts this either before the file's deletion, which then clears it, or nowhere.
            alive = sa.select(files.c.id).where(files.c.id == file_id).with_for_update(read=True)
            if file_id and connection.scalar(alive) is None:
                raise NotFound(
                    "file_not_found", Phrase("The file has been deleted.", "파일이 삭제되었습니다.")
                )
            if rows:
                connection.execute(insert, rows)

        await self._db.write(work)
