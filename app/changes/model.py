"""A desired record, the item that is planned for it, and the change set that holds the items."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from ..core.calls import Call, CallOutcome, Outcome, Record
from ..core.identity import Caller, Principal
from ..core.phrases import Language, Phrase, dump_phrase, joined, load_phrase

Kind = Literal["import", "edit", "undo", "fix", "copy"]
SetStatus = Literal["proposed", "applying", "applied", "partial", "undone", "rejected", "expired"]
Status = Literal["pending", "sending", "done", "failed", "unknown", "unchanged", "skipped", "quarantined"]
LeftOut = Literal["unchanged", "skipped", "unread"]
Action = Literal["create", "update", "delete", "call", "none"]

STATUSES: tuple[Status, ...] = get_args(Status)
WRITES: tuple[Action, ...] = ("create", "update", "delete", "call")
LIFETIME = 24 * 3600
SURE_ENOUGH = 0.7
RECORD_BYTES = 1024
"""What one record counts as, when a job asks for its turn."""
WORDS = {
    word: Phrase(word, korean)
    for word, korean in {
        **{"proposed": "승인 대기", "applying": "적용 중", "applied": "적용 완료", "partial": "일부 적용"},
        **{"rejected": "거절", "expired": "만료", "done": "완료", "failed": "실패", "unknown": "결과 불명"},
        **{"pending": "미전송", "sending": "전송 중", "unchanged": "변경 없음", "skipped": "제외"},
        **{"quarantined": "보류", "create": "생성", "update": "수정", "delete": "삭제", "call": "호출"},
        **{"undone": "되돌림", "waiting": "대기 중", "unread": "읽지 못함"},
    }.items()
}
"""Each status and action, as a person reads it."""


class Source(NamedTuple):
    sheet: str
    row: int


class Flaw(NamedTuple):
    """Why a record cannot be proposed. `reason` is a Phrase, unless a pack or the release wrote it."""

    reason: str
    field: str | None = None
    column: str | None = None
    cell: str | None = None
    choices: Sequence[str] = ()
    """Texts that could replace the field's, the likeliest first."""

    @property
    def text(self) -> Phrase:
        return joined([f"{self.cell} ({self.column}):" if self.cell else "", self.reason])


class Pause(NamedTuple):
    """Why a partial change set stopped."""

    code: str
    detail: str


STOPPED = Pause("stopped", Phrase("The user stopped it.", "사용자가 중지했습니다."))
FIRST_PART_FAILED = Pause(
    "first_part_failed",
    Phrase(
        "The first channel did not end well, so the others wait for you.",
        "첫 번째 채널에서 문제가 생겨 나머지 채널은 보내지 않고 기다립니다.",
    ),
)
CLOSED = Pause(
    "undone",
    Phrase(
        "An undo was approved, so the rest cannot be sent any more. Ask for a new proposal.",
        "되돌리기가 승인되어 나머지는 더 이상 보낼 수 없습니다. 새로 제안을 요청해 주세요.",
    ),
)


class Basis(NamedTuple):
    """A check or a statement that gave some writes. It runs again before they are sent: see `Grounds`."""

    kind: str
    input: Record
    deletes_only: bool = False


class UndoState(NamedTuple):
    """What the approved undos have done to a change set."""

    closed: bool = False
    """It sends nothing more: an undo of it was approved or, if it is an undo, a newer one of its original."""
    undone: int = 0
    """How many of its writes are taken back."""
    taken: int = 0
    """How many of its writes an undo has taken back or still may, so that no other undo gets them."""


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
    basis: int | None = None
    """Which of the set's `bases` must still give it."""
    named: bool = False
    """Its values are as a person writes them: names, labels, dotted paths, and None to clear a field."""
    exact: bool = False
    """A text that differs from the stored one only in its spacing is a change too."""
    elsewhere: str | None = None
    """What its row gives as its channel, where that is not a selected one. It is only ever quarantined."""
    implied: bool = False
    """No row asks for it: a row names it in a field that has `missing: create`."""
    restores: str | None = None
    """In an undo, the ID that a deleted record had, which the other restored records still refer to."""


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
    """The fields that it writes, as the record has them. For a call, the request's body."""
    request: Record | None = None
    """The request's body, where the API wants the fields wrapped or under other names."""
    shown: Record | None = None
    """Under `before` and `after`, the fields that a person sees as names or labels."""
    unmatched: Sequence[str] = ()
    """References that are written though they match no record."""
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
        return Call(
            self.method,
            self.path,
            self.wanted.query or {},
            self.body if self.request is None else self.request,
        )

    @property
    def after(self) -> Record | None:
        return {**(self.before or {}), **self.body} if self.action in ("create", "update") else None

    @property
    def shown_before(self) -> Record | None:
        return self.before and self.before | (self.shown or {}).get("before", {})

    @property
    def shown_after(self) -> Record | None:
        return (after := self.after) and after | (self.shown or {}).get("after", {})

    @property
    def place(self) -> Phrase:
        if not self.wanted.source:
            return Phrase(f"item {self.index}", f"{self.index}번 항목")
        sheet, rows = self.wanted.source[0].sheet, ", ".join(str(each.row) for each in self.wanted.source)
        return Phrase(f"{sheet} row {rows}", f"{sheet} {rows}행")

    def outcome(self, outcome: Outcome, status: int | None = None, reason: str | None = None) -> CallOutcome:
        return CallOutcome(self.call.method, self.call.path, outcome, status, reason)

    def plan(self) -> str:
        """Returns the JSON that is stored for the item and that the digest covers."""
        wanted = _given(self.wanted, DesiredRecord.__slots__)
        if self.status == "pending":
            wanted.pop("columns", None)
        plan = _given(self, _PLANNED) | {"wanted": wanted}
        if self.action == "create" and self.body is self.wanted.values:
            del plan["body"]
        elif self.body is not None:
            plan["body"] = self.body
        return _to_json(plan)

    @classmethod
    def load(cls, index: int, plan: str, **state: Any) -> "Item":
        parts = json.loads(plan)
        given = _loaded(parts.pop("wanted"))
        wanted = DesiredRecord(given.pop("resource", None), **given)
        item = cls(index, wanted, **_loaded(parts), **state)
        if item.action == "create" and item.body is None:
            item.body = wanted.values
        return item


