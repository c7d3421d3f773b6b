"""Guesses from a spec which collections are resources, and the keys of each."""

from dataclasses import dataclass, field
from typing import Any

from ..openapi.schemas import Schema
from ..openapi.shapes import list_in, literals, snake, step
from ..routes import Route
from .access import fold, guess_paging
from .fields import Guess, guess_fields, guess_find, guess_wrap, read_name, singular
from .layout import Layout, id_field, without_suffix

_KEYS = (
    *("shortcode", "code", "sku", "slug", "key", "email", "name", "title"),
    *("friendlyname", "label", "username", "url"),
)


@dataclass(slots=True)
class Draft:
    """A likely resource: its keys for `pack.yaml`, and a remark for the person who switches it on."""

    name: str
    keys: dict[str, Any]
    remark: str
    fields: dict[str, Guess] = field(default_factory=dict)
    written: dict[str, Schema] = field(default_factory=dict)
    read: dict[str, Schema] = field(default_factory=dict)
    nested: bool = False


def guess_resources(layout: Layout, readable: list[Route]) -> list[Draft]:
    """Returns a draft for each collection in a channel, and for each that lies under one of their records."""
    drafts: dict[str, Draft] = {}
    lists = [route for route in readable if not layout.routes[route].query_schema["required"]]
    lists.sort(key=lambda route: route.template.count("/"))
    for route in lists:
        if set(route.parameters) == set(layout.parameters) and not layout.is_channel(route):
            words = [snake(without_suffix(segment)) for segment in literals(route)] or ["records"]
            name = words[-1] if words[-1] not in drafts else "_".join(words[-2:])
            if name not in drafts and (draft := _draft(layout, name, route, readable)):
                drafts[name] = draft
    parents = {
        without_suffix(Route.parse(draft.keys["list"]).shape()): draft
        for draft in drafts.values()
        if "single" not in draft.keys
    }
    for route in lists:
        above, _, last = without_suffix(route.shape()).rpartition("/{}/")
        if (parent := parents.get(above)) and "/" not in last and "{" not in last:
            name = f"{singular(parent.name)}_{snake(last)}"
            if name not in drafts and (draft := _nested_draft(layout, name, route, readable, parent)):
                drafts[name] = draft
    # Other records refer to the true ID, so a resource that goes by a number or a slug is no target.
    targets = [n for n, d in drafts.items() if "key" in d.keys and ("id" not in d.keys or "id" not in d.read)]
    targets = [name for name in targets if not drafts[name].nested]
    for name, draft in drafts.items():
        draft.fields = guess_fields(layout.schemas, name, draft.written, draft.read, targets) | draft.fields
    return sorted(drafts.values(), key=lambda draft: draft.name)


def _draft(layout: Layout, name: str, route: Route, readable: list[Route]) -> Draft | None:
    schemas, listing, path = layout.schemas, layout.routes[route], route.shape().partition(" ")[2]
    found = list_in(schemas, listing.reply_schema or {})
    if found is None:
        if update := layout.find(("PATCH", "PUT"), path):
            remark = _fields_remark(layout, layout.routes[update].body_schema)
            return Draft(name, {"single": True, "list": str(route), "update": str(update)}, remark)
        return None
    member = f"{without_suffix(path)}/{{}}{path.removeprefix(without_suffix(path))}"
    get, create = layout.find(("GET",), member), layout.find(("POST",), path)
    update, delete = layout.find(("PATCH", "PUT", "POST"), member), layout.find(("DELETE",), member)
    routes = {"get": get if get in readable else None, "create": create, "update": update, "delete": delete}
    if not any(routes.values()):
        return None
    read, one, write = schemas.properties(found[1]), get or update or delete, create or update
    identifier = id_field(read, one.parameters[-1] if one else "id")
    body = layout.routes[write].body_schema if write else None
    if wrap := guess_wrap(schemas, name, body, read):
        body = schemas.properties(body)[wrap.value]
    written = schemas.properties(body, writable=True)
    names = [read_name(each, read) for each in (written if create else read)]
    key = next((n for kind in _KEYS for n in names if fold(n) == kind and (n in read or not read)), None)
    keys = {
        "list": str(route),
        "items": found[0],
        **{action: str(each) for action, each in routes.items() if each},
        "wrap": wrap,
        "record": _reply_wrapper(layout, create or get or update, identifier),
        "id": None if identifier == "id" else Guess(identifier, "it seems to fill the path of one record"),
        "key": key and Guess([key], "such a field is often unique"),
        "find": key and guess_find(listing, key),
        "paging": guess_paging(schemas, listing),
    }
    remark = _fields_remark(layout, body)
    if create and not key:
        remark += " An import needs a key: the fields that tell one record from another."
    return Draft(name, {k: value for k, value in keys.items() if value}, remark.strip(), {}, written, read)


def _nested_draft(
    layout: Layout, name: str, route: Route, readable: list[Route], parent: Draft
) -> Draft | None:
    """Returns the draft of a collection under a record. Its paths name that record as a field does."""
    draft, owner = _draft(layout, name, route, readable), singular(parent.name)
    if draft is None or "create" not in draft.keys or owner in layout.parameters:
        return None
    place = len(route.parameters) - 1
    for action in ("list", "get", "create", "update", "delete"):
        if text := draft.keys.get(action):
            parameters = Route.parse(text).parameters
            if owner in parameters[place + 1 :]:
                return None
            draft.keys[action] = text.replace(f"{{{parameters[place]}}}", f"{{{owner}}}")
    draft.nested = True
    draft.keys.pop("find", None)
    identifier = parent.keys["id"].value if "id" in parent.keys else "id"
    rule = {"ref": parent.name} | ({} if "key" in parent.keys else {"by": identifier})
    draft.fields[owner] = Guess(rule, f"the path lies under {parent.name}, which must be switched on too")
    return draft


def _fields_remark(layout: Layout, body: Schema | None) -> str:
    """Returns a sentence that lists the writable fields, the required ones first."""
    required = layout.schemas.required(body)
    names = [f"{name}*" for name in required]
    names += [name for name in layout.schemas.properties(body, writable=True) if name not in required]
    return f"Fields: {', '.join(names[:12])}{' and more' if len(names) > 12 else ''}." if names else ""


def _reply_wrapper(layout: Layout, route: Route | None, identifier: str) -> Guess | None:
    """Returns the field of a reply that holds the record, for an API that wraps it."""
    fields = layout.schemas.properties(layout.routes[route].reply_schema) if route else {}
    inner = [name for name, child in fields.items() if identifier in layout.schemas.properties(child)]
    if len(inner) == 1 and identifier not in fields and len(fields) <= 3:
        return Guess(step(inner[0]), "replies nest the record under this name")
    return None
