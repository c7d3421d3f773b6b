"""A change set with its parts, as clients receive it."""

from dataclasses import replace

from ...core.identity import Principal
from ...core.phrases import Language, Phrase, localize
from ...packs.pack import Pack
from ...records.across import unread_note
from .. import views
from ..model import ChangeSet
from ..views import ChangeView, GroupView, PartStatus, PartView
from . import grouping
from .whole import Whole


def whole_view(
    pack: Pack, whole: Whole, reader: Principal, language: Language, *, has_chat: bool = True
) -> ChangeView:
    whole = whole.seen_by(reader)
    change = described(whole)
    view = views.change_view(pack, change, whole.tally, reader, language, has_chat=has_chat)
    if not whole.covers_several:
        if change.part_of and not whole.has_parts:
            # A part is decided with its set. Only an undo can be of one channel alone.
            view.can = views.Can(**dict.fromkeys(views.Can.model_fields, False) | {"undo": view.can.undo})
        return view
    if any(part.status == "applying" and _is_going(part) for part in whole.parts):
        view.waiting = None
    elif queued := next((part for part in whole.parts if part.status == "applying" and part.ahead), None):
        view.waiting = views.Waiting(
            ahead=queued.ahead, detail=localize(views.waiting(queued) or "", language)
        )
    elif any(part.status != "applying" for part in whole.included):
        view.waiting = None
    view.parts = [
        PartView(
            id=part.id,
            channel=part.channel,
            channel_name=part.channel_name,
            status=status_of(part),
            counts=whole.tallies[part.id].counts,
            detail=(detail := _detail(part)) and localize(detail, language),
        )
        for part in whole.parts
    ]
    view.groups = [
        GroupView(
            kind=group.kind,
            channels=group.channels,
            counts=(tally := whole.tallies[group.parts[0].id]).counts,
            actions=tally.actions,
            detail=localize(_detail(group.parts[0]) or "", language) if group.kind == "unread" else None,
        )
        for group in grouping.groups(whole)
    ]
    return view


def described(whole: Whole) -> ChangeSet:
    """Returns the set as one row would describe it, with the warnings of all its parts."""
    if not whole.covers_several:
        return whole.change
    notes: list[str] = [*filter(None, [unread(whole)]), *grouping.warnings(whole.included)]
    return replace(whole.change, cautions=[], notes=notes)


def unread(whole: Whole) -> Phrase:
    return unread_note({p.channel: p.pause.detail for p in whole.parts if p.left_out == "unread" and p.pause})


def status_of(part: ChangeSet) -> PartStatus:
    return part.left_out or ("waiting" if part.status == "applying" and not _is_going(part) else part.status)


def _is_going(part: ChangeSet) -> bool:
    return part.turn is not None and not part.ahead


def _detail(part: ChangeSet) -> str | None:
    if part.pause:
        return part.pause.detail
    return views.waiting(part) if part.ahead else None
