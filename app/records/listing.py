"""Reads the records of a pack's resources, in the caller's channel."""

from functools import partial

from ..core.calls import Call, Record
from ..core.errors import BadInput, Blocked, UpstreamError
from ..core.identity import Caller
from ..core.phrases import Phrase, joined
from ..upstream.gateway import Gateway
from ..upstream.paging import Listing, Pager, pick
from ..upstream.replies import Reply

__all__ = ["Listing", "get_record", "list_records"]


async def list_records(gateway: Gateway, caller: Caller, resource_name: str) -> Listing:
    """Reads every page, and raises UpstreamError if one fails: an unread list is never an empty one."""
    config, resource = gateway.pack.config, gateway.pack.resource(resource_name)
    first = _call(gateway, caller, resource.list)
    read = partial(gateway.read, caller, validate=False)
    if resource.single:
        return Listing([_record(resource_name, await read(first), resource.items or resource.record)])
    base_url = config.environments.get(caller.environment, "")
    pager = Pager(
        resource_name, first, base_url, resource.paging or config.paging, resource.items, resource.id
    )
    return await pager.read_all(read)


async def get_record(
    gateway: Gateway, caller: Caller, resource_name: str, record_id: object
) -> Record | None:
    """Reads one record. Returns None when the API says that there is no such record."""
    resource = gateway.pack.resource(resource_name)
    if resource.get is None:
        raise BadInput(
            "no_get_route",
            Phrase(
                f"The pack gives {resource_name} no `get` route.",
                f"팩에 {resource_name}의 `get` 경로가 없습니다.",
            ),
        )
    reply = await gateway.read(caller, _call(gateway, caller, resource.get, record_id), validate=False)
    return None if reply.status in (404, 410) else _record(resource_name, reply, resource.record)


def _call(gateway: Gateway, caller: Caller, route: str, record_id: object = None) -> Call:
    if caller.channel is None:
        raise Blocked(
            "no_channel",
            Phrase(
                "This chat has no channel yet. Select one first.",
                "이 대화에는 아직 채널이 없습니다. 먼저 채널을 선택해 주세요.",
            ),
        )
    return Call(*gateway.pack.path_for(route, caller.channel, record_id))


def _record(name: str, reply: Reply, expression: str | None) -> Record:
    if not reply.ok:
        raise UpstreamError(
            "upstream_error",
            joined([Phrase(f"Could not read {name}.", f"{name} 조회에 실패했습니다."), reply.reason or ""]),
        )
    record = pick(expression, reply.data)
    if not isinstance(record, dict):
        place = (
            Phrase(f"at `{expression}`", f"`{expression}` 부분")
            if expression
            else Phrase("as a whole", "전체")
        )
        raise UpstreamError(
            "unexpected_reply",
            Phrase(
                f"Could not read {name}: the reply {place} is not a record.",
                f"{name} 조회에 실패했습니다. 응답({place.ko})이 레코드가 아닙니다.",
            ),
        )
    return record
