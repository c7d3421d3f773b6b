"""The retention period, on both sizes."""

import asyncio
import time

import pytest
import sqlalchemy as sa

from deskhand.core.errors import NotFound
from deskhand.core.identity import Principal
from deskhand.runtime.retention import Retention
from deskhand.server import open_services
from deskhand.sessions import chats
from deskhand.sessions.runs import Run
from deskhand.settings import load_settings
from deskhand.storage import tables
from deskhand.storage.ledger_tables import change_items, change_sets

ANNA = Principal(user="anna", channels=None)
DAY = 86400


@pytest.fixture
def settings(store_settings, box, tmp_path, monkeypatch):
    for name, value in store_settings.items():
        monkeypatch.setenv(name, value)
    return store_settings | box.env | {"DESKHAND_DATA_DIR": str(tmp_path)}


def retention_of(services):
    return Retention(services.db, services.files, services.chats, services.limits)


async def imported(services, days_ago):
    """A chat with a file and a proposal, all of that age."""
    services = services
    chat = await services.db.write(lambda c: chats.create(c, "anna", "sandbox", selection={"1003": "Empty"}))
    file = await services.files.add(chat.id, "anna", "rules.csv", b"Inquiry type,Reply\nRefunds,Yes\n")
    await services.follower.wait(await services.intake.send(ANNA, chat.id, "/import rules", [], None))
    await services.audit_buffer.flush()

    def age(connection):
        then = time.time() - days_ago * DAY
        chats.update(connection, chat.id, updated_at=then)
        for column in (
            tables.files.c.created_at,
            tables.runs.c.created_at,
            change_sets.c.created_at,
            tables.audit.c.at,
        ):
            connection.execute(
                sa.update(column.table).where(column.table.c.chat_id == chat.id).values({column: then})
            )

    await services.db.write(age)
    return chat.id, file.id


async def chats_in(db, column):
    return await db.read(lambda connection: set(connection.scalars(sa.select(column))))


async def test_only_what_is_old_and_idle_goes(settings):
    own = {"DESKHAND_RETENTION_DAYS": "30", "DESKHAND_AUDIT_RETENTION_DAYS": "365"}
    async with open_services(load_settings(settings | own), work=False, sweep=False) as services:
        services, db = services, services.db
        (fresh, _), (old, body), (ancient, _), (busy, _), (attached, _) = [
            await imported(services, days) for days in (29, 31, 400, 31, 31)
        ]
        await db.write(lambda c: services.leases.enqueue(c, Run(busy, ANNA, "message", {})))
        await db.write(lambda c: chats.update(c, busy, updated_at=0))
        await services.files.add(attached, "anna", "new.txt", b"Just attached.")
        await asyncio.gather(retention_of(services).enforce(), retention_of(services).enforce())
        kept = {fresh, busy, attached}
        for column in (
            tables.chats.c.id,
            tables.events.c.chat_id,
            tables.files.c.chat_id,
            change_sets.c.chat_id,
        ):
            assert await chats_in(db, column) == kept, column
        assert await chats_in(db, change_items.c.change_id) == await chats_in(db, change_sets.c.id)
        assert await chats_in(db, tables.runs.c.chat_id) == kept | {old}
        asked = sa.select(tables.audit.c.chat_id).where(tables.audit.c.action == "asked")
        assert ancient not in await db.read(lambda connection: connection.scalars(asked).all())
        with pytest.raises(NotFound):
            services.files.blobs.get(body)


async def test_the_rows_of_a_proposal_that_a_crash_cut_short_go_at_the_second_pass(settings):
    own = {"DESKHAND_RETENTION_DAYS": "30"}
    async with open_services(load_settings(settings | own), work=False, sweep=False) as services:
        db, retention = services.db, retention_of(services)
        await imported(services, 0)
        cut, _ = await imported(services, 0)
        await db.write(lambda c: c.execute(sa.delete(change_sets).where(change_sets.c.chat_id == cut)))
        await retention.enforce()
        assert len(await chats_in(db, change_items.c.change_id)) == 2
        await retention.enforce()
        [whole] = await chats_in(db, change_sets.c.id)
        assert await chats_in(db, change_items.c.change_id) == {whole}


@pytest.mark.parametrize("store_settings", ["one-process"], indirect=True)
async def test_nothing_goes_until_a_period_is_set_and_then_a_server_sees_to_it(settings):
    async with open_services(load_settings(settings)) as services:
        chat, _ = await imported(services, 4000)
        await retention_of(services).enforce()
        assert await chats_in(services.db, tables.chats.c.id) == {chat}
    async with open_services(load_settings(settings | {"DESKHAND_RETENTION_DAYS": "30"})) as services:
        async with asyncio.timeout(30):
            while await chats_in(services.db, tables.chats.c.id):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
