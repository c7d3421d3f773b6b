"""Change sets and items as clients receive them."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field

from ..core.calls import Record
from ..core.events import Activity
from ..core.identity import Principal
from ..core.phrases import Language, Phrase, joined, localize
from ..core.text import storable
from ..guardrails.redaction import hide_fields
from ..packs.pack import Pack
from ..records.values import as_text
from .access import needs_second_approver
from .model import Action, ChangeSet, Item, Kind, SetStatus, Status, Tally
from .plan.digest import links

_AS_STORED = (
    *("index", "status", "action", "resource", "label", "method", "path"),
    *("code", "record_id", "inferred", "reversible"),
)


class PauseView(BaseModel):
    code: str
    detail: str


class Can(BaseModel):
    approve: bool
    reject: bool
    revise: bool
    resume: bool
    undo: bool
    decide: bool


class ChangeView(Activity):
    """A change set with its counts."""

    type = "change_set"

    id: str
    status: SetStatus
    digest: str = Field(description="Covers the exact requests, the channel and the environment.")
    counts: dict[Status, int]
    actions: dict[Action, int] = Field(description="Of the items that write.")
    title: str
    kind: Kind
    chat_id: str | None = Field(description="Null for a second approver.")
    proposer: str
    approver: str | None
    channel: str
    channel_name: str
    environment: str
    resource: str | None
    warnings: list[str]
    pause: PauseView | None = Field(description="Why a partial set stopped.")
    undo_of: str | None
    needs_second_approver: bool
    can: Can
    created_at: datetime
    expires_at: datetime


class Started(ChangeView):
    run: str = Field(description="The run that applies it. Follow the chat's events.")


class SourceView(BaseModel):
    sheet: str
    row: int


class ProblemView(BaseModel):
    field: str | None
    column: str | None
    cell: str | None
    reason: str


class Difference(BaseModel):
    name: str
    before: str
    after: str


class ItemView(BaseModel):
    index: int
    status: Status
    action: Action
    resource: str | None
    label: str
    method: str | None
    path: str | None
    query: Record
    body: Any
    before: Record | None
    after: Record | None
    changed: list[str]
    differences: list[Difference] = Field(description="An update in the pack's words, if it has any.")
    source: list[SourceView]
    problems: list[ProblemView]
    values: dict[str, str] = Field(description="What the row gave, for correcting it.")
    confidence: float | None
    code: str | None
    reason: str | None
    record_id: str | None
    inferred: bool = Field(description="Done by a look-up or a person's word, not by the API's answer.")
    reversible: bool
    links: list[str]


class ItemPage(BaseModel):
    items: list[ItemView]
    total: int
    next: str | None


def change_view(
    pack: Pack,
    change: ChangeSet,
    tally: Tally,
    reader: Principal,
    language: Language,
    *,
    has_chat: bool = True,
) -> ChangeView:
    own, second = reader.user == change.proposer, needs_second_approver(pack, change.environment)
    acts = has_chat and reader.role != "viewer" and reader.may_reach(change.channel)
    counts, is_open = tally.counts, acts and change.status == "proposed"
    can = Can(
        approve=is_open and own != second and counts["pending"] > 0,
        reject=is_open,
        revise=is_open and own,
        resume=acts and own and change.status == "partial",
        undo=acts and own and change.status in ("applied", "partial") and counts["done"] > 0,
        decide=acts and own and change.status == "partial" and counts["unknown"] > 0,
    )
    worked_out = {
        "counts": counts,
        "actions": tally.actions,
        "chat_id": change.chat_id if own else None,
        "warnings": [localize(each, language) for each in warnings(change, reader)],
        "pause": change.pause
        and {"code": change.pause.code, "detail": localize(change.pause.detail, language)},
        "needs_second_approver": second,
        "can": can,
        "created_at": datetime.fromtimestamp(change.created_at, UTC),
        "expires_at": datetime.fromtimestamp(change.expires_at, UTC),
    }
    stored = {name: getattr(change, name) for name in ChangeView.model_fields if name not in worked_out}
    return ChangeView(**stored, **worked_out)


def shown_values(pack: Pack, item: Item) -> Record:
    """Returns the values that were asked for. An undo's came from the API, so hidden fields stay hidden."""
    values = item.wanted.values
    return values if item.wanted.reverses is None else dict(hide_fields(values, pack.config.hide))


def differences(pack: Pack, item: Item) -> list[list[Phrase]]:
    """Returns what an update changes, in the pack's words: a name, the old value and the new one."""
    return pack.hooks.differences(item.resource, *hide_fields([item.before, item.after], pack.config.hide))


def item_view(pack: Pack, item: Item, language: Language) -> ItemView:
    wanted, asked_for = item.wanted, shown_values(pack, item)

    def shown(value: Any, given: Record) -> Any:
        """Hides the hidden fields that came from the API. What was asked for is always shown."""
        if not isinstance(value, dict):
            return _encodable(value)
        asked = {name: given[name] for name in given if name in value and value[name] == given[name]}
        return _encodable(hide_fields(value, pack.config.hide) | asked)

    texts = {name: as_text(value) for name, value in asked_for.items()} | dict(wanted.texts or {})
    body = item.body if item.action == "call" else shown(item.body, asked_for)
    flaws = (flaw._replace(reason=localize(flaw.reason, language)) for flaw in item.flaws)
    worded = ([storable(localize(text, language)) for text in line] for line in differences(pack, item))
    return ItemView(
        **{name: getattr(item, name) for name in _AS_STORED},
        query=wanted.query or {},
        body=body,
        before=shown(item.before, {}),
        after=shown(item.after, asked_for),
        changed=list(item.changed),
        differences=[Difference(name=name, before=old, after=new) for name, old, new in worded],
        source=[SourceView(**source._asdict()) for source in wanted.source],
        problems=[ProblemView(**_encodable(flaw._asdict())) for flaw in flaws],
        reason=item.reason and localize(item.reason, language),
        values=_encodable(texts),
        confidence=wanted.confidence,
        links=links(wanted.query, body),
    )


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(name): _encodable(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_encodable(each) for each in value]
    return storable(value) if isinstance(value, str) else value


def warnings(change: ChangeSet, reader: Principal) -> list[str]:
    """Returns what `reader` should know before approving. It names no channel that they cannot reach."""
    if not change.also_read:
        return [*change.cautions, *change.notes]
    known = [each for each in change.also_read if reader.may_reach(each)][:10]
    rest = len(change.also_read) - len(known)
    named = joined([*known, Phrase(f"{rest} not named here", f"그 외 {rest}개") if rest else ""], ", ")
    others = Phrase(
        f"Other channels were read in this chat ({named}). Check that nothing of theirs is written here.",
        f"이 대화에서 다른 채널({named.ko})도 읽었습니다. 그 채널의 내용이 섞이지 않았는지 확인하세요.",
    )
    return [others, *change.cautions, *change.notes]
