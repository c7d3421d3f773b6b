"""Gives each case a server of its own: empty stores in a temporary folder, and a newly seeded sandbox."""

import hashlib
import secrets
import time
from collections.abc import Mapping
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from ...core.errors import SetupError
from ...packs.cases import FOLDER, Case, read_cases
from ...packs.loader import BUILTIN, load_pack
from ...packs.loading.faults import Fault
from ...routes.auth.authenticator import Authenticator
from ...routes.http.app import create_app
from ...runtime.model.providers.provider import model_name
from ...runtime.quality.exchange import exchange_of
from ...runtime.quality.judge import Judge
from ...runtime.services import AppServices
from ...sandbox.serving import running
from ...server import open_services
from ...settings import Settings, load_settings
from ...tools.registry import tools_of
from .checklist import calls_made, check
from .playing import USER, Player
from .results import CaseResult

_DEPLOYMENT = tuple(
    f"DESKHAND_{name}" for name in ("DATABASE_URL", "REDIS_URL", "S3_", "SECRET_KEY", "OIDC_", "PUBLIC_URL")
)
_STAND_IN = "http://sandbox.invalid"


@dataclass(frozen=True)
class Options:
    environment: str | None = None
    judge: bool = True
    seconds: float = 600


class CaseRunner:
    def __init__(self, environ: Mapping[str, str], options: Options) -> None:
        self._env = {name: value for name, value in environ.items() if not name.startswith(_DEPLOYMENT)}
        self._options = options
        with TemporaryDirectory(prefix="deskhand-eval-") as folder:
            settings = self._settings(Path(folder), _STAND_IN, "stand-in")
        if not settings.models:
            raise SetupError("Evals need a model. Set OPENAI_API_KEY, or OPENAI_BASE_URL and DESKHAND_MODEL.")
        pack = load_pack(settings.pack or BUILTIN, settings.env)
        self.environment = options.environment or pack.default_environment
        if self.environment not in pack.config.environments:
            raise SetupError(f"--environment must be one of: {', '.join(pack.config.environments)}.")
        self.pack, self.model = pack.config.name, model_name(settings.models[0])
        self.judge = model_name(settings.judge or settings.models[0]) if options.judge else None
        self.sandboxed = pack.config.environments[self.environment] == _STAND_IN
        self._folder = pack.folder / FOLDER
        faults: list[Fault] = []
        self.cases = read_cases(pack.folder, tools_of(pack), faults)
        for fault in faults:
            if fault.severity == "error":
                raise SetupError(f"{fault} (`deskhand pack check {pack.folder}` lists every fault)")
        if not self.cases:
            raise SetupError(f"The pack has no cases. They go in {self._folder / '*.yaml'}.")

    def _settings(self, folder: Path, sandbox: str, secret: str) -> Settings:
        own = {"DATA_DIR": str(folder), "SANDBOX_URL": sandbox, "SANDBOX_SECRET": secret}
        settings = load_settings(self._env | {f"DESKHAND_{name}": value for name, value in own.items()})
        # A fallback would answer in the name of the model that is being measured.
        return replace(settings, models=settings.models[:1])

    async def run(self, case: Case) -> CaseResult:
        if case.approves and not self.sandboxed:
            reason = "It approves a change, which evals do only in the sandbox."
            return CaseResult(id=case.id, digest=self._digest(case), status="skipped", reason=reason)
        async with AsyncExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="deskhand-eval-")))
            secret = secrets.token_hex(16)
            sandbox = stack.enter_context(running(folder / "sandbox.db", secret))
            settings = self._settings(folder, sandbox, secret)
            # Past its ceiling a case has failed. It may go on a little, to show what it was up to.
            most = min(settings.limits.run_tokens, 2 * case.expect.tokens + 1)
            settings = replace(settings, limits=replace(settings.limits, run_tokens=most))
            services = await stack.enter_async_context(open_services(settings, sweep=False))
            stack.callback(services.runs.stop_all)
            http = await stack.enter_async_context(await _client(services))
            return await self._play(case, settings, services, http)

    async def _play(
        self, case: Case, settings: Settings, services: AppServices, http: httpx2.AsyncClient
    ) -> CaseResult:
        started = time.monotonic()
        player = Player(services, http, case, self._folder, self.environment)
        outcome = await player.play(self._options.seconds)
        exchange = exchange_of(outcome.entries, outcome.entries[-1].run_id if outcome.entries else "")
        calls = calls_made(outcome.entries)
        checks = check(case.expect, outcome, calls, exchange.answer)
        result = CaseResult(
            id=case.id,
            digest=self._digest(case),
            status="passed" if all(each.passed for each in checks) else "failed",
            checks=checks,
            answer=exchange.answer,
            calls=calls,
            model_calls=outcome.model_calls,
            tokens=outcome.tokens,
            seconds=round(time.monotonic() - started, 2),
        )
        if self._options.judge and outcome.tokens:
            model, embedder = settings.judge or settings.models[0], services.search.models.embedder
            async with aclosing(Judge(model, embedder, settings.limits.model_timeout)) as judge:
                result.scores = await judge.score(exchange, case.reference)
                result.judge_tokens = judge.tokens
        return result

    def _digest(self, case: Case) -> str:
        digest = hashlib.sha256(case.model_dump_json(exclude_defaults=True).encode())
        for turn in case.turns:
            for name in turn.files:
                digest.update((self._folder / name).read_bytes())
        return digest.hexdigest()[:12]


async def _client(services: AppServices) -> httpx2.AsyncClient:
    """Makes a client that calls the routes in this process, so that no port is opened."""
    key = await services.credentials.issue("key", USER, None)
    app = create_app(services, Authenticator(services.credentials, None, None), ())
    return httpx2.AsyncClient(
        transport=httpx2.ASGITransport(app),
        base_url="http://127.0.0.1",
        headers={"Authorization": f"Bearer {key}"},
        trust_env=False,
    )
