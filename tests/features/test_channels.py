"""A run's copy of its chat follows what was committed, and never runs ahead of it."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest

from deskhand.core.errors import Unavailable
from deskhand.features.channels import note_read, switch_to
from deskhand.features.context import RunContext
from deskhand.runtime.inbound import open_event
from deskhand.sessions import chats
from deskhand.sessions.lease import Leases
from deskhand.upstream.channels import ChannelInfo
from tests.sessions.test_faults import begin

SHOP, CAFE = ChannelInfo("1", "Shop"), ChannelInfo("2", "Cafe")


@pytest.fixture
async def journal(db):
    return await begin(Leases(db, 15))


@pytest.fixture
def next_write_fails(db, journal, monkeypatch):
    async def failing(work, **options):
        monkeypatch.undo()
        raise Unavailable("database_unavailable", "")

    monkeypatch.setattr(db, "write", failing)


async def stored(db, journal):
    return await db.read(lambda connection: chats.get(connection, journal.chat.id, None))


@pytest.mark.parametrize(
    ("change", "field", "value"),
    [
        (lambda journal: switch_to(journal, SHOP), "channel", "1"),
        (lambda journal: note_read(journal, ["2"]), "also_read", ["2"]),
    ],
    ids=["switch_to", "note_read"],
)
async def test_a_failed_write_changes_nothing_and_a_second_try_is_stored(
    db, journal, next_write_fails, change, field, value
):
    before = replace(journal.chat, also_read=[])
    with pytest.raises(Unavailable):
        await change(journal)
    assert journal.chat == before
    await change(journal)
    assert getattr(journal.chat, field) == getattr(await stored(db, journal), field) == value


async def test_a_run_is_resumable_only_once_that_is_stored(journal, next_write_fails):
    with pytest.raises(Unavailable):
        await journal.make_resumable()
    assert not journal.run.resumable
    await journal.make_resumable()
    assert journal.run.resumable


async def test_an_event_that_could_not_be_logged_leaves_the_notices_unread(db, journal, next_write_fails):
    journal.run.input = {"text": "환불 문의", "files": [], "skipped": []}
    journal.chat.notices = "A change set was applied.\n"
    context, before = RunContext(SimpleNamespace(db=db), journal), replace(journal.chat)
    with pytest.raises(Unavailable):
        await open_event(context)
    assert journal.chat == before
    await open_event(context)
    assert "A change set was applied." in journal.entries[0].data["text"]
    assert (journal.chat.title, journal.chat.language, journal.chat.notices) == ("환불 문의", "ko", "")


async def test_channels_that_are_read_side_by_side_are_all_noted(db, journal):
    await asyncio.gather(*(note_read(journal, [channel]) for channel in "1231"))
    assert journal.chat.also_read == (await stored(db, journal)).also_read == ["1", "2", "3"]


async def test_of_two_first_choices_side_by_side_the_first_stands(db, journal):
    await asyncio.gather(*(switch_to(journal, each, only_if_unset=True) for each in (SHOP, CAFE)))
    assert journal.chat.channel == (await stored(db, journal)).channel == "1"
    assert [entry.data["content"]["id"] for entry in journal.entries] == ["1"]
