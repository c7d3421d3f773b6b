"""Guesses from a spec's paths what a channel is, and which collections are resources."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from ..openapi.schemas import Schema
from ..openapi.shapes import list_in, literals, snake, step
from ..openapi.spec import ApiSpec, Operation
from ..routes import Route
from .access import guess_paging, plain

WORKSPACE = "workspace"
# The path up to its first parameter, then that parameter and a second one right after it.
_HEAD = re.compile(r"([^{]*/)(\{[^{}]+\}(?:/\{[^{}]+\})?)(?=/|\.\w+$|$)")
_KEYS = (
    "shortcode",
    "code",
    "slug",
    "key",
    "email",
    "name",
    "title",
    "friendlyname",
    "label",
    "username",
    "url",
)
_NAMES = ("name", "friendlyname", "displayname", "title", "fullname")


@dataclass(frozen=True, slots=True)
class Draft:
    """A likely resource: its keys for `pack.yaml`, and a remark for the person who switches it on."""

    name: str
    keys: dict[str, Any]
    remark: str


class Layout:
    def __init__(self, spec: ApiSpec) -> None:
        self._schemas = spec.schemas
        self._head, self.channel_id = _guess_channel(spec)
        self.parameters = Route("GET", f"/{self.channel_id}").parameters
        self.routes: dict[Route, Operation] = {}
        self._by_shape: dict[str, Route] = {}
        for operation in spec.operations:
            route = self._renamed(operation.route)
            if self._by_shape.setdefault(route.shape(), route) is route:
                self.routes[route] = operation

    def scoped(self, route: Route) -> bool:
        return set(self.parameters) <= set(route.parameters)

    def is_channel(self, route: Route) -> bool:
        return bool(self.parameters) and _stem(route.template).endswith(f"/{self.channel_id}")

    def channel_listing(self) -> dict[str, Any]:
        """The keys of `channel` that say how to list the channels, when the spec has such a route."""
        for route, operation in self.routes.items():
            if len(self.parameters) != 1 or (route.method, f"{_stem(route.template)}/") != (
                "GET",
                self._head,
            ):
                continue
            if found := list_in(self._schemas, operation.reply_schema or {}):
                fields = self._schemas.properties(found[1])
                identifier = _id_field(fields, self.parameters[0])
                name = next(
                    (field for kind in _NAMES for field in fields if plain(field) == kind), identifier
                )
                paging = guess_paging(self._schemas, operation)
                keys = {
                    "items": found[0],
                    "id_from": step(identifier),
                    "name_from": step(name),
                    "paging": paging,
                }
                return {"list": str(route)} | {key: value for key, value in keys.items() if value}
        return {}

    def resources(self, readable: list[Route]) -> list[Draft]:
        drafts: dict[str, Draft] = {}
        for route in sorted(readable, key=lambda route: route.template.count("/")):
            needs_query = self.routes[route].query_schema["required"]
            if needs_query or set(route.parameters) != set(self.parameters) or self.is_channel(route):
                continue
            words = [snake(_stem(segment)) for segment in literals(route)] or ["records"]
            name = words[-1] if words[-1] not in drafts else "_".join(words[-2:])
            if name not in drafts and (draft := self._resource(name, route, readable)):
                drafts[name] = draft
        return sorted(drafts.values(), key=lambda draft: draft.name)

    def _resource(self, name: str, route: Route, readable: list[Route]) -> Draft | None:
        operation, path = self.routes[route], route.shape().partition(" ")[2]
        found = list_in(self._schemas, operation.reply_schema or {})
        if found is None:
            update = self._first(("PATCH", "PUT"), path)
            keys = {"single": True, "list": str(route), "update": str(update)}
            return Draft(name, keys, self._fields_remark(update)) if update else None
        member = f"{_stem(path)}/{{}}{path.removeprefix(_stem(path))}"
        get, create = self._first(("GET",), member), self._first(("POST",), path)
        update, delete = self._first(("PATCH", "PUT", "POST"), member), self._first(("DELETE",), member)
        by_action = {
            "get": get if get in readable else None,
            "create": create,
            "update": update,
            "delete": delete,
        }
        routes = {action: each for action, each in by_action.items() if each}
        if not routes:
            return None
        fields = self._schemas.properties(found[1])
        one = get or update or delete
        identifier = _id_field(fields, one.parameters[-1] if one else "id")
        written = self._schemas.properties(self.routes[create].body_schema) if create else fields
        candidates = [field for kind in _KEYS for field in written if plain(field) == kind]
        key = [field for field in candidates if field in fields or not fields][:1]
        keys = {
            "list": str(route),
            "items": found[0],
            **{action: str(each) for action, each in routes.items()},
            "record": self._wrapper(create or get or update, identifier),
            "id": "" if identifier == "id" else identifier,
            "key": key,
            "paging": guess_paging(self._schemas, operation),
        }
        remark = self._fields_remark(create or update)
        if create and not key:
            remark += " An import needs a key: a field with one name in both requests and replies."
        return Draft(name, {key: value for key, value in keys.items() if value}, remark.strip())

    def _first(self, methods: tuple[str, ...], shape: str) -> Route | None:
        found = (self._by_shape.get(f"{method} {shape}") for method in methods)
        return next((route for route in found if route and self.scoped(route)), None)

    def _fields_remark(self, route: Route | None) -> str:
        body = self.routes[route].body_schema if route else None
        required = self._schemas.required(body)
        names = [f"{name}*" for name in required]
        names += [name for name in self._schemas.properties(body, writable=True) if name not in required]
        return f"Fields: {', '.join(names[:12])}{' and more' if len(names) > 12 else ''}." if names else ""

    def _wrapper(self, route: Route | None, identifier: str) -> str:
        """The field that holds the record, for an API that wraps it."""
        fields = self._schemas.properties(self.routes[route].reply_schema) if route else {}
        inner = [name for name, child in fields.items() if identifier in self._schemas.properties(child)]
        return step(inner[0]) if len(inner) == 1 and identifier not in fields and len(fields) <= 3 else ""

    def _renamed(self, route: Route) -> Route:
        """Gives the channel's parameters one name throughout: a spec may call them `{id}` in one place."""
        if not self.parameters or self.scoped(route) or not route.template.startswith(self._head):
            return route
        any_names = re.sub(r"\{[^{}]+\}", r"\\{[^{}]+\\}", self.channel_id)
        rest, count = re.subn(f"^{any_names}", "", route.template.removeprefix(self._head))
        if not count or any(f"{{{name}}}" in rest for name in self.parameters):
            return route
        return Route(route.method, f"{self._head}{self.channel_id}{rest}")


