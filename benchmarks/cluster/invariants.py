"""What must be true after any faults. Each check names what it finds wrong."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from itertools import groupby

from .client import PATIENCE_SECONDS
from .deployment import Cluster
from .users import Job, User
from .world import Write

# A witness inside PostgreSQL that shares no code with the fence: it notes which replica took each lease,
# and then any write to a log or a ledger by a replica that does not hold it.
WITNESS = """
CREATE SCHEMA witness;
CREATE TABLE witness.holders (lease text PRIMARY KEY, replica text);
CREATE TABLE witness.stale (replica text, target text, chat text);
CREATE FUNCTION witness.taken() RETURNS trigger AS $$ BEGIN
    INSERT INTO witness.holders VALUES (NEW.lease, current_setting('application_name'));
    RETURN NULL;
END $$ LANGUAGE plpgsql;
CREATE FUNCTION witness.written() RETURNS trigger AS $$ DECLARE chat text; BEGIN
    IF TG_TABLE_NAME = 'events' THEN chat := NEW.chat_id;
    ELSE SELECT chat_id INTO chat FROM change_sets WHERE id = NEW.change_id; END IF;
    IF NOT EXISTS (SELECT FROM chats JOIN witness.holders USING (lease)
                   WHERE id = chat AND replica = current_setting('application_name'))
    THEN INSERT INTO witness.stale VALUES (current_setting('application_name'), TG_TABLE_NAME, chat); END IF;
    RETURN NULL;
END $$ LANGUAGE plpgsql;
CREATE TRIGGER witness AFTER UPDATE ON chats FOR EACH ROW
    WHEN (NEW.lease IS NOT NULL AND NEW.lease IS DISTINCT FROM OLD.lease) EXECUTE FUNCTION witness.taken();
CREATE TRIGGER witness AFTER INSERT OR UPDATE ON events FOR EACH ROW EXECUTE FUNCTION witness.written();
CREATE TRIGGER witness AFTER UPDATE ON change_items FOR EACH ROW
    WHEN ('sending' IN (OLD.status, NEW.status)) EXECUTE FUNCTION witness.written();
"""
_BUSY = """SELECT id FROM chats WHERE run_id IS NOT NULL OR lease IS NOT NULL
           UNION SELECT chat_id FROM runs WHERE status IN ('queued', 'running')"""

Findings = AsyncIterator[str]


async def violations(
    cluster: Cluster, users: list[User], patience: float = PATIENCE_SECONDS
) -> dict[str, list[str]]:
    """Waits up to `patience` seconds for the last runs to end."""
    deadline = time.monotonic() + patience
    while await cluster.stores.sql(_BUSY) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    return {
        name: [finding async for finding in check(cluster, users)]
        for name, check in (
            ("chats locked for good", _locked),
            ("accepted messages or files lost", _lost),
            ("writes doubled", _doubled),
            ("writes misreported", _misreported),
            ("writes that the ledger does not show", _unrecorded),
            ("stale writes accepted", _stale),
            ("streams unfinished or garbled", _garbled),
            ("logs malformed", _malformed),
        )
    }


async def _locked(cluster: Cluster, _: list[User]) -> Findings:
    for (chat,) in await cluster.stores.sql(_BUSY):
        yield chat


async def _lost(_: Cluster, users: list[User]) -> Findings:
    for user in users:
        for chat, sent in groupby(user.messages, lambda message: message.chat):
            stored = (await user.client.ok("GET", f"/v1/chats/{chat}"))["messages"]
            asked = Counter((each["id"], each["content"]) for each in stored if each["role"] == "user")
            for message in sent:
                if message.seen.accepted and (times := asked[message.id, message.text]) != 1:
                    yield f"{message.id} is in {chat} {times} times"
                of_run = (each for each in stored if each["metadata"]["run"] == message.seen.run)
                kept = "".join(each.get("content", "") for each in of_run if each["role"] == "assistant")
                if message.seen.ending == "success" and kept != message.seen.text:
                    yield f"the answer to {message.id} in {chat} is not what was streamed"
        for file_id, content in user.files.items():
            if await user.client.ask("GET", f"/v1/files/{file_id}/content") != (200, content):
                yield f"the file {file_id}"


async def _doubled(cluster: Cluster, _: list[User]) -> Findings:
    for write, times in cluster.world.writes.items():
        if times > 1:
            yield f"{write} arrived {times} times"


async def _ledger(user: User, job: Job) -> dict[Write, str]:
    items = (await user.client.ok("GET", f"/v1/changes/{job.change}/items?limit=1000"))["items"]
    titles = (item["body"]["title"] if item["method"] == "POST" else None for item in items)
    return {
        Write(item["method"], item["path"], title): item["status"]
        for item, title in zip(items, titles, strict=True)
    }


async def _misreported(cluster: Cluster, users: list[User]) -> Findings:
    """Every write that a job should make is done and has arrived, or is reported as unknown."""
    for user in users:
        for job in user.jobs:
            statuses = await _ledger(user, job)
            for write in job.expected | statuses.keys():
                status, times = statuses.get(write), cluster.world.writes[write]
                if write not in job.expected or not (status == "unknown" or (status == "done" and times)):
                    yield f"{write} of {job.change} is {status}, and arrived {times} times"


async def _unrecorded(cluster: Cluster, users: list[User]) -> Findings:
    """Every write that arrived is done or unknown in a set that was approved."""
    shown: dict[Write, str] = {}
    for user in users:
        for job in user.jobs:
            shown |= await _ledger(user, job)
    for write in cluster.world.writes:
        if shown.get(write) not in ("done", "unknown"):
            yield f"{write} arrived, and is {shown.get(write)}"


async def _stale(cluster: Cluster, _: list[User]) -> Findings:
    for replica, table, chat in await cluster.stores.sql("SELECT * FROM witness.stale"):
        yield f"{replica} wrote to {table} of {chat}"


async def _garbled(_: Cluster, users: list[User]) -> Findings:
    for user in users:
        streams = [(message.seen, message.expected) for message in user.messages]
        for seen, expected in streams + [(each, None) for work in user.jobs for each in work.applies]:
            positions = [tuple(map(int, each.split("."))) for each in seen.event_ids]
            if seen.ending in (None, "internal"):
                yield f"{seen.run} ended with {seen.ending}"
            elif positions != sorted(set(positions)):
                yield f"{seen.run} repeated or reordered events"
            elif expected and seen.text != expected[: None if seen.ending == "success" else len(seen.text)]:
                yield f"{seen.run} streamed {seen.text!r}"


async def _malformed(cluster: Cluster, _: list[User]) -> Findings:
    """A run's entries stand together, from one `started` to one `finished`."""
    rows = await cluster.stores.sql("SELECT run_id, kind FROM events ORDER BY chat_id, seq")
    for run, entries in groupby(rows, lambda row: row[0]):
        kinds = [kind for _, kind in entries]
        if (kinds[0], kinds[-1]) != ("started", "finished") or {"started", "finished"} & set(kinds[1:-1]):
            yield f"{run} has {kinds}"
