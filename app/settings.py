"""Reads the environment. A wrong value stops the start with one line that says what to change."""

import codecs
import hmac
import logging
import math
import os
import secrets
import sys
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, cast
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import TypeAdapter, ValidationError

from .core.config import Limits, ModelConfig, Prices
from .core.errors import SetupError
from .files.search.config import SEMANTIC_WEIGHT, SearchConfig, Served
from .routes.claims import SESSION_SECONDS, Grant, OidcConfig
from .telemetry.logs import LogConfig
from .telemetry.tracing import TraceConfig

Env = Mapping[str, str]
_SECRET_LENGTH = 32
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_OIDC = "DESKHAND_OIDC_"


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
    search: SearchConfig = field(default_factory=SearchConfig)
    judge: ModelConfig | None = None
    """Without one, the first model judges."""
    env: Env = field(default_factory=dict)
    """For a pack's `${NAME}`."""

    @property
    def secrets(self) -> list[str]:
        found = [self.secret_key, self.oidc and self.oidc.client_secret, *(m.api_key for m in self.models)]
        found += [self.metrics_token, self.env.get("AWS_SECRET_ACCESS_KEY")]
        found += [each.api_key for each in (self.search.embedder, self.search.reranker, self.judge) if each]
        return [each for each in found if each]

    @property
    def fingerprint(self) -> str:
        """Tells whether two secret keys are the same, and nothing else of them."""
        return self.derived("fingerprint")[:16]

    def derived(self, purpose: str) -> str:
        """A secret of its own for each purpose, from which the key cannot be worked out."""
        return hmac.new(self.secret_key.encode(), purpose.encode(), "sha256").hexdigest()


def load_settings(environ: Env | None = None) -> Settings:
    env = {
        name: value.strip()
        for name, value in (os.environ if environ is None else environ).items()
        if value.strip()
    }
    data_dir = Path(env.get("DESKHAND_DATA_DIR") or user_data_path("deskhand")).expanduser().absolute()
    database_url = _url(
        env,
        "DESKHAND_DATABASE_URL",
        "postgresql",
        "postgres",
        "postgresql+psycopg",
        "postgresql+asyncpg",
        "sqlite",
    )
    return Settings(
        data_dir=data_dir,
        database_url=database_url or f"sqlite:///{data_dir / 'deskhand.db'}",
        redis_url=_url(env, "DESKHAND_REDIS_URL", "redis", "rediss", "unix"),
        s3_bucket=env.get("DESKHAND_S3_BUCKET"),
        pack=Path(env["DESKHAND_PACK"]).expanduser() if "DESKHAND_PACK" in env else None,
        models=_models(env),
        search=_search(env),
        judge=_judge(env),
        prices=_prices(env),
        limits=_limits(env),
        encodings=encodings(env),
        public_url=_public_url(env),
        oidc=_oidc(env),
        logs=_logs(env),
        traces=_traces(env),
        metrics_token=_metrics_token(env),
        cors_origins=tuple(origin.rstrip("/") for origin in _listed(env, "DESKHAND_CORS_ORIGINS")),
        secret_key=_secret_key(
            env, data_dir, shared=bool(database_url and database_url.startswith("postgres"))
        ),
        env=env,
    )


def encodings(env: Env) -> tuple[str, ...] | None:
    names = _listed(env, "DESKHAND_ENCODINGS")
    try:
        return tuple(codecs.lookup(name).name.replace("-", "_") for name in names) or None
    except LookupError as error:
        raise SetupError(
            f"DESKHAND_ENCODINGS has an {error}. List Python codec names, like utf_8,cp949."
        ) from None


def _listed(env: Env, name: str) -> list[str]:
    return env.get(name, "").replace(",", " ").split()


def _url(env: Env, name: str, *schemes: str) -> str | None:
    if name not in env:
        return None
    with suppress(ValueError):
        parts = urlsplit(env[name])
        if (
            parts.scheme in schemes
            and parts.port != 0
            and (parts.hostname or (parts.path and "http" not in schemes))
        ):
            return env[name]
    raise SetupError(f"{name} must be a URL that starts with {schemes[0]}:// or {schemes[-1]}://.")


