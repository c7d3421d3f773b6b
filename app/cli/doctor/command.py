"""`deskhand doctor`."""

import asyncio
import json
import logging
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import asdict, replace

from ...core.encryption import Cipher
from ...core.errors import SetupError
from ...guardrails.redaction import redact
from ...server import open_pack
from ...settings import Settings, load_settings
from . import api, stores
from .verdict import Verdict


def doctor(arguments: Namespace) -> int:
    # Whatever a library would log is in a verdict.
    logging.disable()

    async def run() -> list[Verdict]:
        verdicts = []
        async for verdict in _examine(arguments.channel):
            verdicts.append(verdict)
            if not arguments.json:
                fix = f"\n{'':8}Fix: {verdict.fix}" if verdict.fix else ""
                print(f"{verdict.status:8}{verdict.name}: {verdict.detail}{fix}", flush=True)
        return verdicts

    verdicts = asyncio.run(run())
    sound = all(verdict.status != "failed" for verdict in verdicts)
    if arguments.json:
        print(json.dumps({"ok": sound, "checks": list(map(asdict, verdicts))}, ensure_ascii=False))
    return 0 if sound else 1


async def _examine(channel: str | None) -> AsyncIterator[Verdict]:
    try:
        settings = load_settings()
    except SetupError as error:
        yield Verdict("settings", "failed", str(error))
        return
    for checks in (
        stores.check(settings),
        _pack(settings, channel),
        _models(settings),
        _notifications(settings),
    ):
        async for verdict in checks:
            yield replace(verdict, detail=redact(verdict.detail, settings.secrets))


async def _pack(settings: Settings, channel: str | None) -> AsyncIterator[Verdict]:
    with ExitStack() as stack:
        try:
            pack = stack.enter_context(open_pack(settings))
        except SetupError as error:
            yield Verdict("pack", "failed", str(error), "`deskhand pack check DIR` lists every fault.")
            return
        yield Verdict("pack", "ok", f"{pack.config.name}, with {len(pack.allowed)} allowed operations.")
        async for verdict in api.check(pack, Cipher(settings.secret_key), channel):
            yield verdict


async def _models(settings: Settings) -> AsyncIterator[Verdict]:
    if not settings.models:
        yield Verdict("model", "note", "None, so commands only. Set OPENAI_API_KEY or OPENAI_BASE_URL.")
        return
    # Importing the SDK is slow.
    from . import model

    for verdict in await model.check(settings.models):
        yield verdict


async def _notifications(settings: Settings) -> AsyncIterator[Verdict]:
    """Posts nothing, since everyone in the channel would see it."""
    if not settings.notify_url:
        yield Verdict("notify", "note", "Nothing is posted. Set DESKHAND_NOTIFY_URL to a Slack webhook.")
        return
    detail = f"DESKHAND_NOTIFY_URL is set, and was not tried. Links lead to {settings.console_url()}."
    if settings.public_url:
        yield Verdict("notify", "ok", detail)
    else:
        yield Verdict("notify", "note", f"{detail} Set DESKHAND_PUBLIC_URL so that others can open them.")
