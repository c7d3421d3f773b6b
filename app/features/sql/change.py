"""`/change`: proposes what INSERT, UPDATE and DELETE statements would change."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from ...changes.model import Basis, DesiredRecord
from ...changes.plan.proposing import MAX_ITEMS, Proposal
from ...core.calls import Record
from ...core.errors import BadInput
from ...core.identity import Caller
from ...core.phrases import Phrase, joined
from ...core.text import compact_json
from ...sessions.journal import Journal
from ...tables.channels import ChangedRow
from ...tables.service import Difference
from ..command import Command
from ..context import RunContext, RunServices
from ..replies import say_preview
from .api_tables import ApiTables, selected_channels
from .desired import desired, sheet_notes, surprises
from .query import corrections, unfenced

_EXAMPLES = 3
_turns: WeakKeyDictionary[Journal, asyncio.Lock] = WeakKeyDictionary()


@dataclass
class Writes:
    """The records that a job wants in each channel, and what a reader should know of them."""

    records: dict[str, list[DesiredRecord]] = field(default_factory=lambda: defaultdict(list))
    warnings: list[Phrase] = field(default_factory=list)

    @classmethod
    def of(cls, api: ApiTables, rows: Sequence[ChangedRow], difference: Difference | None = None) -> "Writes":
        """The records come in the order of their statements. It blocks."""
        writes = cls(warnings=list(sheet_notes(difference)) if difference else [])
        for row in sorted(rows, key=lambda row: row.statement):
            sheets = difference.sources[row.statement] if difference else ()
            writes.records[row.channel].append(desired(api.tables[row.table], row, sheets))
        for name, table in api.tables.items():
            own = [row for row in rows if row.table == name]
            writes.warnings += surprises(table, own, difference.matched if difference else ())
        return writes

    async def propose(
        self, context: RunContext, api: ApiTables, title: str, basis: Basis | None = None
    ) -> list[Proposal]:
        return [
            await context.services.changes.propose(
                context.journal,
                api.readers[channel].caller,
                kind="edit",
                title=title,
                records=records,
                warnings=self.warnings,
                basis=basis,
                reader=api.readers[channel],
            )
            for channel, records in self.records.items()
        ]


@asynccontextmanager
async def tables_to_write(context: RunContext, *, afresh: bool = False) -> AsyncIterator[ApiTables]:
    """Gives the tables as the run's earlier proposals will leave them or, with `afresh`, as they are.

    A run's statements take turns, or two that change one text would each start from the old one.
    """
    context.require_editor()
    services, journal = context.services, context.journal
    async with _turns.setdefault(journal, asyncio.Lock()):
        proposed = {} if afresh else await services.changes.proposed(journal)
        yield ApiTables(services, context.caller, selected_channels(context), writing=True, proposed=proposed)


async def propose_statements(
    context: RunContext, sql: str, title: str | None = None, *, withdraw: bool = False
) -> tuple[list[Proposal], Phrase]:
    """Returns the proposals, and a remark on the statements that changed nothing.

    With `withdraw`, they take the place of the run's earlier proposals, once the SQL has run.
    """
    chat = context.journal.chat
    async with tables_to_write(context, afresh=withdraw) as api:
        difference = await context.services.tables.change(chat.id, chat.owner, sql, api, MAX_ITEMS)
        writes = await asyncio.to_thread(Writes.of, api, difference.rows, difference)
        if withdraw:
            await context.services.changes.withdraw(context.journal, context.caller)
        names = ", ".join(dict.fromkeys(row.table for row in difference.rows))
        basis = Basis("statement", {"sql": sql, "owner": chat.owner}, deletes_only=True)
        title = title or Phrase(f"Change {names}", f"{names} 변경")
        return await writes.propose(context, api, title, basis), _idle(difference)


async def current_deletes(services: RunServices, caller: Caller, basis: Record) -> list[DesiredRecord]:
    """Runs a change set's statements again on fresh records, and returns the deletes that they give now."""
    assert caller.channel and caller.chat_id
    api = ApiTables(services, caller, [caller.channel], writing=True)
    difference = await services.tables.change(caller.chat_id, basis["owner"], basis["sql"], api, MAX_ITEMS)
    return [desired(api.tables[row.table], row) for row in difference.rows if row.values is None]


async def propose_for_model(
    context: RunContext, sql: str, title: str | None, withdraw: bool, tool_name: str
) -> str:
    if withdraw and not sql.strip():
        withdrawn = await context.services.changes.withdraw(context.journal, context.caller)
        return "Withdrawn." if withdrawn else "This turn has no open proposal."
    with corrections(context, tool_name):
        proposals, idle = await propose_statements(context, unfenced(sql), title, withdraw=withdraw)
    lines: list[str] = [idle]
    if withdraw:
        lines.append("Nothing that was proposed earlier in this turn still stands.")
    for proposal in proposals:
        labels = [item.label[:60] for item in proposal.items if item.status == "pending"][-_EXAMPLES:]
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
    proposals, idle = await propose_statements(context, unfenced(sql))
    if idle:
        await context.journal.say(idle)
    for proposal in proposals:
        await say_preview(context, proposal)


change = Command(
    "change",
    "SQL",
    Phrase(
        "Preview an INSERT, UPDATE or DELETE on records", "레코드에 대한 INSERT, UPDATE, DELETE를 미리 봅니다"
    ),
    _change,
    verbatim=True,
)
