"""`deskhand serve`, `link` and `worker`."""

import asyncio
import logging
import signal
from argparse import Namespace
from collections.abc import Coroutine
from typing import Any, TypeVar

import uvicorn

from ..core.errors import SetupError
from ..core.identity import Principal
from ..core.memory import tune_for_serving
from ..runtime.services import AppServices
from ..server import HttpServer, listen, open_services
from ..settings import Settings, load_settings
from ..settings.values import LOOPBACK
from ..storage.credentials import Credentials
from ..telemetry import logs
from .keys import with_credentials

T = TypeVar("T")

LOCAL_USER = Principal(user="local", channels=None, role="admin")
_LINK_SECONDS = 3600
# libuv accepts one connection on each socket in a round of the event loop. With a single socket, a rush would
# queue in the kernel behind a busy loop, where it can be neither served nor refused.
_ACCEPTED_AT_ONCE = 32


def serve(arguments: Namespace) -> int:
    settings = load_settings()
    if arguments.no_worker:
        _require_redis(settings, "--no-worker")

    async def run() -> None:
        with listen(arguments.host, arguments.port) as listener:
            host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
            address = f"http://{host}:{listener.getsockname()[1]}"
            async with open_services(settings, work=not arguments.no_worker) as services:
                _configure_logs(settings, services)
                server = HttpServer(settings, services)
                model = services.model_name or "none, so commands only (set OPENAI_API_KEY to chat freely)"
                print(f"Deskhand is at {address}\nPack:    {services.pack.config.name}\nModel:   {model}")
                if arguments.host in LOOPBACK:
                    settings.address_file.write_text(address)
                    print(f"Sign in: {await _link(services.credentials, address)}")
                print(end="", flush=True)
                tune_for_serving()
                await server.serve([listener, *(listener.dup() for _ in range(_ACCEPTED_AT_ONCE - 1))])

    run_loop(run())
    return 0


def link(arguments: Namespace) -> int:
    address = load_settings().console_url()
    print(with_credentials(lambda credentials: _link(credentials, address)))
    return 0


def worker(arguments: Namespace) -> int:
    settings = load_settings()
    _require_redis(settings, "`deskhand worker`")

    async def run() -> None:
        async with open_services(settings) as services:
            _configure_logs(settings, services)
            tune_for_serving()
            if arguments.port is None:
                await _until_signalled(services)
                return
            with listen(arguments.host, arguments.port) as listener:
                print(
                    f"Deskhand's worker is running, with probes on port {listener.getsockname()[1]}",
                    flush=True,
                )
                await HttpServer(settings, services, probes_only=True).serve([listener])

    run_loop(run())
    return 0


def run_loop(main: Coroutine[Any, Any, T]) -> T:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    with asyncio.Runner(loop_factory=uvicorn.Config("", log_config=None).get_loop_factory()) as runner:
        return runner.run(main)


def _configure_logs(settings: Settings, services: AppServices) -> None:
    logs.configure(settings.logs, services.intake.clean)


async def _until_signalled(services: AppServices) -> None:
    """Waits for a signal or a dead task. Closing the services then drains, until a second signal."""
    stopping = services.runs.stopping

    def hear() -> None:
        if stopping.is_set():
            services.runs.stop_all()
        stopping.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, hear)
    print("Deskhand's worker is running", flush=True)
    await stopping.wait()


async def _link(credentials: Credentials, address: str) -> str:
    return f"{address}/signin?token={await credentials.issue('link', LOCAL_USER, _LINK_SECONDS)}"


def _require_redis(settings: Settings, what: str) -> None:
    if not settings.redis_url:
        raise SetupError(f"{what} needs DESKHAND_REDIS_URL: without it, runs cannot pass between processes.")
