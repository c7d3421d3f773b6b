"""Reads the settings of logs, traces, metrics and notifications."""

import logging
import sys

from yarl import URL

from ..core.errors import SetupError
from ..telemetry.logs import LogConfig
from ..telemetry.tracing import TraceConfig
from .values import Env, choice, url_of


def read_logs(env: Env) -> LogConfig:
    """Reads the log settings. By default a terminal gets warnings as text, and a collector JSON."""
    level, form = ("warning", "text") if sys.stderr.isatty() else ("info", "json")
    level = choice(env, "DESKHAND_LOG_LEVEL", level, "debug", "info", "warning", "error")
    form = choice(env, "DESKHAND_LOG_FORMAT", form, "json", "text")
    return LogConfig(logging.getLevelNamesMapping()[level.upper()], form == "json")


def read_traces(env: Env) -> TraceConfig | None:
    content = choice(env, "DESKHAND_TRACE_CONTENT", "false", "true") == "true"
    if env.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return None
    general, own = "OTEL_EXPORTER_OTLP_", "OTEL_EXPORTER_OTLP_TRACES_"
    if not any(url_of(env, f"{prefix}ENDPOINT", "https", "http") for prefix in (own, general)):
        return None
    choice(env, f"{own if f'{own}PROTOCOL' in env else general}PROTOCOL", "http/protobuf")
    return TraceConfig(env.get("OTEL_SERVICE_NAME", "deskhand"), content)


def read_metrics_token(env: Env) -> str | None:
    token = env.get("DESKHAND_METRICS_TOKEN")
    if token and len(token) < 16:
        raise SetupError(
            "DESKHAND_METRICS_TOKEN must have 16 characters or more: try `openssl rand -hex 16`."
        )
    return token


def read_notify_url(env: Env) -> str | None:
    """Reads the webhook's address, which is a secret: no error quotes it."""
    url = url_of(env, "DESKHAND_NOTIFY_URL", "https", "http")
    try:
        return url and str(URL(url))
    except ValueError:
        raise SetupError("DESKHAND_NOTIFY_URL is not a valid URL. Copy it again.") from None
