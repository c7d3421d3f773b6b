"""Masks the replies that hold conversations, before anything else in Deskhand sees them."""

import json
import re
from dataclasses import replace

from ..core.phrases import reworded
from ..guardrails.personal import mask, mask_values
from ..packs.pack import Pack
from ..packs.routes import Route
from .replies import Reply, pick

_ID_FIELD = re.compile(r"\w+(?:_id|Id)\b")


def holds_conversations(pack: Pack, route: Route) -> bool:
    """Whether a route is one that the pack names for its conversations, or lies under their list."""
    if (conversations := pack.config.conversations) is None:
        return False
    resource = pack.resource(conversations.resource)
    named = (resource.get, conversations.transcript, *conversations.mask)
    if route.shape() in (pack.route(text).shape() for text in named if text):
        return True
    path, under = (each.shape().partition(" ")[2].rstrip("/") for each in (route, pack.route(resource.list)))
    return f"{path}/".startswith(f"{under}/")


def masked(pack: Pack, reply: Reply) -> Reply:
    """Returns the reply without personal details. It blocks."""
    assert pack.config.conversations
    reason = reply.reason and reworded(reply.reason, mask)
    if reply.data is None:
        return replace(reply, text=mask(reply.text), reason=reason)
    resource = pack.resource(pack.config.conversations.resource)
    paging = resource.paging or pack.config.paging
    cursors = [pick(paging.next, reply.data)] if paging and paging.next else []
    # A long ID, or a time in milliseconds, can look like a card or a resident number.
    kept = {"id", resource.id, *_ID_FIELD.findall(pack.config.conversations.sources or "")}
    kept |= {resource.filter.time} if resource.filter and resource.filter.time else set()
    data = mask_values(reply.data, kept, cursors)
    return replace(reply, data=data, text=json.dumps(data, ensure_ascii=False), reason=reason)
