"""Tells what a scheduled run found that is new: in full in its chat, and as counts in a notification."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from ...changes import ledger
from ...changes import wording as change_wording
from ...changes.parts import whole as wholes
from ...changes.parts.whole import Whole
from ...core.events import Draft
from ...core.phrases import Phrase, joined, localize
from ...core.text import storable
from ...records.across import named
from ...sessions.journal import Journal
from ...storage.ledger_tables import change_sets as sets
from ...storage.tables import schedules
from ..context import RunContext
from ..diagnose.markdown import SEVERITIES, bullets
from ..replies import escape
from . import changes, wording
from .memory import ChannelNews, Memory, ProposalNews
from .outbox import Notification, Outbox
from .sightings import Result, Sightings

_LISTED = 20
_CHANNELS_POSTED = 5
_CHECKS_POSTED = 4


@dataclass(frozen=True)
class _News:
    memory: Memory
    channels: Sequence[ChannelNews]
    whole: Whole | None
    proposal: ProposalNews
    result: Result | None
    counts: Sequence[Phrase]
    """What is new apart from findings. These lines hold only numbers, so they suit the chat and a post."""

    @property
    def found(self) -> list[ChannelNews]:
        """The channels with new findings, the worst first."""
        found = (each for each in self.channels if each.new)
        return sorted(found, key=lambda each: [-_count(each)[severity] for severity in SEVERITIES])


async def tell_news(context: RunContext, seen: Sightings) -> None:
    """Compares what the run saw and proposed with what its schedule has told, and tells the difference.

    The memory, the message and the notification are one commit, so a crash loses and repeats nothing.
    """
    journal, db = context.journal, context.services.db
    key = f"news_{journal.run.id}"
    if any(entry.kind == "text" and entry.data["id"] == key for entry in journal.entries):
        return
    news = await db.read(partial(_compare, journal, seen))

    def save(connection: sa.Connection) -> None:
        schedule = sa.select(schedules.c.id).filter_by(id=journal.run.input["schedule"])
        if not connection.scalar(schedule.with_for_update()):
            return
        news.memory.save(connection)
        if news.whole and news.proposal.repeats:
            changes.inherit(connection, min(news.proposal.repeats), news.whole)
        if news.found or news.counts:
            lines = [_heading(context), *_posted(news.found), *news.counts]
            Outbox(db).add(connection, Notification(f"news:{journal.run.id}", journal.chat.id, lines))

    said: Sequence[Draft] = ()
    if news.channels or news.whole or news.result:
        text = storable(localize(joined(_said(news), "\n\n"), journal.chat.language))
        said = Draft("text", {"id": key, "text": text, "first": True}), Draft("text_end", {"id": key})
    await journal.transact(save, *said)


def _compare(journal: Journal, seen: Sightings, connection: sa.Connection) -> _News:
    own = sets.c.chat_id == journal.chat.id, sets.c.run_id == journal.run.id, ledger.is_open()
    whole = next(iter(wholes.find(connection, *own, ledger.HAS_PENDING, limit=1)), None)
    memory, counts = Memory(connection, journal.run.input["schedule"]), []
    proposal = memory.proposal(whole, {key for key, each in seen.diagnoses.items() if not each.complete})
    if whole and proposal.is_new:
        to_do = change_wording.to_do(whole.tally)
        counts.append(Phrase(f"A new proposal waits: {to_do}.", f"새 변경안이 있습니다: {to_do.ko}."))
    # A query on the way to a diagnosis or a proposal is not what the schedule watches.
    result = None if seen.diagnoses or whole else seen.result
    if result and result.complete:
        is_new, rows_before = memory.result(result)
        counts += [_changed(result, rows_before)] if is_new else []
    channels = [memory.findings(each) for each in seen.diagnoses.values()]
    return _News(memory, channels, whole, proposal, result, counts)


def stopped(context: RunContext, keeps_failing: bool) -> Notification:
    """Returns the notification that a schedule has stopped. Only its chat has the API's own words."""
    journal, name = context.journal, _name(context)
    why = (
        Phrase("It keeps failing.", "계속 실패하고 있습니다.")
        if keeps_failing
        else Phrase("It cannot run until its owner acts.", "소유자가 조치해야 다시 실행할 수 있습니다.")
    )
    heading = joined([Phrase(f"{name} has stopped.", f"{name.ko}이 중지되었습니다."), why])
    place = wording.place(journal.chat.environment, journal.chat.selection)
    return Notification(f"stopped:{journal.run.id}", journal.chat.id, [heading, place])


