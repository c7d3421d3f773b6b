"""A scene: a procedure, its tools, what it reads and writes, what runs before it and what checks it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import re2
from jsonschema import Draft202012Validator, SchemaError
from pydantic import Field, StringConstraints, field_validator
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012, SchemaResource

from .section import Section

Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]
ResultType = Literal["text", "list"] | dict[str, Any]

BUILTIN_READS = ("message", "thread", "channel", "channels", "files", "sheet", "claims")
BUILTIN_CHECKS = ("cited", "grounded", "every-part")
MAX_PARTS = 100

_KEPT_COMMANDS = ("resume", "workspace", "continue", "help")

_SCHEMAS: dict[str, dict[str, Any]] = {
    "text": {"type": "string", "minLength": 1},
    "list": {"type": "array", "items": {"type": "string", "minLength": 1, "maxLength": 200}},
}


class Before(Section):
    tool: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class SceneFront(Section):
    """The keys of a scene's front matter."""

    name: Name
    description: str = ""
    listed: bool = True
    command: Name | None = None
    pattern: str | None = None
    model: bool = True
    tools: list[str] = Field(default_factory=list)
    turns: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=0.1, ge=0, le=0.1)
    before: list[Before] = Field(default_factory=list)
    needs: list[Name] = Field(default_factory=list)
    sees: list[Name] = Field(default_factory=list)
    writes: dict[Name, ResultType] = Field(default_factory=dict)
    requires: list[str] = Field(default_factory=list)
    checks: list[str] = Field(default_factory=list)
    claims: bool = False
    says: Name | None = None
    concludes: bool = False
    sends_back: Name | None = None

    @field_validator("command")
    @classmethod
    def _can_be_typed(cls, command: str | None) -> str | None:
        if command and not command.replace("-", "").isalpha():
            raise ValueError("it may have only letters and hyphens")
        if command in _KEPT_COMMANDS:
            raise ValueError(f"/{command} is built in, and a scene cannot replace it")
        return command

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            _compile(pattern or "")
        except re2.error:
            raise ValueError("it is not a valid RE2 expression") from None
        return pattern

    @field_validator("writes")
    @classmethod
    def _are_types(cls, writes: dict[str, ResultType]) -> dict[str, ResultType]:
        for name, kind in writes.items():
            if name in BUILTIN_READS:
                raise ValueError(f"{name} is built in, and cannot be written")
            try:
                Draft202012Validator.check_schema(schema_of(kind))
            except SchemaError as error:
                raise ValueError(f"{name} is not text, list or a JSON schema: {error.message}") from None
            for reference in _dangling(DRAFT202012.create_resource(schema_of(kind))):
                raise ValueError(f"{name} refers to {reference}, which is not within its schema")
        return writes


class Scene(SceneFront):
    instructions: str
    output: dict[str, Any] | None = None
    """The JSON schema of the answer. Without one, the answer is text."""
    path: Path | None = None

    @property
    def reads(self) -> list[str]:
        return [*self.needs, *self.sees]

    def matches(self, text: str) -> bool:
        return bool(self.pattern and _compile(self.pattern).search(text))

    def summary(self) -> str:
        """All that a planner is told of it."""
        flow = (f"{key} {', '.join(names)}" for key in ("needs", "writes") if (names := getattr(self, key)))
        facts = "; ".join(flow)
        return f"{self.name}: {' '.join(self.description.split())}" + (f" ({facts})" if facts else "")


@dataclass(frozen=True, slots=True)
class Playbook:
    name: str
    description: str
    text: str
    scenes: tuple[str, ...]


def schema_of(kind: ResultType) -> dict[str, Any]:
    return _SCHEMAS[kind] if isinstance(kind, str) else kind


def _dangling(schema: SchemaResource) -> Iterator[str]:
    pending = [(schema, Registry[Any]().resolver_with_root(schema))]
    while pending:
        part, resolver = pending.pop()
        pending += [(each, resolver.in_subresource(each)) for each in part.subresources()]
        if isinstance(part.contents, dict) and "$ref" in part.contents:
            try:
                resolver.lookup(part.contents["$ref"])
            except Unresolvable:
                yield part.contents["$ref"]


def _compile(pattern: str) -> Any:
    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    return re2.compile(pattern, options)
