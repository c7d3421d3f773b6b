"""An entry of `checks.yaml`, and the findings that it and the checks in `pack.py` give."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal, Self

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import Field, field_validator, model_validator

from ..core.calls import Record
from ..core.phrases import Language as Language
from ..core.phrases import Phrase as Phrase
from ..core.phrases import joined as joined
from ..core.phrases import localize
from .section import Section

Severity = Literal["critical", "warning", "info"]
Text = str | dict[Language, str]
# By name: a list of records, or the one record of a `single` resource.
Resources = Mapping[str, Any]

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def as_phrase(text: Text) -> Phrase:
    """Converts a pack's text. Where it lacks a language, the one that the pack gave stands in."""
    if isinstance(text, str):
        return Phrase(text, localize(text, "ko"))
    given = next(iter(text.values()), "")
    return Phrase(text.get("en") or given, text.get("ko") or given)


def say(text: Text, language: Language) -> str:
    """Returns a pack's text in that language."""
    return localize(as_phrase(text), language)


class Fix(Section):
    """One write that clears a finding. An update or a delete applies to the finding's record."""

    action: Literal["create", "update", "delete"]
    resource: str | None = None
    values: dict[str, Any] = Field(default={})
    label: Text = ""

    @model_validator(mode="after")
    def _values_suit_the_action(self) -> Self:
        if (self.action == "delete") == bool(self.values):
            raise ValueError("a fix that creates or updates needs `values`; one that deletes takes none")
        return self


class Finding(Section):
    """Something that is wrong. `record` belongs to `resource`, by default the first that the check needs.

    With `inactive`, the record is left out of its resource's active count.
    """

    severity: Severity
    message: Text
    advice: Text = ""
    evidence: Text = ""
    resource: str | None = None
    record: Record | None = None
    inactive: bool = False
    fix: Fix | None = None


class Check(Section):
    """Each item that `find` returns is a finding; so is `true`, or a lone object."""

    id: str = ""
    needs: list[str] = Field(default=[])
    find: str
    severity: Severity
    message: Text
    advice: Text = ""
    evidence: Text = ""
    inactive: bool = False
    fix: Fix | None = None

    @model_validator(mode="before")
    @classmethod
    def _named_by_its_expression(cls, data: Any) -> Any:
        if isinstance(data, dict) and not data.get("id"):
            digest = hashlib.sha256(ascii((data.get("find"), data.get("message"))).encode()).hexdigest()
            return {**data, "id": f"check-{digest[:8]}"}
        return data

    @field_validator("find")
    @classmethod
    def _parses(cls, find: str) -> str:
        try:
            jmespath.compile(find)
        except JMESPathError as error:
            raise ValueError(f"not a JMESPath expression: {' '.join(str(error).split())}") from error
        return find

    def needed(self, known: Collection[str]) -> list[str]:
        """`needs`, then any other of the `known` resources that the expression reads, in its order."""
        named = [name for name in _root_fields(jmespath.compile(self.find).parsed) if name in known]
        return list(dict.fromkeys([*self.needs, *named]))

    def run(self, resources: Resources) -> Iterator[Finding]:
        result = jmespath.search(self.find, resources)
        for match in result if isinstance(result, list) else [result] if result else []:
            record = match if isinstance(match, dict) else None
            fields = {"value": match} if record is None else record
            fix = self.fix and self.fix.model_copy(
                update={"values": _fill(self.fix.values, fields), "label": _fill(self.fix.label, fields)}
            )
            yield Finding(
                severity=self.severity,
                message=_fill(self.message, fields),
                advice=_fill(self.advice, fields),
                evidence=_fill(self.evidence, fields),
                record=record,
                inactive=self.inactive,
                fix=fix,
            )


def _root_fields(node: Any) -> Iterator[str]:
    """The names that an expression looks up in its input, as against the fields of a record."""
    if not isinstance(node, dict):
        return
    if node["type"] == "field":
        yield node["value"]
    elif node["type"] != "expref":
        chained = node["type"].endswith(("projection", "subexpression", "index_expression", "pipe"))
        children = node["children"]
        if chained and children[0]["type"] in ("current", "identity"):
            chained = False
        for child in children[:1] if chained else children:
            yield from _root_fields(child)


def _fill(template: Any, fields: Record) -> Any:
    """Replaces `{field}` in one pass, so braces in a record's text are never read as placeholders."""

    def shown(match: re.Match[str]) -> str:
        value = fields.get(match[1])
        if value is None:
            return ""
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    if isinstance(template, str):
        return _PLACEHOLDER.sub(shown, template)
    if isinstance(template, dict):
        return {key: _fill(value, fields) for key, value in template.items()}
    if isinstance(template, list):
        return [_fill(value, fields) for value in template]
    return template
