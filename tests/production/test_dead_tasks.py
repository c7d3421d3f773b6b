"""A process whose background task has died stops, and does not stay ready."""

import asyncio

import pytest

from deskhand.core.errors import Unavailable
from deskhand.runtime.runs.background import Background
from deskhand.runtime.runs.heartbeat import Heartbeat
from deskhand.search.service import Search
from deskhand.server import HttpServer, listen, open_services
from deskhand.sessions.signals import Signals
from deskhand.settings import load_settings


@pytest.mark.parametrize(
    ("owner", "error"),
    [(Heartbeat, KeyError), (Search, KeyError), (Background, asyncio.CancelledError), (Signals, None)],
)
async def test_a_dead_task_makes_the_process_unready_and_ends_it(owner, error, tmp_path, monkeypatch, caplog):
    die, seen = asyncio.Event(), []

    async def serve(*_, **__):
        await die.wait()
        if error:
            raise error("on purpose")

    monkeypatch.setattr(owner, "serve", serve)
    settings = load_settings({"DESKHAND_DATA_DIR": str(tmp_path)})

    async def process():
        async with open_services(settings) as services:
            await services.health.require_ready(())
            die.set()
            with listen("127.0.0.1", 0) as listener:
                await asyncio.wait_for(HttpServer(settings, services).serve([listener]), 30)
            with pytest.raises(Unavailable) as refusal:
                await services.health.require_ready(())
            seen.append(refusal.value.code)

    with pytest.raises(RuntimeError, match="background task"):
        await process()
    assert seen == ["server_stopping"]
    assert ("KeyError: 'on purpose'" in caplog.text) == (error is KeyError)
