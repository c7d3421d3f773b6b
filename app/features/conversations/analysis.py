"""Takes one channel from its conversations to ranked causes, and to the writes that would mend them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from ...changes.service import ChannelJob
from ...core.phrases import Language, Phrase, joined, localize
from ...packs.pack import Pack
from ...records.filters import Wanted
from ...records.reader import Reader
from ..context import RunContext
from ..replies import shorten
from .cards import Causes, ShownCause, Transcript, title_of
from .causes import Cause, Sorted, sort_by_cause
from .rates import NamedRecord
from .reading import Conversation, Source, read_answers, read_messages, read_period, settings_of
from .remedies import Remedy, draft, writes

_LISTED, _EXAMPLES = 10, 3
_BY_A_MODEL = Phrase(
    "A model wrote these texts from what staff answered, so please review them.",
    "상담원의 답변을 바탕으로 모델이 작성한 내용이니 검토해 주세요.",
)


async def analyse(
    context: RunContext, channel: str, period: Wanted, tokens: int
) -> tuple[Causes, ChannelJob]:
    """`tokens` is the most that the model may spend on reading conversations."""
    services, chat, caller = context.services, context.journal.chat, context.caller.in_channel(channel)
    caller.principal.require_channel(channel)
    reader = Reader(services.db, services.gateway, caller)
    conversations, gap = await read_period(services.gateway, caller, period)
    failed = [each for each in conversations if each.failed]
    answers = await read_answers(reader) if failed else {}
    found = await sort_by_cause(context, caller, failed, answers, tokens) if failed else Sorted([], 0, 0)
    causes = found.causes[:_LISTED]
    mendable = {
        at: each for at, each in enumerate(causes) if each.kind in ("missing", "outdated", "conflict")
    }
    remedies = dict(zip(mendable, await draft(context, caller, [*mendable.values()], answers), strict=True))
    records = writes(settings_of(services.pack), [*remedies.values()], answers)
    examples = [_examples(cause, remedies.get(at)) for at, cause in enumerate(causes)]
    await read_messages(services.gateway, caller, [each for own in examples for each in own])
    labels = {source: answer.label for source, answer in answers.items()}
    assert period.since
    card = Causes(
        channel=channel,
        name=chat.selection[channel],
        environment=chat.environment,
        since=period.since.date(),
        until=(period.until - timedelta(seconds=1) if period.until else datetime.now(UTC)).date(),
        gap=localize(gap, chat.language),
        total=len(conversations),
        failed=len(failed),
        examined=found.examined,
        causes=[
            _shown(services.pack, cause, remedies.get(at), examples[at], labels, chat.language)
            for at, cause in enumerate(causes)
        ],
        other=found.unlabelled + sum(len(each.conversations) for each in found.causes[_LISTED:]),
    )
    return card, ChannelJob(records, [_BY_A_MODEL] if records else [], reader=reader)


def _examples(cause: Cause, remedy: Remedy | None) -> list[Conversation]:
    """Returns a few conversations that open differently. One that holds the remedy's quote comes first."""
    quote = remedy.quote if remedy else ""
    by_opening: dict[str, Conversation] = {}
    for each in sorted(
        cause.conversations, key=lambda each: not any(quote in said.text for said in each.messages or ())
    ):
        by_opening.setdefault(each.messages[0].text if each.messages else each.id, each)
        if len(by_opening) == _EXAMPLES:
            break
    return list(by_opening.values())


def _shown(
    pack: Pack,
    cause: Cause,
    remedy: Remedy | None,
    examples: Sequence[Conversation],
    labels: Mapping[Source, str],
    language: Language,
) -> ShownCause:
    shown = ShownCause(
        kind=cause.kind,
        title=localize(title_of(pack, cause, labels), language),
        count=len(cause.conversations),
        estimate=cause.estimate,
        records=[NamedRecord.of(each, labels) for each in cause.sources],
        remedy=remedy.action if remedy else None,
        examples=[Transcript.of(each, brief=True) for each in examples],
    )
    if cause.kind == "failed_step":
        [(error, _)] = Counter(each.failure[2] for each in cause.conversations if each.failure).most_common(1)
        error = shorten(error, 100)
        reported = (
            Phrase(f"The commonest error is “{error}”.", f"가장 흔한 오류: “{error}”.") if error else ""
        )
        question = Phrase("What should that step do instead?", "이 단계를 어떻게 고쳐야 할까요?")
        shown.remedy, shown.question = "ask", localize(joined([reported, question]), language)
    elif remedy and remedy.action == "ask":
        question = Phrase("What should the bot answer here?", "이 경우 봇이 어떻게 답해야 할까요?")
        shown.question = shorten(remedy.question, 300) or localize(question, language)
    elif remedy and remedy.action != "none":
        named = {"/".join(source): label for source, label in labels.items()}
        shown.target = shorten(named[remedy.record] if remedy.action == "edit" else remedy.title, 200)
        shown.quote = remedy.quote
    return shown