_to_json = json.JSONEncoder(separators=(",", ":")).encode
_PLANNED = (
    *("label", "method", "path", "body", "before", "changed"),
    *("flaws", "needs", "references", "twins", "reversible"),
    *("request", "shown", "unmatched"),
)


def _given(owner: object, names: Sequence[str]) -> Record:
    """Returns the attributes that are set, with their phrases in both languages."""
    given = {
        name: each
        for name in names
        if (each := getattr(owner, name)) is not None and each is not False and each != () and each != []
    }
    if "flaws" in given:
        given["flaws"] = [(dump_phrase(reason), *rest) for reason, *rest in given["flaws"]]
    if "left_out" in given:
        given["left_out"] = dump_phrase(given["left_out"])
    return given


def _loaded(given: Record) -> Record:
    if "flaws" in given:
        given["flaws"] = [Flaw(load_phrase(reason), *rest) for reason, *rest in given["flaws"]]
    if "left_out" in given:
        given["left_out"] = load_phrase(given["left_out"])
    if "source" in given:
        given["source"] = [Source(*each) for each in given["source"]]
    return given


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
    approved_at: float | None = None
    resource: str | None = None
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    also_read: list[str] = field(default_factory=list)
    pause: Pause | None = None
    undo_of: str | None = None
    apply_run: str | None = None
    turn: int | None = None
    bases: list[Basis] = field(default_factory=list)
    revision: int = 1
    versions: list[tuple[str, int]] = field(default_factory=list)
    """The digest and size that it had before each revision or addition."""
    part_of: str | None = None
    """The ID of the set over several channels that this is one channel's part of."""
    place: int = 0
    left_out: LeftOut | None = None
    """Why the part writes nothing. For a channel that is unread, `pause` has the reason."""
    likeness: str = ""
    # These two are worked out when the set is read.
    ahead: int = 0
    undo: UndoState = field(default_factory=UndoState)

    @property
    def proposer(self) -> str:
        return self.principal.user

    @property
    def whole_id(self) -> str:
        """The ID that people know the set by."""
        return self.part_of or self.id

    def caller(self, principal: Principal) -> Caller:
        return Caller(principal, self.environment, self.channel, self.chat_id)


def taken_by(undo: ChangeSet) -> tuple[Status, ...]:
    """Returns the statuses in which an approved undo's item has taken a write back, or still may."""
    return "done", "unchanged", "sending", "unknown", *(("pending",) if undo.status == "applying" else ())


@dataclass(slots=True)
class Tally:
    """How many items have each status and each action."""

    counts: dict[Status, int] = field(default_factory=lambda: dict.fromkeys(STATUSES, 0))
    actions: dict[Action, int] = field(default_factory=lambda: dict.fromkeys(WRITES, 0))
    """Of the items that write, wrote or tried to."""

    @classmethod
    def of(cls, items: Sequence[Item]) -> "Tally":
        tally = cls()
        for item in items:
            tally.add(item.status, item.action)
        return tally

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        total = cls()
        for each in tallies:
            for status, count in each.counts.items():
                total.counts[status] += count
            for action, count in each.actions.items():
                total.actions[action] += count
        return total

    def add(self, status: Status, action: Action, count: int = 1) -> None:
        self.counts[status] += count
        if action != "none" and status not in ("unchanged", "skipped", "quarantined"):
            self.actions[action] += count

    @property
    def unfinished(self) -> int:
        return self.count("pending", "sending", "failed", "unknown")

    @property
    def has_rest(self) -> bool:
        """Whether a resume has work. A set whose run died just before the end has only to be closed."""
        return self.count("pending", "sending", "unknown") > 0 or not self.unfinished

    def count(self, *statuses: Status) -> int:
        return sum(self.counts[status] for status in statuses)
