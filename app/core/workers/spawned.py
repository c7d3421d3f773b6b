"""Hands a job to a new interpreter, on a system that cannot fork. All that they exchange is in a folder."""

import asyncio
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import IO

from ..spool import scratch_folder
from .protocol import ANSWER, COMMAND, JOB, LENGTH, OutOfTime

# Ctrl-C in the terminal is for the server. This is Windows' CREATE_NEW_PROCESS_GROUP.
_OWN_GROUP = 0x200 if sys.platform == "win32" else 0


async def exchange(message: bytes, files: Sequence[IO[bytes]], seconds: float) -> bytes:
    """Returns the worker's answer, or raises `EOFError` if it gave none."""
    with scratch_folder() as folder:
        await asyncio.to_thread(_hand_over, folder, message, files)
        process = await asyncio.create_subprocess_exec(
            *COMMAND,
            folder,
            stdin=DEVNULL,
            stdout=DEVNULL,
            stderr=DEVNULL,
            start_new_session=not _OWN_GROUP,
            creationflags=_OWN_GROUP,
        )
        try:
            async with asyncio.timeout(seconds):
                await process.wait()
        except TimeoutError:
            raise OutOfTime from None
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        return await asyncio.to_thread(_take_back, folder, files)


def _hand_over(folder: Path, message: bytes, files: Sequence[IO[bytes]]) -> None:
    (folder / JOB).write_bytes(message)
    (folder / ANSWER).touch()
    for at, file in enumerate(files):
        with (folder / str(at)).open("wb") as copy:
            file.seek(0)
            shutil.copyfileobj(file, copy)


def _take_back(folder: Path, files: Sequence[IO[bytes]]) -> bytes:
    with (folder / ANSWER).open("rb") as stream:
        length, answer = stream.read(LENGTH.size), stream.read()
    if length != LENGTH.pack(len(answer)):
        raise EOFError
    for at, file in enumerate(files):
        with (folder / str(at)).open("rb") as copy:
            file.seek(0)
            shutil.copyfileobj(copy, file)
            file.truncate()
    return answer
