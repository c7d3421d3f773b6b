import asyncio
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

import pytest

from deskhand.core import workers
from deskhand.files.formats.decoding import codec_name
from deskhand.files.readings import form, worker
from deskhand.files.readings.container import Container

LINUX = pytest.mark.skipif(not workers.FORKS, reason="Only Linux forks its workers")


@pytest.fixture(params=[pytest.param(True, id="forked", marks=LINUX), pytest.param(False, id="spawned")])
def forks(request, monkeypatch):
    monkeypatch.setattr(workers, "FORKS", request.param)
    return request.param


async def test_a_job_runs_in_a_process_of_its_own(forks):
    found = await asyncio.gather(*(workers.run(os.getpid, seconds=30) for _ in range(3)))
    assert len({*found, os.getpid()}) == 4


async def test_open_files_and_long_values_travel_both_ways(forks):
    data = os.urandom(3_000_000)
    assert await workers.run(max, [data], seconds=30) == data
    with TemporaryFile() as source, TemporaryFile() as copy:
        source.write(data)
        await workers.run(shutil.copyfileobj, source, copy, seconds=30)
        copy.seek(0)
        assert copy.read() == data


async def test_a_refusal_keeps_both_languages(forks):
    with pytest.raises(Exception, match="no encoding") as raised:
        await workers.run(codec_name, "nothing", seconds=30)
    assert raised.value.code == "unknown_encoding"
    assert "인코딩은 없습니다" in raised.value.detail.ko


async def test_limits_and_crashes_end_only_the_job(forks):
    if forks:
        with pytest.raises(MemoryError):
            await workers.run(bytearray, 300 << 20, seconds=30, megabytes=200)
    with pytest.raises(workers.OutOfTime):
        await workers.run(time.sleep, 60, seconds=0.1)
    with pytest.raises(workers.Crashed):
        await workers.run(os._exit, 1, seconds=30)
    assert await workers.run(abs, -1, seconds=30) == 1


async def test_a_sheet_is_read_from_the_kind_of_temporary_file_that_windows_has(forks):
    with NamedTemporaryFile() as body, NamedTemporaryFile() as output:
        body.write(b"name,price\nMug,50\n")
        await workers.run(worker.read, body, output, worker.How("a.csv", ["utf_8"]), seconds=30)
        assert form.opened(Container.of_file(output)).sheets[0].rows[0].cells[0].text == "Mug"


@LINUX
async def test_a_job_that_is_out_of_time_has_let_go_of_its_files():
    # This sleep holds the GIL, so the worker cannot hear that its caller has left.
    stuck = "import ctypes; ctypes.PyDLL(None).sleep(60)"
    await workers.run(abs, -1, seconds=30)
    with NamedTemporaryFile() as file:
        with Path(file.name).open("r+b") as passed:  # noqa: ASYNC230
            # The lock lasts until the worker's copy of the file is closed too.
            fcntl.flock(passed, fcntl.LOCK_EX)
            with pytest.raises(workers.OutOfTime):
                await workers.run(exec, stuck, {"file": passed}, seconds=0.5)
        await asyncio.sleep(0.1)
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_reading_text_needs_no_large_library_and_nothing_that_windows_lacks():
    code = "import sys, deskhand.files.readings.worker, deskhand.tables.worker.running; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"PIL", "pypdf", "pypdfium2", "lxml", "xlrd", "asyncio", "resource"} & set(loaded)


@LINUX
async def test_a_forker_that_died_is_started_again():
    forker = await workers.run(os.getppid, seconds=30)
    os.kill(forker, signal.SIGKILL)
    await asyncio.to_thread(os.waitid, os.P_PID, forker, os.WEXITED | os.WNOWAIT)
    assert await workers.run(os.getppid, seconds=30) != forker
