"""`deskhand backup`, `restore` and `move`."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Coroutine
from pathlib import Path

import sqlalchemy as sa

from ...core.errors import SetupError
from ...settings import Settings, load_settings
from ...storage.blobs import FolderBlobs
from ...storage.database import Database
from ...stores import open_blobs, open_database
from . import archive
from .archive import Copied
from .loading import load
from .source import snapshot

_OTHER_KEY = (
    "The secret key is not the one that this data was written under. Users who had connected their own "
    "accounts must connect them again, unless DESKHAND_SECRET_KEY is set to the old key."
)


def backup(arguments: Namespace) -> int:
    settings, path = load_settings(), arguments.file
    if path.exists():
        raise SetupError(f"{path} exists, and is not overwritten. Choose another name.")

    async def run() -> Copied:
        async with open_database(settings, upgrade=False) as db:
            with snapshot(db, open_blobs(settings)) as source:
                return archive.write(source, path, settings.fingerprint)

    return _report(f"Backed up to {path}", run())


def restore(arguments: Namespace) -> int:
    settings = load_settings()

    async def run() -> Copied:
        with archive.read(arguments.file) as source:
            async with open_database(settings, upgrade=False) as db:
                # Writes may have gone upstream since the backup, so only a person resumes a change set.
                copied = await load(source, db, open_blobs(settings), stop_runs=True)
            if source.manifest.secret != settings.fingerprint:
                print(_OTHER_KEY, file=sys.stderr)
            return copied

    return _report("Restored", run())


def move(arguments: Namespace) -> int:
    settings = load_settings()
    folder = (arguments.folder or settings.data_dir).absolute()
    if not settings.database_url.startswith("postgres"):
        raise SetupError("Set DESKHAND_DATABASE_URL to the PostgreSQL database to move to.")
    if not (folder / "deskhand.db").is_file():
        raise SetupError(f"{folder} has no deskhand.db. Name the data folder to move from.")
    return _report(f"Copied from {folder}, which is left as it was", _move(settings, folder))


async def _move(settings: Settings, folder: Path) -> Copied:
    old = Database(f"sqlite:///{folder / 'deskhand.db'}")
    try:
        with snapshot(old, FolderBlobs(folder / "files")) as source:
            async with open_database(settings, upgrade=False) as db:
                copied = await load(source, db, open_blobs(settings), stop_runs=False)
    finally:
        old.close()
    key = folder / "secret.key"
    if key.exists() and key.read_text().strip() != settings.secret_key:
        print(f"{_OTHER_KEY} It is in {key}.", file=sys.stderr)
    return copied


def _report(what: str, copying: Coroutine[None, None, Copied]) -> int:
    try:
        copied = asyncio.run(copying)
    except OSError as error:
        raise SetupError(f"Nothing was copied: {error}.") from None
    except sa.exc.DBAPIError as error:
        raise SetupError(f"Nothing was copied: {str(error.orig).splitlines()[0]}") from None
    print(f"{what}: {copied.rows:,} rows and {copied.files:,} files.")
    if copied.missing:
        some = ", ".join(copied.missing[:10])
        print(f"The file store had no content for {len(copied.missing):,} more: {some}", file=sys.stderr)
    return 1 if copied.missing else 0