def _guess_channel(spec: ApiSpec) -> tuple[str, str]:
    """The start of a path that much of the API lies under, and the parameters that follow it."""
    heads: Counter[tuple[str, str]] = Counter()
    for operation in spec.operations:
        path = operation.route.template
        if (head := _HEAD.match(path)) and path[head.end() :].strip("/") and path[head.end()] == "/":
            heads[head[1], head[2]] += 1
    for (start, parameters), count in heads.most_common(1):
        if count >= 0.3 * len(spec.operations):
            # A name as common as {id} would be mistaken for the channel wherever else it stands.
            owner = snake(start.strip("/").rpartition("/")[2]).removesuffix("s") or "channel"
            return start, f"{{{owner}_id}}" if parameters == "{id}" else parameters
    return "", WORKSPACE


def _id_field(fields: dict[str, Schema], parameter: str) -> str:
    """The field of a record that fills a path's parameter."""
    wanted, by_plain = plain(parameter), {plain(field): field for field in fields}
    if wanted.endswith("id"):
        order = ["id", wanted, "sid", "name"]
    elif wanted == "index":
        order = [wanted, "number", "id"]
    else:
        alike = [name for name in by_plain if name.endswith(wanted) or wanted.endswith(name)]
        order = [wanted, *sorted(alike, key=len), "slug", "name", "login", "id"]
    return next((by_plain[name] for name in order if name in by_plain), "id")


def _stem(path: str) -> str:
    """Without a format's suffix or a closing slash."""
    return path.removesuffix(".json").removesuffix("/")
