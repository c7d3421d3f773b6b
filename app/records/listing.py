"""Reads the records of a pack's resources, in the caller's channel."""

from functools import partial

from ..core.calls import Call, Record
from ..core.errors import BadInput, Blocked, UpstreamError
from ..core.identity import Caller
from ..upstream.gateway import Gateway
from ..upstream.paging import Listing, Pager, pick
from ..upstream.replies import Reply

__all__ = ["Listing", "get_record", "list_records"]


async def list_records(gateway: Gateway, caller: Caller, resource_name: str) -> Listing:
    """Raises UpstreamError when any page cannot be read: an unread list is never an empty one."""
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
    """None when the API says that there is no such record."""
    resource = gateway.pack.resource(resource_name)
    if resource.get is None:
        raise BadInput("no_get_route", f"The pack gives {resource_name} no `get` route.")
    reply = await gateway.read(caller, _call(gateway, caller, resource.get, record_id), validate=False)
    return None if reply.status in (404, 410) else _record(resource_name, reply, resource.record)


def _call(gateway: Gateway, caller: Caller, route: str, record_id: object = None) -> Call:
    if caller.channel is None:
        raise Blocked("no_channel", "This chat has no channel yet. Select one first.")
    return Call(*gateway.pack.path_for(route, caller.channel, record_id))


def _record(name: str, reply: Reply, expression: str | None) -> Record:
    if not reply.ok:
        raise UpstreamError("upstream_error", f"Could not read {name}. {reply.reason}")
    record = pick(expression, reply.data)
    if not isinstance(record, dict):
        place = f"at `{expression}`" if expression else "as a whole"
        raise UpstreamError("unexpected_reply", f"Could not read {name}: the reply {place} is not a record.")
    return record
