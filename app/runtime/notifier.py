"""Posts notifications to the operator's webhook. Its address is a secret, so no message here quotes it."""

import asyncio
import json
import logging
import time
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import sqlalchemy as sa
from yarl import URL

from ..core.errors import NotFound, Unavailable
from ..features.notifications import changes, slack
from ..features.notifications.outbox import Attempt, Notification, Outbox
from ..packs.pack import Pack
from ..storage.database import Database
from ..upstream.http_client import HttpClient, Request, Response, SendError

logger = logging.getLogger(__name__)

NOTIFY = "notify"
RETRY_SECONDS = 24 * 3600
_LONGEST_DELAY = 900
_TIMEOUT_SECONDS = 10
_REPLY_BYTES = 10_000


class Notifier:
    """Without a `url` it posts nothing, but still marks the chats whose proposals wait."""

    def __init__(
        self,
        db: Database,
        pack: Pack,
        url: str | None,
        console_url: Callable[[], str],
        lease_seconds: float,
        enqueue: Callable[[str], Awaitable[None]],
    ) -> None:
        self._db = db
        self._pack = pack
        self._url = URL(url) if url else None
        self._console_url = console_url
        self._lease_seconds = lease_seconds
        self._enqueue = enqueue
        self._outbox = Outbox(db)
        self._http = HttpClient(_TIMEOUT_SECONDS, _REPLY_BYTES)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def sweep(self) -> None:
        """Hands one due notification to a worker. It is called every second, which is Slack's pace."""
        db, outbox = self._db, self._outbox
        if self._pack.config.second_approver:
            for waiting in await db.read(partial(changes.newly_waiting, pack=self._pack)):
                with suppress(NotFound):  # Its chat was deleted just now.
                    await db.write(partial(outbox.add, notification=waiting))
        if self._url is None or (due := await db.read(outbox.oldest_due)) is None:
            return
        if await db.write(partial(outbox.queue, notification_id=due, seconds=self._lease_seconds)):
            await self._enqueue(due)

    async def deliver(self, notification_id: str) -> None:
        """Makes one attempt at a post. It may be asked twice: the claim in SQL decides."""
        try:
            await self._attempt(notification_id)
        except Unavailable as error:
            logger.warning("Notification %s waits for the next sweep: %s", notification_id, error.detail)

    async def _attempt(self, notification_id: str) -> None:
        def claim(connection: sa.Connection) -> Attempt | None:
            attempt = self._outbox.claim(connection, notification_id, _TIMEOUT_SECONDS + self._lease_seconds)
            if attempt and _is_stale(connection, attempt):
                self._outbox.end(connection, notification_id, None)
                return None
            return attempt

        if not (self._url and (attempt := await self._db.write(claim))):
            return
        backoff = min(2**attempt.number, _LONGEST_DELAY)
        try:
            reply = await self._post(self._url, attempt.notification)
        except SendError as error:
            await self._failed(attempt, error.cause, backoff)
            return
        fault = f"the webhook answered HTTP {reply.status}"
        if 200 <= reply.status < 300:
            await self._db.write(lambda connection: self._outbox.end(connection, notification_id, None))
        elif reply.status == 429:
            asked = reply.headers.get("Retry-After", "")
            seconds = min(int(asked), RETRY_SECONDS) if asked.isdecimal() and len(asked) < 10 else backoff
            await self._db.write(partial(self._outbox.hold_back, seconds=seconds))
            await self._failed(attempt, fault, seconds)
        else:
            # A redirect is not followed. Slack's other refusals last until someone repairs the webhook.
            await self._failed(
                attempt, fault, backoff if reply.status >= 500 or reply.status == 408 else None
            )

    async def _post(self, url: URL, notification: Notification) -> Response:
        link = await asyncio.to_thread(self._console_url) + notification.path
        body = json.dumps(slack.payload(notification.lines, link)).encode()
        # An address may carry a user and a password, which travel in a header.
        pair = b64encode(f"{url.user}:{url.password or ''}".encode()).decode()
        login = {"Authorization": f"Basic {pair}"} if url.user else {}
        target = url.with_user(None).with_fragment(None)
        return await self._http.send(
            Request("POST", target, {"Content-Type": "application/json"}, body), login
        )

    async def _failed(self, attempt: Attempt, fault: str, retry_in: float | None) -> None:
        name = attempt.notification.id
        if retry_in is None:
            logger.error("Notification %s is dropped: %s. Check DESKHAND_NOTIFY_URL.", name, fault)
        else:
            logger.warning("Notification %s is tried again in %g s: %s", name, retry_in, fault)
        await self._db.write(lambda connection: self._outbox.end(connection, name, retry_in))


def _is_stale(connection: sa.Connection, attempt: Attempt) -> bool:
    notification = attempt.notification
    if time.time() - attempt.created_at > RETRY_SECONDS:
        logger.error("Notification %s is dropped: it could not be posted for a day.", notification.id)
        return True
    return changes.is_outdated(connection, notification)