def _public_url(env: Env) -> str | None:
    """As a browser spells it in `Origin`."""
    if not (url := _url(env, "DESKHAND_PUBLIC_URL", "https", "http")):
        return None
    parts = urlsplit(url.lower())
    if parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc:
        raise SetupError("DESKHAND_PUBLIC_URL must have no path, like https://deskhand.example.com.")
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def _oidc(env: Env) -> OidcConfig | None:
    given: dict[str, Any] = {
        name.removeprefix(_OIDC).lower(): value for name, value in env.items() if name.startswith(_OIDC)
    }
    if not given:
        return None
    known = [each.name for each in fields(OidcConfig)]
    if unknown := sorted(given.keys() - known):
        raise SetupError(f"{_OIDC}{unknown[0].upper()} is no setting. There are: {', '.join(known).upper()}.")
    issuer = urlsplit(_url(env, f"{_OIDC}ISSUER", "https", "http") or "")
    given["scopes"] = " ".join(_listed(env, f"{_OIDC}SCOPES")) or OidcConfig.scopes
    seconds = given.get("session_seconds", str(SESSION_SECONDS))
    given["session_seconds"] = int(seconds) if seconds.isdecimal() and len(seconds) < 9 else 0
    try:
        given["groups"] = TypeAdapter(dict[str, Grant]).validate_json(given.get("groups", "{}"))
    except ValidationError as error:
        example = '{"support": {"role": "editor", "channels": ["1001"]}}'
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
        raise SetupError(f"{_OIDC}GROUPS must be JSON like {example}: {fault}.") from None
    if issuer.scheme != "https" and issuer.hostname not in _LOOPBACK:
        raise SetupError(f"Set {_OIDC}ISSUER to the identity provider's https:// URL.")
    oidc = OidcConfig(**given)
    grants = oidc.groups.values()
    for sound, advice in (
        (oidc.client_id or oidc.audience, "{0}CLIENT_ID for the console, {0}AUDIENCE for the API, or both"),
        (oidc.client_id or not oidc.client_secret, "{0}CLIENT_ID, to which {0}CLIENT_SECRET belongs"),
        ("openid" in oidc.scopes.split(), "{0}SCOPES to a list that includes openid"),
        (oidc.session_seconds, "{0}SESSION_SECONDS to a whole number above zero"),
        (oidc.role_claim or any(g.role for g in grants), "{0}ROLE_CLAIM, or a role in {0}GROUPS"),
        (
            oidc.channels_claim or any(g.channels for g in grants),
            "{0}CHANNELS_CLAIM, or channels in {0}GROUPS",
        ),
    ):
        if not sound:
            raise SetupError(f"Nobody could sign in. Set {advice.format(_OIDC)}.")
    return oidc


def _models(env: Env) -> tuple[ModelConfig, ...]:
    first = _model(env, "DESKHAND_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY")
    if "DESKHAND_FALLBACK_MODEL" not in env:
        return (first,) if first else ()
    if first is None:
        raise SetupError(
            "DESKHAND_FALLBACK_MODEL needs a first model: set OPENAI_API_KEY or OPENAI_BASE_URL."
        )
    if "DESKHAND_FALLBACK_BASE_URL" not in env:
        # The first model's key goes to the first model's host, and nowhere else.
        return first, ModelConfig(
            env["DESKHAND_FALLBACK_MODEL"], first.api, first.base_url, first.api_key, first.proxy
        )
    second = _model(env, "DESKHAND_FALLBACK_MODEL", "DESKHAND_FALLBACK_BASE_URL", "DESKHAND_FALLBACK_API_KEY")
    assert second
    return first, second


def _judge(env: Env) -> ModelConfig | None:
    name, url, key = (f"DESKHAND_JUDGE_{each}" for each in ("MODEL", "BASE_URL", "API_KEY"))
    if url in env or key in env:
        return _model(env, name, url, key)
    # The chat model's key goes to the chat model's host, and nowhere else.
    return _model(env, name, "OPENAI_BASE_URL", "OPENAI_API_KEY") if name in env else None


def _model(env: Env, name: str, url_name: str, key_name: str) -> ModelConfig | None:
    url, key = _url(env, url_name, "https", "http"), env.get(key_name)
    api = env.get(f"{name}_API", "chat_completions" if url else "responses").lower().replace("-", "_")
    api = "chat_completions" if api == "chat" else api
    if api not in ("responses", "chat_completions"):
        raise SetupError(f"{name}_API must be responses or chat_completions.")
    if not url and not key:
        return None
    if url and name not in env:
        raise SetupError(f"{url_name} is set, so set {name} to the name of a model that it serves.")
    if key and not (key.isascii() and key.isprintable()):
        raise SetupError(f"{key_name} has a character that no key has. Copy it again.")
    target = urlsplit(url or "https://api.openai.com")
    local = target.hostname in _LOOPBACK or urllib.request.proxy_bypass(target.netloc)
    proxy = None if local else urllib.request.getproxies().get(target.scheme)
    return ModelConfig(env.get(name), cast(Literal["responses", "chat_completions"], api), url, key, proxy)


