"""Backup, restore and the move to PostgreSQL and S3."""

import secrets
import stat
import zipfile

import pytest
import sqlalchemy as sa

from deskhand.cli import main
from deskhand.cli.backup import archive
from deskhand.cli.backup.loading import load
from deskhand.cli.backup.source import snapshot
from deskhand.core.errors import SetupError
from deskhand.storage import tables
from deskhand.storage.blobs import FolderBlobs
from deskhand.storage.database import Database
from deskhand.storage.migrations import metadata
from tests.support.server import Server, serving
from tests.support.sizes import SIZES, stores

SHEET = "문의 유형,안내 멘트\n환불,7일 안에 됩니다\n"
COPIED = [table for table in metadata.sorted_tables if table is not tables.processes]
AWKWARD = {
    sa.JSON: [{"글": "\x00\ud800", "n": 1.0}, None, "null"],
    sa.LargeBinary: [b"\x00\xff", b"", b"null"],
    sa.Boolean: [True, False, True],
    sa.Float: [1766694000.1234567, 0.0, -1e-9],
    sa.Integer: [1, 2, 2**31 - 9],
    sa.String: ["plain", "second", "third"],
}


def fill(connection):
    """Three rows in every table, made from the types of its columns, the last with every NULL it can have."""
    for table in COPIED:
        for number in range(3):
            row = {}
            for column in table.c:
                value = next(each for kind, each in AWKWARD.items() if isinstance(column.type, kind))[number]
                if isinstance(column.type, sa.String) and column.name != "id":
                    value += ' 한글 "\\\n'
                row[column.name] = sa.null() if column.nullable and number == 2 else value
            connection.execute(sa.insert(table).values(row))


def contents(connection):
    queries = {t.name: sa.select(t, *(c.is_(None) for c in t.c)) for t in COPIED}
    return {name: sorted(map(repr, connection.execute(query))) for name, query in queries.items()}


@pytest.fixture
async def backed_up(db, tmp_path):
    blobs = FolderBlobs(tmp_path / "old")
    await db.write(fill)
    for file_id in ("plain", "second"):
        blobs.put(file_id, file_id.encode())
    with snapshot(db, blobs) as source:
        await db.write(lambda c: c.execute(sa.insert(tables.upstream_tokens).values(key="too late")))
        copied = archive.write(source, tmp_path / "backup.zip", "fingerprint")
    await db.write(lambda c: c.execute(sa.text("DELETE FROM upstream_tokens WHERE key = 'too late'")))
    assert (copied.rows, copied.files, copied.missing) == (3 * len(COPIED), 2, ["third"])
    return tmp_path / "backup.zip"


@pytest.mark.parametrize("target", SIZES)
async def test_every_table_comes_back_exactly_on_either_database(db, backed_up, target, tmp_path):
    blobs = FolderBlobs(tmp_path / "new")
    with stores(target) as settings, archive.read(backed_up) as source:
        new = Database(settings.get("DESKHAND_DATABASE_URL", f"sqlite:///{tmp_path}/new.db"))
        await load(source, new, blobs, stop_runs=False)
        assert await new.read(contents) == await db.read(contents)
        assert blobs.get("second") == b"second"
        record = (
            sa.insert(tables.audit).values(at=0, actor="anna", action="asked").returning(tables.audit.c.id)
        )
        assert await new.write(lambda connection: connection.scalar(record)) > 2**31 - 9
        with pytest.raises(SetupError, match="already holds data"):
            await load(source, new, blobs, stop_runs=False)
        new.close()


async def test_a_backup_moves_on_to_a_later_moment_when_files_are_deleted_during_it(db, tmp_path):
    def delete(file_id):
        with db.engine.begin() as connection:
            connection.execute(sa.delete(tables.files).where(tables.files.c.id == file_id))
        blobs.delete(file_id)

    class Busy(FolderBlobs):
        def get(self, key):
            if key == "second":
                # One has been copied already, and the other has not.
                delete("plain")
                delete("second")
            return super().get(key)

    blobs, restored = Busy(tmp_path / "old"), FolderBlobs(tmp_path / "new")
    await db.write(fill)
    for file_id in ("plain", "second", "third"):
        blobs.put(file_id, file_id.encode())
    with snapshot(db, blobs) as source:
        copied = archive.write(source, tmp_path / "backup.zip", "fingerprint")
    assert (copied.files, copied.missing) == (1, [])
    new = Database(f"sqlite:///{tmp_path}/new.db")
    with archive.read(tmp_path / "backup.zip") as source:
        await load(source, new, restored, stop_runs=False)
    assert await new.read(contents) == await db.read(contents)
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["third"]
    new.close()


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    def run(*arguments, data="restored"):
        monkeypatch.setenv("DESKHAND_DATA_DIR", str(tmp_path / data))
        return main(list(map(str, arguments))), capsys.readouterr().err

    return run


