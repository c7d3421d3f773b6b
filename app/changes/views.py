"""Change sets and items as clients receive them."""

from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from ..core.calls import Record
from ..core.events import Activity
from ..core.identity import Principal
from ..core.phrases import Language, Phrase, joined, localize
from ..core.text import storable
from ..guardrails.redaction import hide_fields
from ..packs.pack import Pack
from ..records.cells import as_cell_text
from ..records.values import as_text
from .access import may_revise, needs_second_approver, stands_in
from .model import Action, ChangeSet, DesiredRecord, Item, Kind, LeftOut, SetStatus, Status, Tally
from .plan.digest import links

PartStatus = SetStatus | LeftOut | Literal["waiting"]
GroupKind = Literal["same", "different"] | LeftOut

_AS_STORED = (
    *("index", "status", "action", "resource", "label", "method", "path"),
    *("code", "record_id", "inferred", "reversible"),
)


class PauseView(BaseModel):
    code: str
    detail: str


class Waiting(BaseModel):
    ahead: int = Field(description="How many change sets go first in the channel.")
    detail: str


class Can(BaseModel):
    """What the reader may do now. A client offers nothing else."""

    approve: bool
    reject: bool
    revise: bool
    resume: bool = Field(description="More of the set may still be sent. The next two say what.")
    send_rest: bool = Field(description="A resume has items to send, or unknown ones to look up.")
    retry: bool = Field(description="A resume with `retry_failed` has failed items to send again.")
    stop: bool
    undo: bool
    decide: bool


class PartView(BaseModel):
    """What a change set does in one of its channels."""

    id: str = Field(description="Reads, reports or undoes this channel's part alone.")
    channel: str
    channel_name: str
    status: PartStatus
    counts: dict[Status, int]
    detail: str | None = Field(description="Why it is unread, paused or waiting.")


class GroupView(BaseModel):
    """Channels that get the same change, or are set apart for the same reason."""

    kind: GroupKind
    channels: list[str]
    counts: dict[Status, int] = Field(description="Of the first of the channels.")
    actions: dict[Action, int]
    detail: str | None = Field(description="Why they are unread.")


class ChangeView(Activity):
    """A change set with its counts."""

    type = "change_set"

    id: str
    status: SetStatus
    digest: str = Field(description="Covers the exact requests, the channel and the environment.")
    revision: int = Field(description="1, and one more each time that the proposer revised it.")
    counts: dict[Status, int]
    undone: int = Field(description="How many of the `done` items an undo has taken back.")
    actions: dict[Action, int] = Field(description="Of the items that write.")
    title: str
    kind: Kind
    chat_id: str | None = Field(description="Null for anyone but the proposer.")
    proposer: str
    approver: str | None
    channel: str
    channel_name: str
    environment: str
    resource: str | None
    warnings: list[str]
    pause: PauseView | None = Field(description="Why a partial set stopped.")
    waiting: Waiting | None = Field(description="Why an applying set has not begun.")
    undo_of: str | None
    needs_second_approver: bool
    can: Can
    parts: list[PartView] = Field(description="If it covers several channels. `counts` is their sum.")
    groups: list[GroupView]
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
    choices: list[str] = Field(description="Texts that could replace the field's, such as the nearest names.")


class Difference(BaseModel):
    name: str
    before: str
    after: str


class Was(BaseModel):
    status: Status
    action: Action
    values: dict[str, str]


class ItemView(BaseModel):
    index: int
    channel: str
    channel_name: str
    status: Status
    action: Action
    resource: str | None
    label: str
    method: str | None
    path: str | None
    query: Record
    body: Any
    before: Record | None = Field(description="With names for references, and labels for choices.")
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
    was: Was | None = Field(description="With `since`: the item under that digest, or null if it is new.")


class ItemPage(BaseModel):
    items: list[ItemView]
    total: int
    next: str | None


class Reason(BaseModel):
    id: str
    status: Status
    reason: str
    count: int


def change_view(
    pack: Pack,
    change: ChangeSet,
    tally: Tally,
    reader: Principal,
    language: Language,
    *,
    has_chat: bool = True,
) -> ChangeView:
    queued = waiting(change)
    worked_out = {
        "counts": tally.counts,
        "undone": change.undo.undone,
        "waiting": queued and Waiting(ahead=change.ahead, detail=localize(queued, language)),
        "parts": [],
        "groups": [],
        "actions": tally.actions,
        "chat_id": change.chat_id if reader.user == change.proposer else None,
        "warnings": [localize(each, language) for each in warnings(change, reader)],
        "pause": change.pause
        and {"code": change.pause.code, "detail": localize(change.pause.detail, language)},
        "needs_second_approver": needs_second_approver(pack, change.environment),
        "can": _can(pack, change, tally, reader, has_chat),
        "created_at": datetime.fromtimestamp(change.created_at, UTC),
        "expires_at": datetime.fromtimestamp(change.expires_at, UTC),
    }
    stored = {name: getattr(change, name) for name in ChangeView.model_fields if name not in worked_out}
    return ChangeView(**stored, **worked_out)


