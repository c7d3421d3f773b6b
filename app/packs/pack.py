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
from .openapi.shapes import list_in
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
    def setup(self) -> list[str]:
        """The resources that make up a channel's set-up: all but its conversations."""
        conversations = self.config.conversations
        return [
            name for name in self.config.resources if not (conversations and name == conversations.resource)
        ]

    @cached_property
    def allowed(self) -> list[Allowed]:
        allow = self.config.allow
        return [Allowed(self.route(text), kind) for kind in KINDS for text in getattr(allow, kind)]

    @property
    def channel_parameters(self) -> tuple[str, ...]:
        """Empty for an API whose credentials reach one workspace: every route is then in that channel."""
        return self._channel.parameters

    @cached_property
    def carried_parameters(self) -> frozenset[str]:
        """The channel's parameters that a header, the query, the host or the credential carries."""
        config = self.config

        def of_environment(name: str, url: str) -> set[str]:
            listed = config.auth.of(name).channels.values()
            apart = listed and all(each.has_credentials or each.url for each in listed)
            return set(self.channel_parameters if apart else Template(url).parameters)

        texts = (*config.channel.headers.values(), *config.channel.query.values())
        everywhere = set.intersection(*(of_environment(*each) for each in config.environments.items()))
        return frozenset(everywhere.union(*(Template(text).parameters for text in texts)))

    def channel_values(self, channel_id: str) -> dict[str, str]:
        values = self._channel.match(channel_id)
        if values is None or not NOT_VALUES.isdisjoint(values.values()):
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

    def resource_of(self, route: Route) -> Resource | None:
        """The resource that a route belongs to, if any."""
        return self._resources_by_route.get(route.shape())

    def route(self, text: str) -> Route:
        """One of the routes in `config`, parsed once."""
        if text not in self._routes:
            self._routes[text] = Route.parse(text)
        return self._routes[text]

    def path_for(
        self,
        route_text: str,
        channel: str,
        record_id: object = None,
        parents: Mapping[str, str] | None = None,
    ) -> tuple[str, str]:
        """The method and concrete path of a resource's route. `parents` are the IDs that it lies under."""
        route = self.route(route_text)
        values = dict.fromkeys(route.parameters, "" if record_id is None else str(record_id))
        return route.method, route.fill({**values, **(parents or {}), **self.channel_values(channel)})

    def parents(self, resource_name: str) -> list[str]:
        """The `ref` fields that fill the path of a resource under other records, outermost first."""
        resource = self.resource(resource_name)
        free = (name for name in self.route(resource.list).parameters if name not in self.channel_parameters)
        return [name for name in free if name in resource.fields and resource.fields[name].ref]

    def fields(self, resource_name: str, action: Literal["create", "update"] = "create") -> dict[str, Schema]:
        """Each writable field's schema, under the name that it is read by. It is empty without a spec."""
        resource = self.resource(resource_name)
        described = self._properties(resource, action)
        found = {name: schema for name, schema in described.items() if not schema.get("readOnly")}
        elsewhere = {*described, *self._properties(resource, "create" if action == "update" else "update")}
        named = [*resource.fields] if found else [*resource.key, *resource.columns, *resource.fields]
        for name in named:
            root = name if name in elsewhere else name.partition(".")[0]
            if root not in (elsewhere if found else described):
                found[root] = {}
        return {name: schema for name, schema in found.items() if name not in resource.read_only}

    def listed_fields(self, resource_name: str) -> list[str]:
        """The fields that the spec gives the records of a resource's list."""
        operation = self.spec.operation(self.route(self.resource(resource_name).list)) if self.spec else None
        if not (self.spec and operation and operation.reply_schema):
            return []
        _, record = list_in(self.spec.schemas, operation.reply_schema) or (None, {})
        return list(self.spec.schemas.properties(record))

    def required(self, resource_name: str, action: Literal["create", "update"] = "create") -> list[str]:
        """The fields that the spec demands of a new record or, for `update`, of every change to one."""
        resource = self.resource(resource_name)
        if not self.spec:
            return []
        read_as = {rule.write_as.partition(".")[0]: n for n, rule in resource.fields.items() if rule.write_as}
        names = self.spec.schemas.required(self._inside(self._body(resource, action), resource.wrap))
        return [
            read_as.get(name, name) for name in names if read_as.get(name, name) not in resource.read_only
        ]

    def _properties(self, resource: Resource, action: str) -> dict[str, Schema]:
        if not self.spec:
            return {}
        schemas, record = self.spec.schemas, self._inside(self._body(resource, action), resource.wrap)
        found = {name: schemas.expand(schema) for name, schema in schemas.properties(record).items()}
        for name, rule in resource.fields.items():
            if rule.write_as and rule.write_as.partition(".")[0] in found:
                del found[rule.write_as.partition(".")[0]]
                written = schemas.expand(self._inside(record, rule.write_as))
                found[name] = {word: value for word, value in written.items() if word != "writeOnly"}
        return found

    def _inside(self, schema: Schema | None, path: str | None) -> Schema | None:
        for step in path.split(".") if path else ():
            schema = self.spec.schemas.properties(schema).get(step) if self.spec else None
        return schema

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
    def _resources_by_route(self) -> dict[str, Resource]:
        return {
            self.route(text).shape(): each
            for each in reversed(self.config.resources.values())
            for text in (
                each.list,
                each.get,
                each.create,
                each.update,
                each.delete,
                each.bulk and each.bulk.create,
            )
            if text
        }

    @cached_property
    def _routes(self) -> dict[str, Route]:
        return {}
