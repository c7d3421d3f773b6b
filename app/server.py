"""Builds the services from the settings, and serves them."""

import asyncio
import socket
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from types import FrameType

import uvicorn

from .changes.approvals import Approvals
from .changes.service import Changes
from .core.calls import CallOutcome
from .core.encryption import Cipher
from .core.errors import SetupError
from .core.identity import Caller
from .core.tasks import watched
from .core.tls import ssl_context
from .features.context import RunServices
from .features.schedules.firing import Firing
from .features.schedules.jobs import require_runnable
from .features.schedules.rights import TokenGrants
from .features.schedules.service import Schedules
from .files.reading import DEFAULT_ENCODINGS
from .files.store import FileStore
from .guardrails.redaction import redact
from .packs.loader import BUILTIN, load_pack
from .packs.pack import Pack
from .routes.auth.authenticator import Authenticator, Oidc
from .routes.http.access_log import with_access_log
from .routes.http.app import create_app
from .runtime.capacity import Capacity
from .runtime.chats import Chats
from .runtime.health import Health
from .runtime.inbound import Inbound
from .runtime.intake import Intake
from .runtime.mcp.queue import CallQueue
from .runtime.mcp.service import McpService
from .runtime.notifier import NOTIFY, Notifier
from .runtime.reconnecting import Reconnecting
from .runtime.reports import Reports
from .runtime.retention import Retention
from .runtime.runs.background import RUN, Background
from .runtime.runs.commands import commands_of
from .runtime.runs.heartbeat import Heartbeat, repeat
from .runtime.runs.kinds import KINDS
from .runtime.runs.manager import Runs
from .runtime.searching import open_search
from .runtime.services import AppServices
from .runtime.threads import Threads
from .sandbox.serving import running
from .sessions.follower import RunFollower
from .sessions.lease import Leases
from .sessions.signals import RedisSignals, Signals, refuse_cluster
from .settings import Settings
from .storage.audit import AuditBuffer
from .storage.credentials import Credentials
from .storage.people import People
from .storage.replicas import Replicas
from .stores import member_of, open_blobs, open_database
from .tables.service import Tables
from .telemetry.observer import Observer
from .telemetry.tracing import OtlpTracing, Tracing
from .tools.registry import tools_of, unknown_tools
from .upstream.auth.tokens import TokenProvider, known_secrets
from .upstream.channels import ChannelDirectory
from .upstream.gateway import Gateway

_RETENTION_SECONDS = _SAMPLING_SECONDS = 3600


