"""`/diagnose`: checks one channel, the selected ones or all of them, and shows the result."""

from ...core.errors import Blocked, Problem
from ...core.phrases import Phrase, joined
from ...core.text import new_id
from ..channels import note_read, switch_to
from ..command import command
from ..context import RunContext
from ..selection.suggesting import named_by_user
from . import Diagnosis, diagnose, render
from .fleet import diagnose_all, diagnose_selected, means_all


@command("diagnose", "[ID|all]", Phrase("Check a channel's set-up", "채널 설정을 진단합니다"), "reads")
async def diagnose_for_user(context: RunContext, query: str) -> None:
    first, _, containing = query.partition(" ")
    names = (each.name for each in await context.services.channels.list(context.caller)) if containing else ()
    # A channel may well be named All Stars.
    if means_all(first) and not any(query.casefold() in name.casefold() for name in names):
        summary, activity = await diagnose_all(context, containing)
        await context.journal.say(summary, covers=activity)
    elif not query and context.journal.chat.more_channels:
        summary, activity = await diagnose_selected(context)
        await context.journal.say(summary, covers=activity)
    elif context.journal.says_to_model:
        await context.journal.say(await diagnose_for_model(context, query))
    else:
        diagnosis, activity = await _diagnose_one(context, query, typed=True)
        await context.journal.say(render(diagnosis, context.journal.chat.language), covers=activity)


async def diagnose_for_model(context: RunContext, query: str) -> str:
    """Shows a diagnosis to the user, and returns its summary in English."""
    if means_all(query):
        return (await diagnose_all(context, ""))[0]
    if not query and context.journal.chat.more_channels and not context.worker:
        return (await diagnose_selected(context))[0]
    try:
        return render((await _diagnose_one(context, query))[0], "en")
    except Problem as problem:
        if problem.code != "channel_forbidden":
            raise
        advice = Phrase("Give one ID or one name alone.", "ID나 이름을 하나만 적어 주세요.")
        if context.journal.chat.channel:
            advice = Phrase(
                "Give one ID or one name alone, or no `channel` for this chat's.",
                "ID나 이름을 하나만 적거나, 이 대화의 채널이면 비워 두세요.",
            )
        raise Blocked(problem.code, joined([problem.detail, advice])) from None


async def _diagnose_one(context: RunContext, query: str, *, typed: bool = False) -> tuple[Diagnosis, str]:
    """Returns the diagnosis and the ID of the activity that shows it.

    A chat with no channel takes this one, but only if the user typed the command or named the channel.
    """
    journal, language = context.journal, context.journal.chat.language
    channel = await context.services.channels.find(context.caller, query or context.require_channel())
    unset = journal.chat.channel is None and not context.worker
    if unset and (typed or await named_by_user(context, [channel], query)):
        await switch_to(journal, channel, only_if_unset=True)
    await note_read(journal, [channel.id])
    diagnosis = await diagnose(
        context.services.gateway,
        context.caller.in_channel(channel.id),
        channel.name,
        language,
        with_rates=not context.worker,
    )
    activity = new_id("diagnosis")
    if not context.worker:
        await journal.show(activity, diagnosis.localized(language))
    return diagnosis, activity
