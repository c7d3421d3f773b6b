"""The models that chat, judge, embed and rerank, and what they cost."""

import math
import urllib.request
from contextlib import suppress
from dataclasses import replace
from typing import Literal, cast
from urllib.parse import urlsplit

from ..core.config import ModelConfig, Prices
from ..core.errors import SetupError
from ..search.config import SEMANTIC_WEIGHT, SearchConfig, Served
from .values import LOOPBACK, Env, choice, listed, url_of

_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def read_models(env: Env) -> tuple[ModelConfig, ...]:
    first = _model(env, "DESKHAND_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY")
    if "DESKHAND_FALLBACK_MODEL" not in env:
        return (first,) if first else ()
    if first is None:
        raise SetupError(
            "DESKHAND_FALLBACK_MODEL needs a first model: set OPENAI_API_KEY or OPENAI_BASE_URL."
        )
    if "DESKHAND_FALLBACK_BASE_URL" not in env:
        # The first model's key goes to the first model's host, and nowhere else.
        spare = replace(first, name=env["DESKHAND_FALLBACK_MODEL"])
        return first, _with_options(spare, env, "DESKHAND_FALLBACK_MODEL")
    second = _model(env, "DESKHAND_FALLBACK_MODEL", "DESKHAND_FALLBACK_BASE_URL", "DESKHAND_FALLBACK_API_KEY")
    assert second
    return first, second


def read_judge(env: Env) -> ModelConfig | None:
    name, url, key = (f"DESKHAND_JUDGE_{each}" for each in ("MODEL", "BASE_URL", "API_KEY"))
    if url in env or key in env:
        return _model(env, name, url, key)
    # The chat model's key goes to the chat model's host, and nowhere else.
    return _model(env, name, "OPENAI_BASE_URL", "OPENAI_API_KEY") if name in env else None


def read_search(env: Env) -> SearchConfig:
    weight = math.nan
    with suppress(ValueError):
        weight = float(env.get("DESKHAND_SEMANTIC_WEIGHT", SEMANTIC_WEIGHT))
    if not 0 <= weight <= 1:
        raise SetupError("DESKHAND_SEMANTIC_WEIGHT must be a number from 0 to 1.")
    return SearchConfig(_served(env, "DESKHAND_EMBEDDING"), _served(env, "DESKHAND_RERANK"), weight)


def read_prices(env: Env) -> Prices | None:
    if "DESKHAND_PRICES" not in env:
        return None
    with suppress(ValueError, TypeError):
        prices = [float(each) for each in listed(env, "DESKHAND_PRICES")]
        if all(0 <= each < math.inf for each in prices):
            return Prices(*prices)
    raise SetupError(
        "DESKHAND_PRICES must be three prices of a million tokens, input,cached,output: 1.25,0.125,10."
    )


def _model(env: Env, name: str, url_name: str, key_name: str) -> ModelConfig | None:
    url, key = url_of(env, url_name, "https", "http"), env.get(key_name)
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
    local = target.hostname in LOOPBACK or urllib.request.proxy_bypass(target.netloc)
    proxy = None if local else urllib.request.getproxies().get(target.scheme)
    config = ModelConfig(env.get(name), cast(Literal["responses", "chat_completions"], api), url, key, proxy)
    return _with_options(config, env, name)


def _with_options(config: ModelConfig, env: Env, name: str) -> ModelConfig:
    """Sets the options that each model has for itself, and that no model takes over from another."""
    effort, limit = f"{name}_REASONING_EFFORT", env.get(f"{name}_MAX_OUTPUT_TOKENS")
    # The Responses API refuses a limit under 16.
    if limit is not None and not (
        limit.isascii() and limit.isdigit() and len(limit) < 10 and int(limit) >= 16
    ):
        raise SetupError(f"{name}_MAX_OUTPUT_TOKENS must be a whole number, 16 or more.")
    return replace(
        config,
        reasoning_effort=choice(env, effort, *_EFFORTS) if effort in env else None,
        max_output_tokens=int(limit) if limit else None,
        images=choice(env, f"{name}_IMAGES", "on", "off") == "on",
    )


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
