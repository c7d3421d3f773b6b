"""`deskhand keys`. It goes to the database, so it works before or beside a running server."""

import asyncio
import json
import sys
import time
from argparse import Namespace
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any, Literal, TypeVar

from ..core.errors import BadInput, NotFound
from ..core.identity import USER_PREFIX, Principal
from ..core.phrases import Phrase
from ..settings import load_settings
from ..storage.credentials import Credentials, Key
from ..stores import open_database

T = TypeVar("T")


def with_credentials(work: Callable[[Credentials], Awaitable[T]]) -> T:
    async def run() -> T:
        async with open_database(load_settings()) as db:
            return await work(Credentials(db))

    return asyncio.run(run())


def create(arguments: Namespace) -> int:
    channels = None if arguments.all_channels else frozenset(arguments.channel)
    for name in (
        arguments.user,
        *(channels or ()),
        *([] if arguments.person is None else [arguments.person]),
    ):
        if not name.strip() or not name.isprintable() or len(name) > 200:
            raise BadInput(
                "bad_name",
                Phrase(
                    f"{name[:40]!r} cannot name a user or a channel.",
                    f"{name[:40]!r}은(는) 사용자나 채널 이름으로 쓸 수 없습니다.",
                ),
            )
    if arguments.user.startswith(USER_PREFIX):
        raise BadInput(
            "bad_name",
            Phrase(
                f"Names that start with {USER_PREFIX} belong to the identity provider.",
                f"{USER_PREFIX}(으)로 시작하는 이름은 ID 공급자 전용입니다.",
            ),
        )
    principal = Principal(
        user=arguments.user,
        channels=channels,
        role=arguments.role,
        person=arguments.person,
        propose_only=arguments.propose_only,
    )
    seconds = None if arguments.days is None else _seconds(arguments.days)
    print(with_credentials(lambda credentials: credentials.issue("key", principal, seconds)))
    return 0


def show(arguments: Namespace) -> int:
    rows = [_described(key) for key in with_credentials(Credentials.keys)]
    if arguments.json:
        print(json.dumps({"items": rows}, ensure_ascii=False))
        return 0
    for row in rows:
        channels = "all channels" if row["channels"] is None else ",".join(row["channels"])
        until = f" until {row['expires_at']}" if row["expires_at"] and row["status"] == "active" else ""
        notes = ("  propose-only" if row["propose_only"] else "") + (
            f"  for {row['for']}" if row["for"] else ""
        )
        print(f"{row['id']}  {row['user']}  {row['role']}  {channels}  {row['status']}{until}{notes}")
    if not rows:
        print("There are no keys. Make one with `deskhand keys create`.", file=sys.stderr)
    return 0


def expire(arguments: Namespace) -> int:
    return _end(arguments.id, "expires_at", time.time() + _seconds(arguments.days))


def revoke(arguments: Namespace) -> int:
    return _end(arguments.id, "revoked_at", time.time())


def _end(key_id: str, column: Literal["revoked_at", "expires_at"], at: float) -> int:
    if not with_credentials(lambda credentials: credentials.end_key(key_id, column, at)):
        raise NotFound(
            "key_not_found",
            Phrase(
                "There is no key with that ID. See `deskhand keys list`.",
                "그 ID의 키가 없습니다. `deskhand keys list` 로 확인하세요.",
            ),
        )
    return 0


def _seconds(days: float) -> float:
    if not 0 <= days <= 36_500:
        raise BadInput(
            "bad_days",
            Phrase("--days must be between 0 and 36500.", "--days 는 0에서 36500 사이여야 합니다."),
        )
    return days * 86400


def _described(key: Key) -> dict[str, Any]:
    def when(seconds: float | None) -> str | None:
        return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")

    expired = key.expires_at is not None and key.expires_at <= time.time()
    return {
        "id": key.id,
        "user": key.principal.user,
        "role": key.principal.role,
        "channels": None if key.principal.channels is None else sorted(key.principal.channels),
        "propose_only": key.principal.propose_only,
        "for": key.principal.person,
        "status": "revoked" if key.revoked_at else "expired" if expired else "active",
        "created_at": when(key.created_at),
        "expires_at": when(key.expires_at),
    }