def _choice(env: Env, name: str, default: str, *others: str) -> str:
    chosen = env.get(name, default).lower()
    if chosen not in (default, *others):
        raise SetupError(f"{name} must be one of: {', '.join(sorted({default, *others}))}.")
    return chosen


def _logs(env: Env) -> LogConfig:
    """A terminal gets only what needs attention. Anything else is taken for a log collector."""
    level, form = ("warning", "text") if sys.stderr.isatty() else ("info", "json")
    level = _choice(env, "DESKHAND_LOG_LEVEL", level, "debug", "info", "warning", "error")
    form = _choice(env, "DESKHAND_LOG_FORMAT", form, "json", "text")
    return LogConfig(logging.getLevelNamesMapping()[level.upper()], form == "json")


def _traces(env: Env) -> TraceConfig | None:
    content = _choice(env, "DESKHAND_TRACE_CONTENT", "false", "true") == "true"
    if env.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return None
    general, own = "OTEL_EXPORTER_OTLP_", "OTEL_EXPORTER_OTLP_TRACES_"
    if not any(_url(env, f"{prefix}ENDPOINT", "https", "http") for prefix in (own, general)):
        return None
    _choice(env, f"{own if f'{own}PROTOCOL' in env else general}PROTOCOL", "http/protobuf")
    return TraceConfig(env.get("OTEL_SERVICE_NAME", "deskhand"), content)


def _metrics_token(env: Env) -> str | None:
    token = env.get("DESKHAND_METRICS_TOKEN")
    if token and len(token) < 16:
        raise SetupError(
            "DESKHAND_METRICS_TOKEN must have 16 characters or more: try `openssl rand -hex 16`."
        )
    return token


def _search(env: Env) -> SearchConfig:
    weight = math.nan
    with suppress(ValueError):
        weight = float(env.get("DESKHAND_SEMANTIC_WEIGHT", SEMANTIC_WEIGHT))
    if not 0 <= weight <= 1:
        raise SetupError("DESKHAND_SEMANTIC_WEIGHT must be a number from 0 to 1.")
    return SearchConfig(_served(env, "DESKHAND_EMBEDDING"), _served(env, "DESKHAND_RERANK"), weight)


def _served(env: Env, prefix: str) -> Served | None:
    name, url_name, key_name = f"{prefix}_MODEL", f"{prefix}_BASE_URL", f"{prefix}_API_KEY"
    if name not in env:
        if url_name in env or key_name in env:
            raise SetupError(f"Set {name}, or unset {url_name} and {key_name}.")
        return None
    if env[name].startswith("local:"):
        return Served(env[name].removeprefix("local:"))
    # The chat model's key goes to the chat model's host, and nowhere else.
    own = url_name in env or key_name in env
    model = _model(env, name, *((url_name, key_name) if own else ("OPENAI_BASE_URL", "OPENAI_API_KEY")))
    if model is None or (model.base_url is None and prefix == "DESKHAND_RERANK"):
        raise SetupError(f"Set {url_name} to a server of that model, or start {name} with local:.")
    return Served(env[name], model.base_url or "https://api.openai.com/v1", model.api_key, model.proxy)


def _prices(env: Env) -> Prices | None:
    if "DESKHAND_PRICES" not in env:
        return None
    with suppress(ValueError, TypeError):
        prices = [float(each) for each in _listed(env, "DESKHAND_PRICES")]
        if all(0 <= each < math.inf for each in prices):
            return Prices(*prices)
    raise SetupError(
        "DESKHAND_PRICES must be three prices of a million tokens, input,cached,output: 1.25,0.125,10."
    )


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


def _secret_key(env: Env, data_dir: Path, *, shared: bool) -> str:
    given = env.get("DESKHAND_SECRET_KEY")
    if given is not None and len(given) < _SECRET_LENGTH:
        raise SetupError(
            f"DESKHAND_SECRET_KEY must have {_SECRET_LENGTH} characters or more: try `openssl rand -hex 32`."
        )
    if given is None and shared:
        raise SetupError(
            "Set DESKHAND_SECRET_KEY: replicas that share a database cannot each generate their own key."
        )
    try:
        data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        return given or generated_key(data_dir / "secret.key")
    except OSError as error:
        raise SetupError(
            f"Set DESKHAND_DATA_DIR to a folder that can be written to: {data_dir}: {error.strerror}."
        ) from None


def generated_key(path: Path) -> str:
    if not path.exists():
        # A link appears whole or not at all, so two processes that start together agree on one key.
        draft = path.with_suffix(f".{os.getpid()}")
        draft.touch(0o600)
        draft.write_text(secrets.token_hex(_SECRET_LENGTH))
        with suppress(FileExistsError):
            path.hardlink_to(draft)
        draft.unlink()
    return path.read_text().strip()
