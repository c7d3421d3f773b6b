import asyncio
import os
import shutil
import signal
import time
from tempfile import TemporaryFile

import pytest

from deskhand.core import workers
from deskhand.files.formats.decoding import codec_name


async def test_a_job_runs_in_a_process_of_its_own():
    found = await asyncio.gather(*(workers.run(os.getpid, seconds=30) for _ in range(3)))
    assert len({*found, os.getpid()}) == 4


async def test_open_files_and_long_values_travel_both_ways():
    data = os.urandom(3_000_000)
    assert await workers.run(max, [data], seconds=30) == data
    with TemporaryFile() as source, TemporaryFile() as copy:
        source.write(data)
        await workers.run(shutil.copyfileobj, source, copy, seconds=30)
        copy.seek(0)
        assert copy.read() == data


async def test_a_refusal_keeps_both_languages():
    with pytest.raises(Exception, match="no encoding") as raised:
        await workers.run(codec_name, "nothing", seconds=30)
    assert raised.value.code == "unknown_encoding"
    assert "인코딩은 없습니다" in raised.value.detail.ko


async def test_limits_and_crashes_end_only_the_job():
    with pytest.raises(MemoryError):
        await workers.run(bytearray, 300 << 20, seconds=30, megabytes=200)
    with pytest.raises(workers.OutOfTime):
        await workers.run(time.sleep, 60, seconds=0.1)
    with pytest.raises(workers.Crashed):
        await workers.run(os._exit, 1, seconds=30)
    assert await workers.run(abs, -1, seconds=30) == 1


async def test_a_forker_that_died_is_started_again():
    forker = await workers.run(os.getppid, seconds=30)
    os.kill(forker, signal.SIGKILL)
    await asyncio.to_thread(os.waitid, os.P_PID, forker, os.WEXITED | os.WNOWAIT)
    assert await workers.run(os.getppid, seconds=30) != forker
