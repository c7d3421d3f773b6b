"""Serves Deskhand from a thread, on a free loopback port, for as long as one terminal job lasts.

It shares the stores with any other server of the same settings, as a replica would.
"""

import asyncio
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace

import sqlalchemy as sa

from ...routes.auth.authenticator import COOKIE
from ...runtime.runs.heartbeat import repeat
from ...runtime.services import AppServices
from ...server import HttpServer, listen, open_services
from ...settings import Settings, load_settings
from ...storage.tables import chats, runs
from ..serve import LOCAL_USER, run_loop

Access = tuple[str, dict[str, str]]
_SESSION_SECONDS = 7 * 86400
# These need no model, which this process may lack: an apply carries on, and the others are only closed.
_RESCUABLE = sa.exists().where(
    runs.c.id == chats.c.run_id,
    sa.or_(runs.c.kind == "apply", sa.and_(runs.c.status == "running", ~runs.c.resumable)),
)


@contextmanager
def embedded(*, rescue: bool) -> Iterator[Access]:
    """Yields the address, and the headers that sign in the console's local user.

    A job that writes needs `rescue`: a change set that a dead process left would hold its channel's turn.
    """
    # With no Redis and no sweep, it takes none of a deployment's work and enforces no retention.
    # SQL tells the other processes all they need.
    settings = replace(load_settings(), redis_url=None, oidc=None, cors_origins=())
    ready: Future[Access] = Future()
    done: Future[None] = Future()

    def run() -> None:
        try:
            run_loop(_serve(settings, rescue, ready, done))
        except BaseException as error:
            if ready.done():
                raise
            ready.set_exception(error)

    thread = threading.Thread(target=run, name="server", daemon=True)
    thread.start()
    try:
        yield ready.result()
    finally:
        done.set_result(None)
        thread.join()


async def _serve(settings: Settings, rescue: bool, ready: Future[Access], done: Future[None]) -> None:
    with listen("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with open_services(settings, sweep=False) as services:
            server = HttpServer(settings, services)
            session = await services.credentials.issue("session", LOCAL_USER, _SESSION_SECONDS)
            serving = asyncio.create_task(server.serve([listener]))
            rescuing = asyncio.create_task(_rescue(services)) if rescue else None
            ready.set_result((address, {"Cookie": f"{COOKIE}={session}", "Origin": address}))
            await asyncio.wrap_future(done)
            if rescuing:
                rescuing.cancel()
            services.runs.stop_all()
            server.handle_exit(signal.SIGTERM, None)
            await serving
            await services.credentials.spend("session", session)


async def _rescue(services: AppServices) -> None:
    async def rescue() -> None:
        for run_id in await services.db.write(lambda c: services.leases.expire(c, _RESCUABLE)):
            await services.runs.dispatch(run_id)

    await repeat(rescue, 1)