def rewritten(path, change):
    other = path.with_name(f"{secrets.token_hex(4)}.zip")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(other, "w") as new:
        for name in old.namelist():
            if changed := change(name, old.read(name)):
                new.writestr(*changed)
    return other


@pytest.mark.parametrize("store_settings", ["one-process"], indirect=True)
def test_a_backup_that_is_not_sound_is_refused_and_changes_nothing(backed_up, command, tmp_path):
    def replaced(old, new):
        return rewritten(
            backed_up, lambda name, data: (name.replace(old, new), data.replace(old.encode(), new.encode()))
        )

    cut, flipped = tmp_path / "cut.zip", rewritten(backed_up, lambda *same: same)
    cut.write_bytes(backed_up.read_bytes()[:-100])
    flipped.write_bytes(flipped.read_bytes().replace(b"too", b"two").replace(b'["second"', b'["SECOND"'))
    for path, said in (
        (tmp_path / "absent.zip", "No such file"),
        (cut, "not a whole Deskhand backup"),
        (flipped, "damaged"),
        (rewritten(backed_up, lambda name, data: name != "files/plain" and (name, data)), "lacks"),
        (replaced("manifest.json", "other.json"), "not a Deskhand backup"),
        (replaced('"revision":"0', '"revision":"9'), "newer Deskhand"),
        (replaced("plain", "../plain"), "not an ID"),
        (replaced('"refreshing_until"', '"unknown"'), "does not fit"),
    ):
        status, error = command("restore", path)
        assert status == 2 and said in error, error
    status, error = command("restore", backed_up)
    assert status == 1 and "no content for 1 more: third" in error and "secret key" in error


def test_nothing_is_overwritten_and_the_wrong_place_is_named(command, tmp_path):
    (tmp_path / "taken.zip").write_text("mine")
    assert "exists" in command("backup", tmp_path / "taken.zip")[1]
    assert "holds nothing" in command("backup", tmp_path / "new.zip")[1]
    assert "DESKHAND_DATABASE_URL" in command("move")[1]
    assert (tmp_path / "taken.zip").read_text() == "mine" and not (tmp_path / "new.zip").exists()


@pytest.mark.one_process
def test_a_deployment_is_moved_to_postgres_and_s3_then_backed_up_live_and_restored(box, tmp_path):
    def look(server):
        user = server.client(key=key)
        return user.get(f"/v1/chats/{chat}").json(), user.get(f"/v1/files/{file}/content").text

    with serving(tmp_path / "small", box.env) as small:
        key = small.key()
        user = small.client(key=key)
        chat = user.chat("1003")
        file = user.upload(chat, "규칙.csv", SHEET)["id"]
        user.say(chat, "/import rules")
        before, change = look(small), user.newest_change(chat)
        small.stop()
    backup = tmp_path / "backup.zip"
    with stores("replicas") as settings:
        moved = Server(tmp_path / "large", settings).run("move", small.env["DESKHAND_DATA_DIR"])
        assert moved.returncode == 0 and "secret.key" in moved.stderr, moved.stderr
        with serving(tmp_path / "large", settings, box.env, flags=["--no-worker"]) as large:
            assert look(large) == before and before[1] == SHEET
            approval = {"digest": change["digest"]}
            large.client(key=key).ok("POST", f"/v1/changes/{change['id']}/approve", json=approval)
            assert large.run("backup", backup).returncode == 0
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert Server(tmp_path / "again").run("restore", backup).returncode == 0
    with serving(tmp_path / "again", box.env) as again:
        user = again.client(key=key)
        # The set was approved before the backup, and may have been applied since. It waits for a person.
        assert user.events(chat).ending == "cancelled"
        assert (user.newest_change(chat)["status"], box.records("1003", "rules")) == ("partial", [])
        user.ok("POST", f"/v1/changes/{change['id']}/resume")
        assert user.events(chat).ending == "success"
        assert [rule["title"] for rule in box.records("1003", "rules")] == ["환불"]
        assert look(again)[1] == SHEET