def _can(pack: Pack, change: ChangeSet, tally: Tally, reader: Principal, has_chat: bool) -> Can:
    acts = has_chat and reader.role != "viewer" and reader.may_reach(change.channel)
    own, second = acts and reader.user == change.proposer, needs_second_approver(pack, change.environment)
    in_place, approves = acts and stands_in(pack, change, reader), not reader.propose_only
    is_open = acts and change.status == "proposed"
    is_partial = (own or in_place) and approves and change.status == "partial"
    involved = in_place or reader.user in (change.proposer, change.approver)
    resume = is_partial and not change.undo.closed
    return Can(
        approve=is_open and approves and (own != second or in_place) and tally.count("pending") > 0,
        reject=is_open,
        revise=is_open and may_revise(pack, change, reader),
        resume=resume,
        send_rest=resume and tally.has_rest,
        retry=resume and tally.count("failed") > 0,
        stop=acts and change.status == "applying" and involved,
        undo=own and change.status in ("applied", "partial") and tally.count("done") > change.undo.taken,
        decide=is_partial and tally.count("unknown") > 0,
    )


def waiting(change: ChangeSet) -> Phrase | None:
    if change.status != "applying":
        return None
    if change.turn is None:
        return Phrase(
            "Waiting for other work in its chat to end.", "이 대화의 다른 작업이 끝나기를 기다립니다."
        )
    if not change.ahead:
        return None
    return Phrase(
        f"Waiting for its turn in {change.channel_name}. Change sets ahead of it: {change.ahead:,}.",
        f"{change.channel_name} 채널에서 차례를 기다립니다. 앞선 변경안: {change.ahead:,}건.",
    )


def shown_values(pack: Pack, item: Item) -> Record:
    """Returns the values that were asked for. An undo's came from the API, so hidden fields stay hidden."""
    values = item.wanted.values
    return values if item.wanted.reverses is None else dict(hide_fields(values, pack.config.hide))


def as_typed(wanted: DesiredRecord, values: Record) -> dict[str, str]:
    """Returns a record's values, and its unreadable cells, as a person would type them to correct it."""
    texts = {name: as_cell_text(value) if wanted.named else as_text(value) for name, value in values.items()}
    return texts | dict(wanted.texts or {})


def differences(pack: Pack, item: Item) -> list[list[Phrase]]:
    """Returns what an update changes, in the pack's words: a name, the old value and the new one."""
    if item.resource not in pack.hooks.diffs:
        return []
    return pack.hooks.differences(item.resource, *hide_fields([item.before, item.after], pack.config.hide))


def item_view(
    pack: Pack, part: ChangeSet, item: Item, language: Language, was: Item | None = None
) -> ItemView:
    wanted, asked_for = item.wanted, shown_values(pack, item)

    def shown(value: Any, given: Record) -> Any:
        """Hides the hidden fields that came from the API. What was asked for is always shown."""
        if not isinstance(value, dict):
            return _encodable(value)
        asked = {name: given[name] for name in given if name in value and value[name] == given[name]}
        return _encodable(hide_fields(value, pack.config.hide) | asked)

    body = item.body if item.action == "call" else shown(item.request or item.body, asked_for)
    flaws = (flaw._replace(reason=localize(flaw.reason, language)) for flaw in item.flaws)
    worded = ([storable(localize(text, language)) for text in line] for line in differences(pack, item))
    return ItemView(
        **{name: getattr(item, name) for name in _AS_STORED},
        channel=part.channel,
        channel_name=part.channel_name,
        query=wanted.query or {},
        body=body,
        before=shown(item.shown_before, {}),
        after=shown(item.shown_after, asked_for),
        changed=list(item.changed),
        differences=[Difference(name=name, before=old, after=new) for name, old, new in worded],
        source=[SourceView(**source._asdict()) for source in wanted.source],
        problems=[ProblemView(**_encodable(flaw._asdict())) for flaw in flaws],
        reason=item.reason and localize(item.reason, language),
        values=_texts(pack, item),
        was=was and Was(status=was.status, action=was.action, values=_texts(pack, was)),
        confidence=wanted.confidence,
        links=links(wanted.query, body),
    )


def _texts(pack: Pack, item: Item) -> Any:
    return _encodable(as_typed(item.wanted, shown_values(pack, item)))


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(name): _encodable(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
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
