"""What the file store keeps beside a file, and what it leaves when something fails."""

import asyncio
import errno
import os
from types import SimpleNamespace

import pytest

from deskhand.core.errors import NotFound, TooLarge, Unavailable
from deskhand.files import jobs, view
from deskhand.files.reading import DEFAULT_ENCODINGS
from deskhand.files.readings import service
from deskhand.files.store import FileStore
from deskhand.sessions import chats
from deskhand.storage.blobs import FolderBlobs

CSV = "name,price\n컵,5\n".encode()


@pytest.fixture
def store_settings():
    return {}


class Store:
    def __init__(self, db, chat, folder):
        self.db, self.chat, self.folder = db, chat, folder
        self.files = self.replica()

    def replica(self):
        return FileStore(self.db, FolderBlobs(self.folder), DEFAULT_ENCODINGS)

    async def add(self, data=CSV, name="a.csv"):
        return await self.files.add(self.chat, "kim", name, data)

    async def first_cell(self, file):
        return (await self.replica().parsed(file)).sheets[0].rows[0].cells[0].text

    def kept(self):
        return [path for path in self.folder.rglob("*") if path != self.folder / "readings"]

    def readings(self):
        return list(self.folder.glob("readings/*/*"))


@pytest.fixture
async def store(db, tmp_path):
    chat = await db.write(lambda connection: chats.create(connection, "kim", "sandbox"))
    return Store(db, chat.id, tmp_path / "files")


async def test_another_replica_reads_the_reading_and_not_the_file(store):
    file = await store.add()
    store.files.blobs.delete(file.id)
    assert await store.first_cell(file) == "컵"


@pytest.mark.parametrize("spoil", [os.remove, lambda path: path.write_bytes(b"something else")])
async def test_a_missing_or_damaged_reading_is_made_again(store, spoil):
    file = await store.add()
    [reading] = store.readings()
    whole = reading.read_bytes()
    spoil(reading)
    assert await store.first_cell(file) == "컵"
    assert reading.read_bytes() == whole


async def test_the_reading_of_another_edition_is_not_used_and_is_deleted_with_the_file(store, monkeypatch):
    file = await store.add()
    store.files.blobs.put(file.id, CSV.replace("컵".encode(), b"new"))
    monkeypatch.setattr(service, "edition", lambda package: "the next")
    assert await store.first_cell(file) == "new"
    assert len(store.readings()) == 2
    await store.files.remove(store.chat, [file.id])
    assert store.kept() == []


async def test_a_reading_that_ends_after_its_file_was_deleted_is_not_kept(store, monkeypatch):
    file, work = await store.add(), store.files.readings.work
    store.files.readings.delete(file.id)

    async def overtaken(*arguments):
        await work(*arguments)
        await store.replica().remove(store.chat, [file.id])

    monkeypatch.setattr(store.files.readings, "work", overtaken)
    with pytest.raises(NotFound):
        await store.files.opened(file)
    assert store.kept() == []


@pytest.mark.parametrize("whole_writes", [0, 1])
async def test_a_full_disk_leaves_nothing(store, monkeypatch, whole_writes):
    left = iter(range(whole_writes))

    def fsync(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(Unavailable, match="disk is full"):
        await store.add()
    assert store.kept() == [] and await store.files.of_chat(store.chat, "kim") == []


async def test_a_cancel_leaves_no_blob_without_a_row(store, monkeypatch):
    loop, put, added = asyncio.get_running_loop(), store.files.blobs.put, asyncio.Event()

    def cancelled_put(key, data):
        loop.call_soon_threadsafe(adding.cancel)
        put(key, data)

    monkeypatch.setattr(store.files.blobs, "put", cancelled_put)
    store.files.watchers.append(SimpleNamespace(added=lambda file: added.set()))
    adding = asyncio.create_task(store.files.add(store.chat, "kim", "a.txt", b"text", "output"))
    await asyncio.wait_for(added.wait(), 30)
    [file] = await store.files.of_chat(store.chat, "kim")
    assert adding.cancelled() and [path.name for path in store.kept()] == [file.id]


async def test_a_small_file_that_needs_much_memory_is_read_as_a_large_one_up_to_the_limit(store, monkeypatch):
    data = b"[" + b'{"a":[[],[],[],[],[],[],[],[]]},' * 20_000 + b"{}]"
    monkeypatch.setattr(jobs, "SMALL_MEGABYTES", 1)
    assert (await store.add(data, "a.json")).sheets[0]["rows"] == 20_000
    monkeypatch.setattr(jobs, "LARGE_MEGABYTES", 1)
    with pytest.raises(TooLarge, match="more than 1 MB of memory"):
        await store.add(data, "a.json")


async def test_a_long_file_is_searched_in_a_worker(store):
    file = await store.add("".join(f"line {n} {'.' * 99}\n" for n in range(2_000)).encode(), "a.txt")
    assert (await store.files.readings.scan(file, view.grep, "line 1999 ", 0)).startswith(
        "line 2000 (start=2000)"
    )
