"""`/history`: lists what has been changed through Deskhand in the selected channels, and by whom."""

import re
from dataclasses import replace

from ..changes import wording
from ..changes.history.search import Filter, read_time
from ..changes.history.service import Found, History
from ..changes.history.views import NOTICE, HistoryEntry
from ..changes.model import WORDS
from ..core.errors import BadInput
from ..core.events import Activity
from ..core.phrases import Language, Phrase, joined
from ..core.text import new_id
from .command import command
from .context import RunContext, RunServices
from .replies import escape

_LISTED = 15
_ROWS = 20
_CHANGE_ID = re.compile("chg_[0-9a-f]{16}")
_OPTION = re.compile(r'(?<!\S)([a-z]+)=(?:"([^"]*)"|(\S*))')
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class ChannelHistory(Activity):
    type = "history"
    items: list[HistoryEntry]
    more: bool
    record: str | None


def history_of(services: RunServices) -> History:
    return History(services.db, services.pack, services.channels, services.limits.retention_days)


@command(
    "history",
    "[since=DATE] [until=DATE] [user=NAME] [RECORD]",
    Phrase("Show who changed what, and when", "누가 언제 무엇을 바꿨는지 봅니다"),
    "reads",
)
async def show_history(context: RunContext, text: str) -> None:
    journal, caller, channels = context.journal, context.caller, context.require_channels()
    history = history_of(context.services)
    language: Language = "en" if journal.says_to_model else journal.chat.language
    wanted, following = Filter(), None
    if opened := bool(_CHANGE_ID.fullmatch(text)):
        found = [await history.open(caller, channels, text, language, _ROWS)]
    else:
        wanted, after = _read_filter(text, caller.principal.user)
        found, following = await history.find(caller, channels, wanted, language, _LISTED, after)
    card = new_id("history")
    shown = ChannelHistory(items=[each.entry for each in found], more=bool(following), record=wanted.record)
    await journal.show(card, shown)
    lines = [_describe(context, each, with_rows=opened or bool(wanted.record)) for each in found]
    none = Phrase("No change matches.", "해당하는 변경이 없습니다.")
    hints = Phrase(
        "`/history ID` shows a change's rows, and `/undo ID` proposes to take it back.",
        "`/history ID` 로 바뀐 항목을 보고, `/undo ID` 로 되돌리기를 제안합니다.",
    )
    older = Phrase(
        f"For older ones, add `after={following}`.", f"이전 기록은 `after={following}` 를 덧붙이세요."
    )
    footer = joined([hints if found else "", older if following else "", NOTICE])
    await journal.say(joined([joined(lines, "\n") or none, footer], "\n\n"), covers=card)


def _read_filter(text: str, me: str) -> tuple[Filter, str | None]:
    """Returns the filter and the cursor. A date by itself stands for that day."""
    given = {found[1]: found[2] or found[3] for found in _OPTION.finditer(text)}
    if unknown := ", ".join(sorted(given.keys() - {"since", "until", "user", "record", "after"}))[:80]:
        detail = Phrase(
            f"/history has no filter {unknown}. It has since, until, user and record.",
            f"/history 에는 {unknown} 조건이 없습니다. since, until, user, record 를 쓸 수 있습니다.",
        )
        raise BadInput("bad_command", detail)
    rest = _OPTION.sub("", text).strip()
    if _DATE.fullmatch(rest):
        given, rest = {"since": rest, "until": rest} | given, ""
    record = (given.get("record") or rest.strip('"“”'))[:200] or None
    wanted = Filter(read_time(given.get("since")), read_time(given.get("until"), end=True), record=record)
    return replace(wanted, user=me if given.get("user") == "me" else given.get("user")), given.get("after")


def _describe(context: RunContext, found: Found, *, with_rows: bool) -> Phrase:
    entry = found.entry
    proposer, approver, count = escape(entry.proposer), escape(entry.approver or ""), len(entry.channels)
    weekday = Phrase(f"{entry.approved_at:%a}", "월화수목금토일"[entry.approved_at.weekday()])
    names = "" if with_rows else ", ".join(escape(each, 40) for each in entry.records)
    facts = [
        joined([f"- `{entry.id}`", weekday, f"{entry.approved_at:%Y-%m-%d %H:%M} UTC"]),
        Phrase(f"proposed by {proposer}, approved by {approver}", f"제안 {proposer}, 승인 {approver}"),
        joined([escape(entry.summary), f"({names})" if names else ""]),
        Phrase(f"in {count:,} channels", f"채널 {count:,}개") if count > 1 else "",
        escape(entry.channels[0]) if count == 1 and context.journal.chat.more_channels else "",
        WORDS[entry.status] if entry.status != "applied" else "",
    ]
    rows = [joined(["  ", wording.item_line(context.services.pack, each)], "") for each in found.examples]
    if (more := sum(entry.actions.values()) + entry.unknown - len(rows)) > 0:
        rows.append(Phrase(f"  - and {more:,} more", f"  - 외 {more:,}건"))
    return joined([joined(facts, " · "), *(rows if with_rows else [])], "\n")
