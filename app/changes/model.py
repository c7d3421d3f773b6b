"""What is wanted, the item that it becomes, and the change set that holds the items."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from ..core.calls import Call, Record
from ..core.identity import Caller, Principal
from ..core.phrases import Language

Kind = Literal["import", "edit", "undo", "fix", "copy"]
SetStatus = Literal["proposed", "applying", "applied", "partial", "rejected", "expired"]
Status = Literal["pending", "sending", "done", "failed", "unknown", "unchanged", "skipped", "quarantined"]
Action = Literal["create", "update", "delete", "call", "none"]

STATUSES: tuple[Status, ...] = get_args(Status)
WRITES: tuple[Action, ...] = ("create", "update", "delete", "call")
LIFETIME = 24 * 3600
SURE_ENOUGH = 0.7


class Source(NamedTuple):
    sheet: str
    row: int


class Flaw(NamedTuple):
    """Why a record cannot be proposed."""

    reason: str
    field: str | None = None
    column: str | None = None
    cell: str | None = None

    def __str__(self) -> str:
        return f"{self.cell} ({self.column}): {self.reason}" if self.cell else self.reason


@dataclass(slots=True)
class DesiredRecord:
    """A record as it should be. Without `record_id` it is found by its key, and created if it is absent."""

    resource: str | None
    values: Record = field(default_factory=dict)
    record_id: str | None = None
    delete: bool = False
    source: Sequence[Source] = ()
    confidence: float | None = None
    create_only: bool = False
    """A different record under the same key is a flaw, where it would otherwise be updated."""
    query: Record | None = None
    file_id: str | None = None
    flaws: Sequence[Flaw] = ()
    texts: Mapping[str, str] | None = None
    """What the cells said that gave no value."""
    columns: Mapping[str, Sequence[str]] | None = None
    """Each field's header and column letter, to point at a cell."""
    left_out: str | None = None
    """Why it is skipped until a person includes it."""
    expected: Record | None = None
    """What the record must still be."""
    beside: Sequence[str] = ()
    """The IDs of records that may share its key."""
    reverses: int | None = None
    """In an undo, the index of the item that it takes back."""


@dataclass(slots=True)
class Item:
    index: int
    wanted: DesiredRecord
    status: Status = "pending"
    action: Action = "none"
    label: str = ""
    method: str | None = None
    path: str | None = None
    body: Any = None
    before: Record | None = None
    changed: Sequence[str] = ()
    flaws: Sequence[Flaw] = ()
    needs: Sequence[int] = ()
    """Earlier items that must have gone through."""
    references: Sequence[int] = ()
    """Those of `needs` whose new ID stands in the request."""
    twins: Sequence[str] = ()
    """Other records that had the same key at the preview."""
    reversible: bool = False
    record_id: str | None = None
    result: Record | None = None
    echo: Record | None = None
    code: str | None = None
    reason: str | None = None
    inferred: bool = False
    attempt: int = 0

    @property
    def resource(self) -> str | None:
        return self.wanted.resource

    @property
    def call(self) -> Call:
        assert self.method and self.path
        return Call(self.method, self.path, self.wanted.query or {}, self.body)

    @property
    def after(self) -> Record | None:
        return {**(self.before or {}), **self.body} if self.action in ("create", "update") else None

    @property
    def place(self) -> str:
        if not self.wanted.source:
            return f"item {self.index}"
        rows = ", ".join(str(source.row) for source in self.wanted.source)
        return f"{self.wanted.source[0].sheet} row {rows}"

    def plan(self) -> str:
        """All that an approval covers, as it is stored."""
        wanted = _given(self.wanted, DesiredRecord.__slots__)
        if self.status == "pending":
            wanted.pop("columns", None)
        plan = _given(self, _PLANNED) | {"wanted": wanted}
        if self.action == "create" and self.body is self.wanted.values:
            del plan["body"]
        elif self.body is not None:
            plan["body"] = self.body
        return json.dumps(plan, separators=(",", ":"))

    @classmethod
    def load(cls, index: int, plan: str, **state: Any) -> "Item":
        parts = json.loads(plan)
        given = parts.pop("wanted")
        wanted = DesiredRecord(given.pop("resource", None), **given)
        wanted.source = [Source(*each) for each in wanted.source] or ()
        wanted.flaws = [Flaw(*each) for each in wanted.flaws] or ()
        item = cls(index, wanted, **parts, **state)
        item.flaws = [Flaw(*each) for each in item.flaws] or ()
        if item.action == "create" and item.body is None:
            item.body = wanted.values
        return item


_PLANNED = (
    *("label", "method", "path", "body", "before", "changed"),
    *("flaws", "needs", "references", "twins", "reversible"),
)


def _given(owner: object, names: Sequence[str]) -> Record:
    values = ((name, getattr(owner, name)) for name in names)
    return {
        name: value for name, value in values if not (value is None or value is False or value in ((), []))
    }


@dataclass(slots=True)
class ChangeSet:
    id: str
    chat_id: str
    run_id: str | None
    kind: Kind
    title: str
    principal: Principal
    environment: str
    channel: str
    channel_name: str
    language: Language
    created_at: float
    expires_at: float
    status: SetStatus = "proposed"
    digest: str = ""
    size: int = 0
    ordered: bool = False
    """Its items go one at a time, since a later one may count on an earlier one."""
    approver: str | None = None
    resource: str | None = None
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    also_read: list[str] = field(default_factory=list)
    pause: dict[str, str] | None = None
    undo_of: str | None = None
    apply_run: str | None = None
    turn: int | None = None

    @property
    def proposer(self) -> str:
        return self.principal.user

    def caller(self, principal: Principal) -> Caller:
        return Caller(principal, self.environment, self.channel, self.chat_id)

    def words(self, english: str, korean: str) -> str:
        return korean if self.language == "ko" else english


@dataclass(slots=True)
class Tally:
    counts: dict[Status, int] = field(default_factory=lambda: dict.fromkeys(STATUSES, 0))
    actions: dict[Action, int] = field(default_factory=lambda: dict.fromkeys(WRITES, 0))
    """Of the items that write, wrote or tried to."""

    def add(self, status: Status, action: Action, count: int = 1) -> None:
        self.counts[status] += count
        if action != "none" and status not in ("unchanged", "skipped", "quarantined"):
            self.actions[action] += count

    @property
    def unfinished(self) -> int:
        return sum(self.counts[status] for status in ("pending", "sending", "failed", "unknown"))
