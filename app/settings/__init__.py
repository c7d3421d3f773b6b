"""Reads the environment. A wrong value stops the start with one line that says what to change."""

import codecs
import hmac
import math
import os
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from ..core.config import Limits, ModelConfig, Prices
from ..core.errors import SetupError
from ..routes.auth.claims import OidcConfig
from ..search.config import SearchConfig
from ..telemetry.logs import LogConfig
from ..telemetry.tracing import TraceConfig
from .models import read_judge, read_models, read_prices, read_search
from .secret import read_secret_key
from .signin import read_oidc, read_public_url
from .telemetry import read_logs, read_metrics_token, read_notify_url, read_traces
from .values import Env, listed, url_of


@dataclass(frozen=True, repr=False)
class Settings:
    data_dir: Path
    database_url: str
    redis_url: str | None
    s3_bucket: str | None
    secret_key: str
    pack: Path | None
    models: tuple[ModelConfig, ...]
    prices: Prices | None
    limits: Limits
    encodings: tuple[str, ...] | None
    public_url: str | None
    cors_origins: tuple[str, ...]
    oidc: OidcConfig | None = None
    logs: LogConfig = field(default_factory=LogConfig)
    traces: TraceConfig | None = None
    metrics_token: str | None = None
    notify_url: str | None = None
    search: SearchConfig = field(default_factory=SearchConfig)
    judge: ModelConfig | None = None
    """Without one, the first model judges."""
    env: Env = field(default_factory=dict)
    """For a pack's `${NAME}`."""

    @property
    def secrets(self) -> list[str]:
        found = [self.secret_key, self.oidc and self.oidc.client_secret, *(m.api_key for m in self.models)]
        found += [self.metrics_token, self.notify_url, self.env.get("AWS_SECRET_ACCESS_KEY")]
        found += [each.api_key for each in (self.search.embedder, self.search.reranker, self.judge) if each]
        return [each for each in found if each]

    @property
    def address_file(self) -> Path:
        """Holds the address at which a server on this machine last listened."""
        return self.data_dir / "address"

    def console_url(self) -> str:
        """Returns the start of a link to the console. It may read a file."""
        if self.public_url:
            return self.public_url
        return self.address_file.read_text() if self.address_file.exists() else "http://127.0.0.1:8000"

    @property
    def fingerprint(self) -> str:
        """Tells whether two secret keys are the same, and nothing else of them."""
        return self.derived("fingerprint")[:16]

    def derived(self, purpose: str) -> str:
        """Derives a secret for one purpose, from which the key cannot be worked out."""
        return hmac.new(self.secret_key.encode(), purpose.encode(), "sha256").hexdigest()


def load_settings(environ: Env | None = None) -> Settings:
    env = {
        name: value.strip()
        for name, value in (os.environ if environ is None else environ).items()
        if value.strip()
    }
    data_dir = Path(env.get("DESKHAND_DATA_DIR") or user_data_path("deskhand")).expanduser().absolute()
    database_url = url_of(
        env,
        "DESKHAND_DATABASE_URL",
        "postgresql",
        "postgres",
        "postgresql+psycopg",
        "postgresql+asyncpg",
        "sqlite",
    )
    if "+cluster" in env.get("DESKHAND_REDIS_URL", "").partition(":")[0]:
        raise SetupError(
            "Redis Cluster is not supported. DESKHAND_REDIS_URL must start with redis:// or rediss://."
        )
    return Settings(
        data_dir=data_dir,
        database_url=database_url or f"sqlite:///{data_dir / 'deskhand.db'}",
        redis_url=url_of(env, "DESKHAND_REDIS_URL", "redis", "rediss", "unix"),
        s3_bucket=env.get("DESKHAND_S3_BUCKET"),
        pack=Path(env["DESKHAND_PACK"]).expanduser() if "DESKHAND_PACK" in env else None,
        models=read_models(env),
        search=read_search(env),
        judge=read_judge(env),
        prices=read_prices(env),
        limits=_limits(env),
        encodings=encodings(env),
        public_url=read_public_url(env),
        oidc=read_oidc(env),
        logs=read_logs(env),
        traces=read_traces(env),
        metrics_token=read_metrics_token(env),
        notify_url=read_notify_url(env),
        cors_origins=tuple(origin.rstrip("/") for origin in listed(env, "DESKHAND_CORS_ORIGINS")),
        secret_key=read_secret_key(
            env, data_dir, shared=bool(database_url and database_url.startswith("postgres"))
        ),
        env=env,
    )


def encodings(env: Env) -> tuple[str, ...] | None:
    names = listed(env, "DESKHAND_ENCODINGS")
    try:
        return tuple(codecs.lookup(name).name.replace("-", "_") for name in names) or None
    except LookupError as error:
        raise SetupError(
            f"DESKHAND_ENCODINGS has an {error}. List Python codec names, like utf_8,cp949."
        ) from None


def _limits(env: Env) -> Limits:
    values: dict[str, Any] = {}
    for limit in fields(Limits):
        name = f"DESKHAND_{limit.name.upper()}"
        if name not in env:
            continue
        with suppress(ValueError):
            values[limit.name] = float(env[name]) if limit.type is float else int(env[name])
        if not 0 < values.get(limit.name, 0) < math.inf:
            kind = "number" if limit.type is float else "whole number"
            raise SetupError(f"{name} must be a {kind} above zero, not {env[name][:40]!r}.")
    return Limits(**values)
