"""Says who may see a change set, and who may act on it."""

from collections.abc import Callable, Collection
from typing import cast

import sqlalchemy as sa

from ..core.errors import Conflict, Forbidden, NotFound
from ..core.identity import USER_PREFIX, Principal
from ..core.phrases import Language, Phrase
from ..packs.pack import Pack
from ..storage import people
from ..storage.ledger_tables import change_sets
from ..storage.tables import chats
from .model import WORDS, ChangeSet, SetStatus
from .parts import whole as wholes
from .parts.whole import Whole


def needs_second_approver(pack: Pack, environment: str) -> bool:
    setting = pack.config.second_approver
    return setting if isinstance(setting, bool) else environment in setting


def may_review(pack: Pack, whole: Whole, reader: Principal) -> bool:
    """Whether `reader` could approve another user's set, which takes a grant for each of its channels."""
    change = whole.first
    is_second = needs_second_approver(pack, change.environment) and _may_approve_for(pack, change, reader)
    return (is_second or stands_in(pack, change, reader)) and whole.is_within_reach(reader)


def stands_in(pack: Pack, change: ChangeSet, reader: Principal) -> bool:
    """Whether `reader` may decide in the place of a proposer that is an agent's key.

    Nobody could otherwise approve such a set in the console, or take it up when it has stopped halfway.
    An agent can put what it read in any of its channels into a set, so a stranger to the key needs them all.
    """
    key = change.principal
    is_involved = reader.is_same_person(key) or reader.user == change.approver
    is_peer = reader.reaches_all_of(key) and (key.propose_only or reader.role == "admin")
    return key.is_agent and (is_involved or is_peer) and _may_approve_for(pack, change, reader)


def may_revise(pack: Pack, change: ChangeSet, reader: Principal) -> bool:
    """A second approver may not revise, because they would then approve their own values."""
    second = needs_second_approver(pack, change.environment)
    return reader.user == change.proposer or (stands_in(pack, change, reader) and not second)


def _may_approve_for(pack: Pack, change: ChangeSet, reader: Principal) -> bool:
    if reader.role == "viewer" or reader.propose_only or reader.user == change.proposer:
        return False
    return not (needs_second_approver(pack, change.environment) and reader.is_same_person(change.principal))


def reviewable(pack: Pack) -> sa.ColumnElement[bool]:
    """Returns a condition that every set meets for which `may_review` can be true."""
    by_agent = (change_sets.c.principal[flag].as_boolean() for flag in ("propose_only", "mcp_key"))
    return sa.true() if pack.config.second_approver else sa.or_(*by_agent)


def require_another_person(connection: sa.Connection, change: ChangeSet, approver: Principal) -> None:
    """Refuses an approver who is the proposer, or may be the proposer under another name."""
    person = people.person_of(connection, change.principal)
    if approver.is_same_person(change.principal.model_copy(update={"person": person})):
        detail = Phrase(
            "Someone other than you must approve this change set.", "이 변경안은 다른 사람이 승인해야 합니다."
        )
        raise Forbidden("second_approver_required", detail)
    if approver.person and not person and change.proposer.startswith(USER_PREFIX):
        detail = Phrase(
            "Deskhand cannot tell yet whether the proposer is someone other than you. The proposer must use "
            "Deskhand once more as they did for this proposal, or propose it again.",
            "제안자가 다른 사람인지 아직 확인할 수 없습니다. 제안자가 제안할 때와 같은 방법으로 한 번 더 "
            "접속하거나 다시 제안해야 합니다.",
        )
        raise Forbidden("proposer_unknown", detail)


def visible(connection: sa.Connection, pack: Pack, reader: Principal, change_id: str) -> Whole:
    """Returns the change set as `reader` may see it, if they proposed it or could approve it."""
    return _stored(connection, pack, reader, change_id).seen_by(reader)


def _stored(connection: sa.Connection, pack: Pack, reader: Principal, change_id: str) -> Whole:
    whole = wholes.load(connection, change_id)
    if whole is None or not (whole.first.proposer == reader.user or may_review(pack, whole, reader)):
        raise NotFound("change_not_found", Phrase("There is no such change set.", "해당 변경안이 없습니다."))
    for part in whole.seen_by(reader).parts:
        reader.require_channel(part.channel)
    return whole


def actionable(
    connection: sa.Connection,
    pack: Pack,
    principal: Principal,
    change_id: str,
    statuses: Collection[SetStatus],
    *,
    own: bool = True,
    unless: Callable[[Pack, ChangeSet, Principal], bool] | None = None,
    lock: bool = False,
) -> Whole:
    """Returns the set with all its parts, if it has one of `statuses` and `principal` may act on it.

    With `own`, only the proposer may act, and anyone for whom `unless` is true.
    """
    whole = _stored(connection, pack, principal, change_id)
    change = whole.first
    principal.require_editor()
    if own and principal.user != change.proposer and not (unless and unless(pack, change, principal)):
        raise Forbidden(
            "proposer_only",
            Phrase(
                "Only the person who proposed this change set can do that.",
                "이 변경안을 제안한 사람만 할 수 있습니다.",
            ),
        )
    if not chat_language(connection, change, lock=lock):
        raise Conflict(
            "chat_deleted",
            Phrase(
                "This change set's chat was deleted. It can be read, but not acted on.",
                "이 변경안의 대화가 삭제되어 조회만 할 수 있습니다.",
            ),
        )
    if lock:
        # Its original may be in another chat, whose lock does not keep a resume or a second undo away.
        wholes.lock_parts(connection, [part.undo_of for part in whole.parts if part.undo_of])
        whole = wholes.load(connection, change_id, lock=True) or whole
        for part in whole.seen_by(principal).parts:
            principal.require_channel(part.channel)
    if whole.status == "expired":
        raise Conflict(
            "change_expired",
            Phrase(
                "This proposal is more than 24 hours old. Ask for it again.",
                "제안한 지 24시간이 지났습니다. 다시 요청해 주세요.",
            ),
        )
    if whole.status not in statuses:
        now = WORDS[whole.status]
        needed = Phrase(" or ".join(statuses), " 또는 ".join(WORDS[each].ko for each in statuses))
        detail = Phrase(
            f"This change set is {now}, not {needed}.",
            f"이 변경안은 '{now.ko}' 상태여서 그렇게 할 수 없습니다(필요한 상태: {needed.ko}).",
        )
        raise Conflict("already_decided" if "proposed" in statuses else "wrong_status", detail)
    return whole


def require_whole(whole: Whole) -> None:
    """Refuses a decision on one channel's part, which shares its digest and its run with the others."""
    if not whole.has_parts and (owner := whole.first.part_of):
        detail = Phrase(
            f"This is one channel's part of change set {owner}. Do that on the whole set.",
            f"변경안 {owner}에서 채널 하나에 해당하는 부분입니다. 전체 변경안에서 실행해 주세요.",
        )
        raise Conflict("part_of_set", detail)


def chat_language(connection: sa.Connection, change: ChangeSet, *, lock: bool = False) -> Language | None:
    """Returns the language of the change set's chat, or None if the chat was deleted."""
    query = sa.select(chats.c.language).where(chats.c.id == change.chat_id)
    return cast(Language | None, connection.scalar(query.with_for_update() if lock else query))