def _name(context: RunContext) -> Phrase:
    """Names a schedule by its owner and command. The rest of its text may quote a record."""
    first = next(iter(context.journal.run.input["text"].split()), "")
    command = f"{first} " if first.startswith("/") and first[1:] in context.services.commands else ""
    owner = wording.person(context.journal.chat.owner)
    return Phrase(f"A {command}schedule of {owner}", f"{owner} 님의 {command}예약")


def _heading(context: RunContext) -> Phrase:
    name = _name(context)
    return Phrase(f"{name} found something new.", f"{name.ko}에서 새로운 내용을 찾았습니다.")


def _count(news: ChannelNews) -> Counter[str]:
    return Counter(each.severity for each in news.new)


def _changed(result: Result, before: int | None) -> Phrase:
    rows = result.rows
    if before is None:
        return Phrase(f"The query has its first result. Rows: {rows:,}.", f"첫 조회 결과는 {rows:,}행입니다.")
    return Phrase(
        f"The query's result has changed. Rows: {before:,} → {rows:,}.",
        f"조회 결과가 달라졌습니다: {before:,}행 → {rows:,}행.",
    )


def _posted(found: Sequence[ChannelNews]) -> Iterator[Phrase]:
    """Names each finding by its check, since its message quotes a record."""
    for news in found[:_CHANNELS_POSTED]:
        count, checks = _count(news), list(dict.fromkeys(each.check for each in news.new))
        severities = joined(
            (joined([word, str(count[s])]) for s, word in SEVERITIES.items() if count[s]), ", "
        )
        names = ", ".join([*checks[:_CHECKS_POSTED], *(["…"] if checks[_CHECKS_POSTED:] else [])])
        yield joined(
            [
                "• ",
                wording.channel(news.diagnosis.channel, news.diagnosis.name),
                ": ",
                severities,
                f" ({names})",
            ],
            "",
        )
    if more := len(found[_CHANNELS_POSTED:]):
        yield Phrase(f"• More channels: {more:,}", f"• 그 밖의 채널: {more:,}개")


def _said(news: _News) -> Iterator[Phrase]:
    """Yields paragraphs of Markdown. The first says the most, since the list of schedules shows it alone."""
    new = [(each.diagnosis, finding) for each in news.found for finding in each.new]
    fixed = sum(each.fixed for each in news.channels)
    summary = [Phrase(f"New findings: {len(new):,}.", f"새로 발견한 문제: {len(new):,}건.")] if new else []
    summary += news.counts
    if news.result and not news.result.complete:
        summary.append(
            Phrase(
                "The result may be incomplete, so it was not compared with the last one.",
                "결과가 완전하지 않을 수 있어 지난 결과와 비교하지 않았습니다.",
            )
        )
    summary = summary or [Phrase("Nothing is new.", "새로운 내용이 없습니다.")]
    if fixed:
        summary.append(
            Phrase(f"Fixed since the last run: {fixed:,}.", f"지난 실행 이후 해결됨: {fixed:,}건.")
        )
    if unchecked := [each.diagnosis.channel for each in news.channels if not each.diagnosis.complete]:
        names = escape(named(sorted(unchecked)))
        summary.append(Phrase(f"Not fully checked: {names}.", f"일부를 확인하지 못한 채널: {names.ko}."))
    yield joined(summary)
    lines = []
    for diagnosis, finding in new:
        place = f"{escape(wording.channel(diagnosis.channel, diagnosis.name))}:" if news.channels[1:] else ""
        lines.append(
            joined([joined(["**", SEVERITIES[finding.severity], "**"], ""), place, escape(finding.message)])
        )
    yield bullets(lines, _LISTED)