@asynccontextmanager
async def open_services(
    settings: Settings, *, work: bool = True, sweep: bool = True
) -> AsyncIterator[AppServices]:
    """Opens the services. With `work` they take queued runs, and with `sweep` those of dead processes."""
    async with AsyncExitStack() as stack:
        # A wrong SSL_CERT_FILE stops the start, and no request waits for the certificates to be read.
        ssl_context()
        if settings.redis_url:
            await refuse_cluster(settings.redis_url)
        pack = stack.enter_context(open_pack(settings))
        for fault in unknown_tools(pack):
            raise SetupError(str(fault))
        db = await stack.enter_async_context(open_database(settings))
        stopping = asyncio.Event()
        if sweep and not db.is_sqlite:
            replicas = Replicas(db, member_of(settings), settings.limits.lease_seconds)
            await replicas.join()
            stack.push_async_callback(replicas.leave)
            await stack.enter_async_context(watched(repeat(replicas.renew, replicas.seconds / 3), stopping))
        clean = partial(redact, known=[*settings.secrets, *known_secrets(pack)])
        tracing = OtlpTracing(settings.traces, clean) if settings.traces else Tracing()
        stack.push_async_callback(asyncio.to_thread, tracing.close)
        observer = Observer(tracing)
        # Deployments that share a Redis have different secret keys, and so never hear each other.
        namespace = f"deskhand-{settings.derived('namespace')[:12]}"
        signals = RedisSignals(settings.redis_url, namespace) if settings.redis_url else Signals()
        cipher, audit_buffer = Cipher(settings.secret_key), AuditBuffer(db)
        stack.push_async_callback(audit_buffer.close)
        tokens = TokenProvider(pack, db, cipher)
        stack.push_async_callback(tokens.aclose)

        def record_call(caller: Caller, call: CallOutcome) -> None:
            audit_buffer.add(caller, call)
            observer.upstream_call(call)

        gateway = Gateway(pack, tokens, record_call, take_turn=signals.take_turn)
        stack.push_async_callback(gateway.aclose)
        scene_runner = None
        if settings.models:
            from .runtime.model.scene_runner import ModelSceneRunner

            scene_runner = ModelSceneRunner(settings.models, tools_of(pack))
            stack.push_async_callback(scene_runner.aclose)

        background = Background(settings.redis_url or "memory://", namespace)
        leases, follower = Leases(db, settings.limits.lease_seconds), RunFollower(db, signals)
        files = FileStore(db, open_blobs(settings), settings.encodings or DEFAULT_ENCODINGS)
        changes, channels, commands = (
            Changes(db, gateway, files.turns),
            ChannelDirectory(gateway),
            commands_of(pack),
        )
        firing = Firing(leases, settings.limits, background.enqueue)
        runnable = partial(require_runnable, pack=pack, commands=commands, has_model=bool(scene_runner))
        services = RunServices(
            pack,
            settings.limits,
            db,
            gateway,
            channels,
            files,
            changes,
            scene_runner,
            search=await stack.enter_async_context(open_search(settings.search, db, files, stopping)),
            tables=Tables(files, settings.limits),
            observer=observer,
            commands=commands,
            schedules=Schedules(db, channels, firing, settings.limits, clean, runnable),
        )
        runs = Runs(services, leases, follower, background, KINDS, stopping)
        capacity = Capacity(follower.journals, settings.limits.capacity)
        intake = Intake(
            db, leases, runs, capacity, settings.limits, [*known_secrets(pack), *settings.secrets]
        )
        chats = Chats(db, pack, services.channels, files, changes, intake.clean)
        approvals, retention = (
            Approvals(leases, gateway, runs, files.turns),
            Retention(db, files, chats, settings.limits),
        )
        notifier = Notifier(
            db,
            pack,
            settings.notify_url,
            settings.console_url,
            settings.limits.lease_seconds,
            partial(background.enqueue, task=NOTIFY),
        )
        stack.push_async_callback(notifier.aclose)
        jobs: tuple[Coroutine[None, None, None], ...] = (
            signals.serve(),
            background.serve({RUN: runs.execute, NOTIFY: notifier.deliver}, work=work),
            Heartbeat(leases, follower, background, audit_buffer, firing).serve(sweep=sweep),
        )
        if sweep:
            jobs += (repeat(runs.wake, 1), repeat(notifier.sweep, 1))
            jobs += (repeat(retention.enforce, _RETENTION_SECONDS),)
        if sweep and settings.limits.judged_chats and settings.models:
            from .runtime.quality.sampling import Sampler

            sampler = Sampler(services, settings.judge or settings.models[0], settings.limits.judged_chats)
            jobs += (repeat(sampler.score_yesterday, _SAMPLING_SECONDS),)
        for job in jobs:
            await stack.enter_async_context(watched(job, stopping))
        stack.push_async_callback(runs.drain)
        yield AppServices(
            **vars(services),
            leases=leases,
            follower=follower,
            signals=signals,
            runs=runs,
            intake=intake,
            chats=chats,
            approvals=approvals,
            threads=Threads(db, files, follower, chats, intake, approvals),
            inbound=Inbound(db, files, leases, runs, chats, intake.clean),
            mcp=McpService(
                services, CallQueue(db, leases, runs, chats, intake), follower, chats, approvals, intake.clean
            ),
            reconnecting=Reconnecting(chats, intake, approvals),
            reports=Reports(db, pack, audit_buffer, cipher),
            health=Health(db, signals, files, runs, observer.metrics),
            credentials=Credentials(db),
            tokens=tokens,
            audit_buffer=audit_buffer,
            cipher=cipher,
            model_name=scene_runner.providers[0].name if scene_runner else None,
            prices=settings.prices,
            metrics_token=settings.metrics_token,
        )


@contextmanager
def open_pack(settings: Settings) -> Iterator[Pack]:
    """Loads the pack. The default is the built-in one, with a sandbox that runs while this is open."""
    if settings.pack or "DESKHAND_SANDBOX_URL" in settings.env:
        yield load_pack(settings.pack or BUILTIN, settings.env)
        return
    secret = settings.derived("sandbox")
    with running(settings.data_dir / "sandbox.db", secret) as url:
        yield load_pack(BUILTIN, {"DESKHAND_SANDBOX_URL": url, "DESKHAND_SANDBOX_SECRET": secret})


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
    """Serves HTTP. On SIGTERM or a dead task it drains first, so that every stream gets a last event."""

    def __init__(self, settings: Settings, services: AppServices, *, probes_only: bool = False) -> None:
        people = People(services.db, services.tokens.has_account)
        self._oidc = Oidc(settings.oidc, people, TokenGrants(services.db)) if settings.oidc else None
        authenticator = Authenticator(services.credentials, settings.public_url, self._oidc)
        app = create_app(services, authenticator, settings.cors_origins, probes_only=probes_only)
        config = uvicorn.Config(
            with_access_log(app, services.observer.metrics),
            log_config=None, access_log=False, lifespan="off", ws="none", server_header=False,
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
        if (self._signalled or self._services.runs.stopping.is_set()) and self._drain is None:
            self._drain = asyncio.create_task(self._services.runs.drain())
        return await super().on_tick(counter) or bool(self._drain and self._drain.done())
