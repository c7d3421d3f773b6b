"""`/change`: proposes what INSERT, UPDATE and DELETE statements would change."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from weakref import WeakKeyDictionary

from ...changes.model import Basis, DesiredRecord, Item
from ...changes.plan.proposing import MAX_ITEMS, Proposal
from ...changes.service import ChannelJob
from ...core.calls import Record
from ...core.errors import BadInput
from ...core.identity import Caller
from ...core.memory import free_gradually
from ...core.phrases import Phrase, joined
from ...core.text import compact_json
from ...sessions.journal import Journal
from ...tables.channels import ChangedRow
from ...tables.names import CHANNEL, quoted
from ...tables.service import Difference
from ..command import Command
from ..context import RunContext, RunServices
from ..imports.destinations import channel_header
from ..replies import escape, propose_in, say_preview
from .api_tables import ApiTables
from .desired import desired, referrers_first, sheet_notes, surprises
from .earlier import Earlier
from .query import corrections, unfenced

_EXAMPLES = 3
_turns: WeakKeyDictionary[Journal, asyncio.Lock] = WeakKeyDictionary()


def jobs_for(
    api: ApiTables,
    rows: Sequence[ChangedRow],
    difference: Difference | None = None,
    basis: Basis | None = None,
) -> dict[str, ChannelJob]:
    """Returns the records that `rows` want in each channel, in the order of their statements. It blocks."""
    by_channel: dict[str, list[ChangedRow]] = {channel: [] for channel in api.channels}
    for row in sorted(rows, key=lambda row: row.statement):
        by_channel[row.channel].append(row)
    notes, jobs = list(sheet_notes(difference)) if difference else [], {}
    totals = {name: sum(map(len, table.records.values())) for name, table in api.tables.items()}

    def review(channel: str, items: Sequence[Item]) -> Iterator[Phrase]:
        unfit = [item.wanted for item in items if item.status == "quarantined"]
        for name, table in api.tables.items():
            alone = replace(table, records={channel: table.records[channel]})
            # A statement that matched every record of the table matched all of this channel's.
            matched = (
                [count if count >= totals[name] else 0 for count in difference.matched] if difference else ()
            )
            set_aside = {each.record_id for each in unfit if each.resource == table.shape.name}
            own = [row for row in by_channel[channel] if row.table == name]
            yield from surprises(alone, own, matched, set_aside)

    for channel, own in by_channel.items():
        sources = [difference.sources[row.statement] if difference else () for row in own]
        records = [desired(api.tables[row.table], row, each) for row, each in zip(own, sources, strict=True)]
        records = referrers_first(records, api.readers[channel])
        own_basis = basis
        if basis and (earlier := api.earlier.get(channel)):
            own_basis = basis._replace(input=basis.input | {"after": [earlier.change_id, len(earlier.items)]})
        jobs[channel] = ChannelJob(records, notes, own_basis, api.readers[channel], partial(review, channel))
    return jobs


@asynccontextmanager
async def tables_to_write(context: RunContext, *, afresh: bool = False) -> AsyncIterator[ApiTables]:
    """Gives the tables as the run's earlier proposals will leave them or, with `afresh`, as they are.

    A run's statements take turns, or two that change one text would each start from the old one.
    """
    context.require_editor()
    services, journal = context.services, context.journal
    async with _turns.setdefault(journal, asyncio.Lock()):
        proposed = {} if afresh else await services.changes.proposed(journal)
        earlier = {channel: Earlier(part.id, items) for channel, (part, items) in proposed.items() if items}
        yield ApiTables(services, context.caller, journal.chat.channels, writing=True, earlier=earlier)


async def propose_statements(
    context: RunContext, sql: str, title: str | None = None, *, withdraw: bool = False
) -> tuple[Proposal | None, Phrase]:
    """Returns the proposal, if there is one, and a remark on the statements that changed nothing.

    With `withdraw`, it takes the place of the run's earlier proposals, once the SQL has run.
    """
    chat = context.journal.chat
    async with tables_to_write(context, afresh=withdraw) as api:
        difference = await context.services.tables.change(chat.id, chat.owner, sql, api, MAX_ITEMS)
        read = (records for table in api.tables.values() for records in table.records.values())
        free_gradually(api, chain(difference.rows, *read))
        if chat.more_channels:
            _require_rows_by_channel(difference)
        basis = Basis("statement", {"sql": sql, "owner": chat.owner}, deletes_only=True)
        jobs = await asyncio.to_thread(jobs_for, api, difference.rows, difference, basis)
        if withdraw:
            await context.services.changes.withdraw(context.journal, context.caller)
        names = ", ".join(dict.fromkeys(row.table for row in difference.rows))
        if not difference.rows:
            return None, joined([_idle(difference), *(escape(each, 600) for each in api.warnings)])
        title = title or Phrase(f"Change {names}", f"{names} 변경")
        return await propose_in(context, "edit", title, jobs, api.unread), _idle(difference)


def _require_rows_by_channel(difference: Difference) -> None:
    """Refuses a statement that ignores a sheet's channel column, and so mixes the channels' rows."""
    headers = {each.name: header for each in difference.sheets if (header := channel_header(each.headers))}
    for statement in difference.statements:
        for name in statement.sheets(headers):
            if not {"current_channel", CHANNEL, headers[name].lower()} & {*statement.words}:
                column = quoted(headers[name])
                detail = Phrase(
                    f"{name} has a channel column, and this statement would use every row in every channel. "
                    f"Add WHERE {column} = current_channel(), or if you mean that, {column} IS NOT NULL.",
                    f"{name} 표에 채널 열이 있는데, 이 문은 모든 행을 모든 채널에 적용합니다. "
                    f"WHERE {column} = current_channel() 조건을 넣으세요. "
                    f"의도한 것이라면 {column} IS NOT NULL 을 넣으세요.",
                )
                raise BadInput("sql_error", detail)


async def current_deletes(services: RunServices, caller: Caller, basis: Record) -> list[DesiredRecord]:
    """Runs a change set's statements again on fresh records, and returns the deletes that they give now."""
    assert caller.channel and caller.chat_id
    earlier = {}
    if after := basis.get("after"):
        change_id, count = after
        items = await services.changes.first_items(change_id, count)
        earlier[caller.channel] = Earlier(change_id, items, is_recheck=True)
    api = ApiTables(services, caller, [caller.channel], writing=True, earlier=earlier)
    difference = await services.tables.change(caller.chat_id, basis["owner"], basis["sql"], api, MAX_ITEMS)
    return [desired(api.tables[row.table], row) for row in difference.rows if row.values is None]


