"""Counts how conversations ended, for a diagnosis. No model takes part."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Self, get_args

from pydantic import BaseModel

from ...core.phrases import Phrase, joined
from ...packs.conversations import Outcome
from ...records.filters import DAY
from ..replies import escape
from .reading import Conversation, Source

DAYS = 14
_ANSWERS, _UNUSED, _UNUSED_SAID = 5, 50, 8
OUTCOMES = {
    "resolved": Phrase("resolved", "해결"),
    "handed_off": Phrase("handed off", "상담원 연결"),
    "abandoned": Phrase("abandoned", "이탈"),
    None: Phrase("still open", "진행 중"),
}
_BARS = "▁▂▃▄▅▆▇█"


class Outcomes(BaseModel):
    """`total` also counts the conversations that are still going on."""

    total: int
    resolved: int
    handed_off: int
    abandoned: int

    @classmethod
    def of(cls, conversations: Sequence[Conversation], **more: object) -> Self:
        counts = Counter(each.outcome for each in conversations)
        ended = {name: counts[name] for name in get_args(Outcome)}
        return cls.model_validate({"total": len(conversations), **ended, **more})


class Day(Outcomes):
    day: date


class NamedRecord(BaseModel):
    """`label` is the ID if the record no longer exists."""

    resource: str
    id: str
    label: str

    @classmethod
    def of(cls, source: Source, labels: Mapping[Source, str], **more: object) -> Self:
        return cls.model_validate({**source._asdict(), "label": labels.get(source, source.id), **more})


class BeforeHandoff(NamedRecord):
    handed_off: int
    total: int
    """The conversations in which it gave the last answer."""


class Rates(Outcomes):
    """How the conversations of the last days ended. Days are in UTC."""

    outcomes: list[Outcome]
    """Those that the pack can tell. The count of any other is always 0."""
    gap: str
    """Why these are not all the conversations of those days. It is empty if they are."""
    rating: float | None
    days: list[Day]
    before_handoff: list[BeforeHandoff]
    unanswered: int
    """Hand-offs that no record's answer came before."""
    unused: list[NamedRecord]
    """The first of the active records that answered in no conversation. It is empty if there is a `gap`."""
    unused_total: int


def rates_of(
    conversations: Sequence[Conversation],
    outcomes: Collection[Outcome],
    gap: str,
    labels: Mapping[Source, str],
    active: Sequence[Source] | None,
) -> Rates:
    """`active` is None where the pack does not say which records answered."""
    today = datetime.now(UTC).date()
    by_day: dict[date, list[Conversation]] = {today - back * DAY: [] for back in reversed(range(DAYS))}
    for each in conversations:
        if each.time and each.time.date() in by_day:
            by_day[each.time.date()].append(each)
    handed_off = [each for each in conversations if each.outcome == "handed_off"]
    last = Counter(each.sources[-1] for each in conversations if each.sources)
    before = Counter(each.sources[-1] for each in handed_off if each.sources)
    used = {source for each in conversations for source in each.sources}
    unused = [] if gap else [each for each in active or () if each not in used]
    ratings = [each.rating for each in conversations if each.rating is not None]
    return Rates.of(
        conversations,
        outcomes=[each for each in get_args(Outcome) if each in outcomes],
        gap=gap,
        rating=round(sum(ratings) / len(ratings), 2) if ratings else None,
        days=[Day.of(own, day=day) for day, own in by_day.items()],
        before_handoff=[
            BeforeHandoff.of(source, labels, handed_off=count, total=last[source])
            for source, count in before.most_common(_ANSWERS)
        ],
        unanswered=0 if active is None else len(handed_off) - before.total(),
        unused=[NamedRecord.of(each, labels) for each in unused[:_UNUSED]],
        unused_total=len(unused),
    )


def percent(part: int, total: int) -> str:
    return f"{part / total:.0%}" if total else "–"


def render(rates: Rates) -> Phrase:
    heading = Phrase(f"### Conversations of the last {DAYS} days", f"### 최근 {DAYS}일의 상담 대화")
    partial = Phrase("Not every conversation was read.", "상담 대화를 모두 읽지는 못했습니다.")
    gap = joined([partial, escape(rates.gap)]) if rates.gap else ""
    lines = joined((joined(["-", line]) for line in _lines(rates)), "\n") if rates.total else ""
    return joined([heading, gap, lines], "\n\n")


def _lines(rates: Rates) -> Iterator[Phrase]:
    total = rates.total
    parts = joined(
        (joined([OUTCOMES[each], percent(getattr(rates, each), total)]) for each in rates.outcomes), ", "
    )
    yield Phrase(f"{total:,} conversations: {parts}.", f"{total:,}건 중 {parts.ko}.")
    shares = [day.handed_off / day.total if day.total else None for day in rates.days]
    top = max(filter(None, shares), default=1)
    bars = "".join("·" if each is None else _BARS[round(each / top * (len(_BARS) - 1))] for each in shares)
    before, after = (
        percent(sum(day.handed_off for day in week), sum(day.total for day in week))
        for week in (rates.days[:-7], rates.days[-7:])
    )
    yield Phrase(
        f"Hand-offs by day: {bars} ({before} in the first week, {after} in the second).",
        f"일별 상담원 연결: {bars} (첫 주 {before}, 둘째 주 {after}).",
    )
    answers = [
        f"{escape(each.label, 40)} ({each.handed_off:,}/{each.total:,})" for each in rates.before_handoff
    ]
    if named := ", ".join(answers):
        yield Phrase(f"Last answers before a hand-off: {named}.", f"상담원 연결 직전의 답변: {named}.")
    if count := rates.unanswered:
        yield Phrase(f"Hand-offs with no answer: {count:,}.", f"답변 없이 상담원에게 연결: {count:,}건.")
    if count := rates.unused_total:
        named = ", ".join(escape(each.label, 40) for each in rates.unused[:_UNUSED_SAID])
        named += ", …" if count > _UNUSED_SAID else ""
        yield Phrase(
            f"Never used in these days ({count:,}): {named}", f"이 기간에 쓰이지 않음({count:,}건): {named}"
        )
    if rates.handed_off or rates.abandoned:
        yield Phrase(
            "`/causes` finds out why the bot failed.", "`/causes` 로 봇이 실패한 원인을 찾을 수 있습니다."
        )
