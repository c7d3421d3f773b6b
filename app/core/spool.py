"""Temporary files, which keep large data out of memory."""

import errno
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .errors import Unavailable
from .phrases import Phrase

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def spool() -> Iterator[IO[bytes]]:
    """Gives a file without a name, so that nothing is left of it however the process ends."""
    with needing_room(), tempfile.TemporaryFile() as file:
        yield file


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Gives a folder for files that must have a name, as SQLite's do."""
    with needing_room(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def is_full_disk(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in _NO_ROOM


@contextmanager
def needing_room() -> Iterator[None]:
    """Turns a full disk into an error that says so."""
    try:
        yield
    except OSError as error:
        if not is_full_disk(error):
            raise
        detail = Phrase(
            "The server's disk is full, so nothing was stored. Try again once space has been freed.",
            "서버의 디스크가 가득 차서 아무것도 저장하지 못했습니다. 공간이 확보된 뒤 다시 시도하세요.",
        )
        raise Unavailable("disk_full", detail) from error
