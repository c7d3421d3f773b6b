"""Builds the services from the settings, and serves them."""

import asyncio
import hashlib
import hmac
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from types import FrameType

import uvicorn

from .changes.service import Changes
from .core.errors import SetupError
from .core.sealing import Sealer
from .files.reading import DEFAULT_ENCODINGS
from .files.store import FileStore
from .packs.loader import BUILTIN, load_pack
from .packs.pack import Pack
from .routes.app import create_app
from .routes.auth import Doorman, Oidc
from .runtime.background import Background
from .runtime.intake import Intake
from .runtime.keeper import Keeper
from .runtime.kinds import KINDS
from .runtime.runs import Runs
from .runtime.services import Services
from .sandbox.serving import running
from .sessions.audit import ReadTrail
from .sessions.blobs import Blobs, FolderBlobs, S3Blobs
from .sessions.credentials import Credentials
from .sessions.live import Live
from .sessions.lock import Locks
from .sessions.signals import RedisSignals, Signals
from .settings import Settings
from .stores import open_database
from .tools.context import Toolkit
from .tools.registry import tools_of
from .upstream.channels import ChannelDirectory
from .upstream.gateway import Gateway
from .upstream.tokens import TokenProvider


@asynccontextmanager
async def open_services(
    settings: Settings, *, work: bool = True, sweep: bool = True
) -> AsyncIterator[Services]:
    """With `work`, this process takes background runs. With `sweep`, it looks for those of dead processes."""
    async with AsyncExitStack() as stack:
        pack = stack.enter_context(open_pack(settings))
        db = await stack.enter_async_context(open_database(settings))
        sealer, trail = Sealer(settings.secret_key), ReadTrail(db)
        stack.push_async_callback(trail.flush)
        tokens = TokenProvider(pack, db, sealer)
        stack.push_async_callback(tokens.aclose)
        gateway = Gateway(pack, tokens, trail.add)
        stack.push_async_callback(gateway.aclose)
        stage = None
        if settings.models:
            from .runtime.model.stage import ModelStage

            stage = ModelStage(settings.models, tools_of(pack))
            stack.push_async_callback(stage.aclose)

        # Deployments that share a Redis have different secret keys, and so never hear each other.
        namespace = f"deskhand-{_derived(settings, 'namespace')[:12]}"
        signals = RedisSignals(settings.redis_url, namespace) if settings.redis_url else Signals()
        background = Background(settings.redis_url or "memory://", namespace)
        locks, live = Locks(db, settings.limits.lease_seconds), Live(db, signals)
        files = FileStore(db, open_blobs(settings), settings.encodings or DEFAULT_ENCODINGS)
        changes = Changes(locks, gateway, files)
        kit = Toolkit(pack, settings.limits, db, gateway, ChannelDirectory(gateway), files, changes, stage)
        runs = Runs(kit, locks, live, background, KINDS)
        chores = (
            signals.serve(),
            background.serve(runs.execute, work=work),
            Keeper(locks, live, background, trail).serve(sweep=sweep),
        )
        for chore in chores:
            stack.push_async_callback(_end, asyncio.create_task(chore))
        stack.push_async_callback(runs.drain)
        yield Services(
            kit=kit,
            locks=locks,
            live=live,
            signals=signals,
            runs=runs,
            intake=Intake(kit, locks, runs, settings.secrets),
            credentials=Credentials(db),
            tokens=tokens,
            trail=trail,
            sealer=sealer,
            model_name=stage.providers[0].name if stage else None,
            prices=settings.prices,
        )


@contextmanager
def open_pack(settings: Settings) -> Iterator[Pack]:
    """With no pack named, the built-in one, against a sandbox that runs for as long as this is open."""
    if settings.pack or "DESKHAND_SANDBOX_URL" in settings.env:
        yield load_pack(settings.pack or BUILTIN, settings.env)
        return
    secret = _derived(settings, "sandbox")
    with running(settings.data_dir / "sandbox.db", secret) as url:
        yield load_pack(BUILTIN, {"DESKHAND_SANDBOX_URL": url, "DESKHAND_SANDBOX_SECRET": secret})


def open_blobs(settings: Settings) -> Blobs:
    return S3Blobs(settings.s3_bucket) if settings.s3_bucket else FolderBlobs(settings.data_dir / "files")


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise SetupError(
            f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class HttpServer(uvicorn.Server):
    """On SIGTERM it drains first, with its streams still open, so that every client gets a last event."""

    def __init__(self, settings: Settings, services: Services) -> None:
        self._oidc = Oidc.of(settings.oidc) if settings.oidc else None
        doorman = Doorman(services.credentials, settings.public_url, self._oidc)
        app = create_app(services, doorman, settings.cors_origins)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", server_header=False,
            timeout_keep_alive=75, timeout_graceful_shutdown=5,
        )  # fmt: skip
        super().__init__(config)
        self._services = services
        self._signalled = False
        self._drain: asyncio.Task[None] | None = None

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        async with AsyncExitStack() as stack:
            if self._oidc:
                stack.push_async_callback(self._oidc.issuer.aclose)
                await self._oidc.issuer.check()
            await super().serve(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self._signalled:
            self._services.runs.stop_all()
        self._signalled = True

    async def on_tick(self, counter: int) -> bool:
        if self._signalled and self._drain is None:
            self._drain = asyncio.create_task(self._services.runs.drain())
        return await super().on_tick(counter) or bool(self._drain and self._drain.done())


def _derived(settings: Settings, purpose: str) -> str:
    return hmac.new(settings.secret_key.encode(), purpose.encode(), hashlib.sha256).hexdigest()


async def _end(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task], timeout=5)
