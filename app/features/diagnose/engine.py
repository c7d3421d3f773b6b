"""Reads a channel's resources side by side, and has them examined."""

import asyncio

from ...core.errors import BadInput, Blocked, UpstreamError
from ...core.identity import Caller
from ...core.phrases import Language, Phrase
from ...packs.pack import Pack
from ...records.listing import list_records
from ...upstream.gateway import Gateway
from .examination import Examination
from .report import Diagnosis, Unread


async def diagnose(
    gateway: Gateway, caller: Caller, channel_name: str, language: Language = "en"
) -> Diagnosis:
    if caller.channel is None:
        raise BadInput(
            "no_channel",
            Phrase("Choose a channel first, as in /diagnose ID.", "/diagnose ID 처럼 채널을 먼저 고르세요."),
        )
    caller.principal.require_channel(caller.channel)
    names = _worth_reading(gateway.pack)
    results = await asyncio.gather(
        *(list_records(gateway, caller, name) for name in names), return_exceptions=True
    )
    listings, unread = {}, []
    for name, result in zip(names, results, strict=True):
        if isinstance(result, UpstreamError | Blocked):
            unread.append(Unread(resource=name, reason=result.detail))
        elif isinstance(result, BaseException):
            raise result
        else:
            listings[name] = result
    examination = Examination(gateway.pack, listings, language)
    await asyncio.to_thread(examination.run)
    return Diagnosis(
        channel=caller.channel,
        name=channel_name,
        environment=caller.environment,
        resources=examination.summaries,
        unread=unread,
        skipped=examination.skipped,
        findings=examination.findings,
    )


def _worth_reading(pack: Pack) -> list[str]:
    """Leaves out the resources under other records that no check reads: each parent costs a request."""
    resources, hooks = pack.config.resources, pack.hooks
    needed = {name for check in pack.checks for name in check.needed(resources)}
    needed |= {name for check in hooks.checks for name in check.needs}
    needed |= {name for own, each in hooks.validators.items() for v in each for name in (own, *v.needs)}
    return [name for name in resources if name in needed or not pack.parents(name)]
