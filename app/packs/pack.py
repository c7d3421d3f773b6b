"""A loaded pack, and the questions that the engine asks of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from ..core.errors import BadInput
from ..core.phrases import Phrase
from .checks import Check
from .config import PackConfig, Resource
from .hooks import Hooks
from .openapi.schemas import Schema
from .openapi.spec import ApiSpec
from .routes import NOT_VALUES, Route, Template
from .scenes import Playbook, Scene

Kind = Literal["shared", "read", "write"]
KINDS: tuple[Kind, ...] = ("shared", "read", "write")


@dataclass(frozen=True, slots=True)
class Allowed:
    route: Route
    kind: Kind


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    description: str
    text: str


@dataclass(frozen=True, eq=False, repr=False)
class Pack:
    """It has no `repr`, since `config` holds credentials."""

    folder: Path
    config: PackConfig
    spec: ApiSpec | None
    skills: dict[str, Skill]
    checks: list[Check]
    hooks: Hooks
    scenes: dict[str, Scene] = field(default_factory=dict)
    playbooks: dict[str, Playbook] = field(default_factory=dict)

    @property
    def default_environment(self) -> str:
        return next(iter(self.config.environments))

    @cached_property
    def allowed(self) -> list[Allowed]:
        allow = self.config.allow
        return [Allowed(self.route(text), kind) for kind in KINDS for text in getattr(allow, kind)]

    @property
    def channel_parameters(self) -> tuple[str, ...]:
        """Empty for an API whose credentials reach one workspace: every route is then in that channel."""
        return self._channel.parameters

    def channel_values(self, channel_id: str) -> dict[str, str]:
        values = self._channel.match(channel_id)
        if values is None or any(value in NOT_VALUES for value in values.values()):
            form = Phrase("looks like", "형식") if self.channel_parameters else Phrase("is always", "고정값")
            detail = Phrase(
                f"{channel_id[:80]!r} is not a channel ID. Here an ID {form} {self._channel.text}.",
                f"{channel_id[:80]!r}은(는) 채널 ID가 아닙니다. 채널 ID {form.ko}: {self._channel.text}",
            )
            raise BadInput("bad_channel", detail)
        return values

    def channel_of(self, path_values: Mapping[str, str]) -> str | None:
        """The channel that a matched path is in, or None when it names no whole channel."""
        own = {name: path_values.get(name, "") for name in self.channel_parameters}
        channel = self._channel.fill(own)
        # Under `{org}-{team}`, the path /a-b/c must not pass for the channel that means /a/b-c.
        return channel if self._channel.match(channel) == own else None

    def channels_named_by(self, path: str) -> set[str]:
        """By how the path begins, so also where the whole of it is no allowed route."""
        segments, found = ["", *path.lstrip("/").split("/")], set()
        for head in self._channel_heads:
            values = head.match("/".join(segments[: head.text.count("/") + 1]))
            if values and (channel := self.channel_of(values)):
                found.add(channel)
        return found

    def resource(self, name: str) -> Resource:
        if name not in self.config.resources:
            known = ", ".join(self.config.resources)
            hint = (
                Phrase(f"The resources are: {known}.", f"사용할 수 있는 대상: {known}.")
                if known
                else Phrase("This pack declares none.", "이 팩에는 선언된 대상이 없습니다.")
            )
            raise BadInput(
                "unknown_resource",
                Phrase(
                    f"There is no resource {name[:80]!r}. {hint}", f"{name[:80]!r} 대상은 없습니다. {hint.ko}"
                ),
            )
        return self.config.resources[name]

    def route(self, text: str) -> Route:
        """One of the routes in `config`, parsed once."""
        if text not in self._routes:
            self._routes[text] = Route.parse(text)
        return self._routes[text]

    def path_for(self, route_text: str, channel: str, record_id: object = None) -> tuple[str, str]:
        """The method and concrete path of a resource's route."""
        route = self.route(route_text)
        values = dict.fromkeys(route.parameters, "" if record_id is None else str(record_id))
        return route.method, route.fill(values | self.channel_values(channel))

    def fields(self, resource_name: str, action: Literal["create", "update"] = "create") -> dict[str, Schema]:
        """Each writable field's schema. A field that only the pack names has an empty one."""
        resource = self.resource(resource_name)
        found: dict[str, Schema] = {}
        refused = set(resource.read_only)
        if self.spec:
            for name, schema in self.spec.schemas.properties(self._body(resource, action)).items():
                if schema.get("readOnly"):
                    refused.add(name)
                else:
                    found[name] = self.spec.schemas.expand(schema)
        found = found or {name: {} for name in (*resource.key, *resource.columns)}
        return {name: schema for name, schema in found.items() if name not in refused}

    def required(self, resource_name: str) -> list[str]:
        """The fields that the spec demands of a new record."""
        resource = self.resource(resource_name)
        names = self.spec.schemas.required(self._body(resource, "create")) if self.spec else []
        return [name for name in names if name not in resource.read_only]

    def _body(self, resource: Resource, action: str) -> Schema | None:
        text = (
            (resource.create or resource.update)
            if action == "create"
            else (resource.update or resource.create)
        )
        operation = self.spec.operation(self.route(text)) if self.spec and text else None
        return operation.body_schema if operation else None

    @cached_property
    def _channel(self) -> Template:
        return Template(self.config.channel.id)

    @cached_property
    def _channel_heads(self) -> set[Template]:
        """The allowed routes' paths, each up to the segment that completes its channel."""
        heads = set()
        for path in {entry.route.template for entry in self.allowed}:
            places = [path.find(f"{{{name}}}") for name in self.channel_parameters]
            if places and min(places) >= 0:
                heads.add(Template(path[: f"{path}/".index("/", max(places))]))
        return heads

    @cached_property
    def _routes(self) -> dict[str, Route]:
        return {}
