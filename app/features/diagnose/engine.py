"""Reads a channel's resources side by side, and has them examined."""

import asyncio
from collections.abc import Mapping

from ...core.errors import BadInput, Blocked, UpstreamError
from ...core.identity import Caller
from ...core.phrases import Language, Phrase, localize
from ...packs.pack import Pack
from ...records.filters import Wanted
from ...records.listing import Listing, list_records
from ...records.shape import shape_of
from ...upstream.gateway import Gateway
from ..conversations.rates import DAYS, Rates, rates_of
from ..conversations.reading import MOST_READ, Source, read_period, settings_of
from ..notifications.sightings import saw_diagnosis
from .examination import Examination
from .report import Diagnosis, Unread


async def diagnose(
    gateway: Gateway,
    caller: Caller,
    channel_name: str,
    language: Language = "en",
    *,
    with_rates: bool = False,
) -> Diagnosis:
    """`with_rates` also counts the recent conversations, which a job over many channels cannot afford."""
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
    rates = None
    if with_rates and gateway.pack.config.conversations:
        rates = await _rates(gateway, caller, listings, examination, language)
    diagnosis = Diagnosis(
        channel=caller.channel,
        name=channel_name,
        environment=caller.environment,
        resources=examination.summaries,
        unread=unread,
        skipped=examination.skipped,
        findings=examination.findings,
        conversations=rates,
    )
    saw_diagnosis(diagnosis)
    return diagnosis


async def _rates(
    gateway: Gateway,
    caller: Caller,
    listings: Mapping[str, Listing],
    examination: Examination,
    language: Language,
) -> Rates | None:
    """Returns None for a channel that had no conversation in these days."""
    settings = settings_of(gateway.pack)
    try:
        conversations, gap = await read_period(gateway, caller, Wanted.last_days(DAYS - 1, MOST_READ))
    except (UpstreamError, Blocked) as problem:
        conversations, gap = [], problem.detail
    if not (conversations or gap):
        return None

    def count() -> Rates:
        labels, active = dict[Source, str](), list[Source]()
        for shape in (shape_of(gateway.pack, name) for name in settings.answers if name in listings):
            labels |= {
                Source(shape.name, shape.id_of(r) or ""): shape.label(r) for r in listings[shape.name].records
            }
            active += (Source(shape.name, shape.id_of(each) or "") for each in examination.active(shape.name))
        return rates_of(
            conversations,
            settings.outcomes,
            localize(gap, language),
            labels,
            active if settings.sources else None,
        )

    return await asyncio.to_thread(count)


def _worth_reading(pack: Pack) -> list[str]:
    """Leaves out the conversations and the resources under other records, unless a check reads them."""
    resources, hooks = pack.config.resources, pack.hooks
    needed = {name for check in pack.checks for name in check.needed(resources)}
    needed |= {name for check in hooks.checks for name in check.needs}
    needed |= {name for own, each in hooks.validators.items() for v in each for name in (own, *v.needs)}
    return [name for name in resources if name in needed or (name in pack.setup and not pack.parents(name))]