async def propose_for_model(
    context: RunContext, sql: str, title: str | None, withdraw: bool, tool_name: str
) -> str:
    if withdraw and not sql.strip():
        withdrawn = await context.services.changes.withdraw(context.journal, context.caller)
        return "Withdrawn." if withdrawn else "This turn has no open proposal."
    with corrections(context, tool_name):
        proposal, idle = await propose_statements(context, unfenced(sql), title, withdraw=withdraw)
    lines: list[str] = [idle]
    if withdraw:
        lines.append("Nothing that was proposed earlier in this turn still stands.")
    if proposal:
        labels = [*{item.label[:60]: 0 for item in proposal.items if item.status == "pending"}][-_EXAMPLES:]
        lines += [proposal.for_model(), f"Among them: {compact_json(labels)}" if labels else ""]
    return "\n".join(filter(None, lines))


def _idle(difference: Difference) -> Phrase:
    if not difference.rows:
        if matched := sum(difference.matched):
            return Phrase(
                f"Nothing would change, so nothing is proposed. Records that matched: {matched:,}.",
                f"조건에 맞는 레코드는 {matched:,}건이지만 바뀌는 값이 없어 변경안을 만들지 않았습니다.",
            )
        return Phrase(
            "No record matches, so nothing is proposed.",
            "조건에 맞는 레코드가 없어 변경안을 만들지 않았습니다.",
        )
    return joined(
        Phrase(f"Statement {number} matches no record.", f"{number}번째 문에 맞는 레코드는 없습니다.")
        for number, count in enumerate(difference.matched, 1)
        if not count
    )


async def _change(context: RunContext, sql: str) -> None:
    if not sql:
        example = "`/change UPDATE api.rules SET state = 'paused' WHERE …`"
        raise BadInput(
            "bad_command", Phrase(f"Give a statement: {example}", f"SQL 문을 적어 주세요: {example}")
        )
    proposal, idle = await propose_statements(context, unfenced(sql))
    if idle:
        await context.journal.say(idle)
    if proposal:
        await say_preview(context, proposal)


change = Command(
    "change",
    "SQL",
    Phrase(
        "Preview an INSERT, UPDATE or DELETE on records", "레코드에 대한 INSERT, UPDATE, DELETE를 미리 봅니다"
    ),
    _change,
    "proposes",
    has_tool=True,
    verbatim=True,
)
