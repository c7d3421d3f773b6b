"""Guesses from a spec's paths what a channel is."""

import re
from collections import Counter
from typing import Any

from ..openapi.schemas import Schema
from ..openapi.shapes import list_in, snake, step
from ..openapi.spec import ApiSpec, Operation
from ..routes import Route
from .access import fold, guess_paging

WORKSPACE = "workspace"
# The path up to its first parameter, then that parameter and a second one right after it.
_HEAD = re.compile(r"([^{]*/)(\{[^{}]+\}(?:/\{[^{}]+\})?)(?=/|\.\w+$|$)")
_NAMES = ("name", "friendlyname", "displayname", "title", "fullname")


class Layout:
    """A spec's routes, and the parameters in them that name a channel."""

    def __init__(self, spec: ApiSpec) -> None:
        self.schemas = spec.schemas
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
        return bool(self.parameters) and without_suffix(route.template).endswith(f"/{self.channel_id}")

    def channel_listing(self) -> dict[str, Any]:
        """Returns the keys of `channel` that say how to list the channels, when the spec has such a route."""
        for route, operation in self.routes.items():
            if len(self.parameters) != 1 or (route.method, f"{without_suffix(route.template)}/") != (
                "GET",
                self._head,
            ):
                continue
            if found := list_in(self.schemas, operation.reply_schema or {}):
                fields = self.schemas.properties(found[1])
                identifier = id_field(fields, self.parameters[0])
                name = next((field for kind in _NAMES for field in fields if fold(field) == kind), identifier)
                paging = guess_paging(self.schemas, operation)
                keys = {
                    "items": found[0],
                    "id_from": step(identifier),
                    "name_from": step(name),
                    "paging": paging,
                }
                return {"list": str(route)} | {key: value for key, value in keys.items() if value}
        return {}

    def find(self, methods: tuple[str, ...], shape: str) -> Route | None:
        """Returns the channel's route with this path and the first of these methods that the spec has."""
        found = (self._by_shape.get(f"{method} {shape}") for method in methods)
        return next((route for route in found if route and self.scoped(route)), None)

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
    """Returns the start of a path that much of the API lies under, and the parameters that follow it."""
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


def id_field(fields: dict[str, Schema], parameter: str) -> str:
    """Returns the field of a record that fills a path's parameter."""
    wanted, by_plain = fold(parameter), {fold(field): field for field in fields}
    if wanted.endswith("id"):
        order = ["id", wanted, "sid", "name"]
    elif wanted == "index":
        order = [wanted, "number", "id"]
    else:
        alike = [name for name in by_plain if name.endswith(wanted) or wanted.endswith(name)]
        order = [wanted, *sorted(alike, key=len), "slug", "name", "login", "id"]
    return next((by_plain[name] for name in order if name in by_plain), "id")


def without_suffix(path: str) -> str:
    """Returns a path without a format's suffix or a closing slash."""
    return path.removesuffix(".json").removesuffix("/")
