"""Plans a write that the model spelled out as a request."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ...core.calls import Call
from ...core.errors import BadInput, Blocked
from ...core.phrases import Phrase, joined
from ...guardrails.allowlist import Permit, authorize
from ...packs.pack import Pack
from ...records.hidden import count_hidden
from ...records.reader import Reader
from ...records.shape import SINGLE, Shape, shape_of
from ..model import ChangeSet, DesiredRecord, Item
from . import new_ids, validation
from .planner import Planner
from .reading import read_for

_HIDDEN_INSIDE = Phrase(
    "it would erase a hidden value; write the record in a request that holds nothing else",
    "숨겨진 값이 지워집니다. 레코드는 다른 내용이 없는 별도의 요청으로 수정하세요",
)


async def plan_call(
    reader: Reader, change: ChangeSet, earlier: Sequence[Item], call: Call, chat_sets: Collection[str]
) -> Item:
    """Returns a new item, an unchanged one, or the earlier item that the call repeats. Raises BadInput."""
    pack = reader.gateway.pack
    try:
        permit = authorize(pack, reader.caller, call)
    except Blocked:
        reader.gateway.check(reader.caller, call)  # refuses it too, and audits that
        raise
    if permit.kind != "write":
        raise Blocked(
            "not_a_write",
            Phrase(
                f"{permit.route} is not listed as a write.",
                f"{permit.route} 경로는 쓰기로 허용되어 있지 않습니다.",
            ),
        )
    call = replace(call, method=permit.route.method, path=permit.path)
    for item in earlier:
        if item.status == "pending" and item.action in ("create", "call") and item.call == call:
            return item
    refers_to = _references(change, earlier, call, chat_sets)
    wanted = _as_wanted(pack, permit, call)

    def as_it_is() -> Item:
        raw = Item(len(earlier), DesiredRecord(None, query=call.query or None), action="call", body=call.body)
        raw.method, raw.path, raw.label = call.method, call.path, f"{call.method} {call.path}"
        raw.needs = raw.references = refers_to
        raw.flaws = validation.request_flaws(reader, change.id, raw)
        return raw

    if wanted is None:
        item = as_it_is()
    else:
        is_new = (wanted.record_id or "").rpartition("/")[2] in {
            new_ids.token(change.id, index) for index in refers_to
        }
        await read_for(reader, [DesiredRecord(wanted.resource) if is_new else wanted])
        item = await asyncio.to_thread(
            lambda: Planner(reader, change.id, earlier).plan(len(earlier), wanted, refers_to)
        )
        shape = reader.shape(wanted.resource or "")
        is_repeat = wanted.create_only and item.status == "unchanged"
        # No record holds what lies beside the wrapper, so the request is shown and sent as it was written.
        if _holds_more(shape, call.body) and not (item.flaws or is_repeat):
            if any(count_hidden((item.before or {}).get(name), shape.hidden) for name in wanted.values):
                raise BadInput("invalid_request", not_proposed([_HIDDEN_INSIDE]))
            item = as_it_is()
    if item.flaws:
        code = {"unsound": "unsound_record", "exists": "record_exists", "duplicate": "record_exists"}
        code |= {"not_found": "record_not_found"}
        reasons = (flaw.text for flaw in item.flaws)
        raise BadInput(code.get(item.code or "", "invalid_request"), not_proposed(reasons))
    return item


def not_proposed(reasons: Iterable[str]) -> Phrase:
    listed = joined(reasons, "; ")
    return Phrase(f"Not proposed: {listed}.", f"제안하지 못했습니다: {listed.ko}.")


def _holds_more(shape: Shape, body: Any) -> bool:
    """Whether a body holds something beside its wrapped record, such as permissions."""
    if not (body and shape.resource.wrap) or (inside := shape.unwrapped(body)) is body:
        return False
    return bool(shape.field(shape.resource.wrap).put({}, inside) != body)


def _references(
    change: ChangeSet, earlier: Sequence[Item], call: Call, chat_sets: Collection[str]
) -> list[int]:
    indexes = []
    for change_id, index in sorted(new_ids.found_in(call)):
        makes_one = index < len(earlier) and earlier[index].action in ("create", "call")
        if change_id == change.id and makes_one:
            indexes.append(index)
        elif change_id in chat_sets:
            token = new_ids.token(change_id, index)
            detail = Phrase(
                f"{token} is not a record that this run's change set creates. "
                "If it has been created, read its real ID.",
                f"이번 변경안이 만드는 레코드가 아닙니다: {token}. 이미 있다면 실제 ID를 조회하세요.",
            )
            raise BadInput("bad_reference", detail)
    return indexes


def _as_wanted(pack: Pack, permit: Permit, call: Call) -> DesiredRecord | None:
    """Returns the record that the call asks for, or None if the route belongs to no resource."""
    for name, resource in pack.config.resources.items():
        routes = {"create": resource.create, "update": resource.update, "delete": resource.delete}
        for action, text in routes.items():
            if text is None or pack.route(text).shape() != permit.route.shape():
                continue
            if action == "delete" and call.body:
                return None
            if not isinstance(call.body, dict | None):
                raise BadInput(
                    "invalid_request",
                    Phrase(
                        f"The body of {permit.route} must be one object.",
                        f"{permit.route}의 본문은 객체 하나여야 합니다.",
                    ),
                )
            shape, body, query = shape_of(pack, name), call.body or {}, call.query or None
            # The allowed route may call its parameters otherwise than the resource's does.
            filled = dict(
                zip(
                    pack.route(text).parameters,
                    (permit.values[each] for each in permit.route.parameters),
                    strict=True,
                )
            )
            under = {parent: filled.pop(parent) for parent in shape.parents if parent in filled}
            own = [value for parameter, value in filled.items() if parameter not in pack.channel_parameters]
            inside = shape.unwrapped(body)
            values = shape.read(inside, under)
            # A record that lacks its wrapper gets it. A body with none of its fields is something else.
            is_bare = bool(resource.wrap and body) and inside is body
            if (is_bare and shape.paths.keys().isdisjoint(shape.read(body))) or (
                shape.id_has_parents and len(under) < len(shape.parents)
            ):
                return None
            record_id = None if action == "create" else own[0] if own else SINGLE
            if record_id and shape.id_has_parents:
                record_id = shape.id_of(under | {resource.id: record_id})
            return DesiredRecord(
                name, values, record_id, action == "delete", create_only=action == "create", query=query
            )
    return None
