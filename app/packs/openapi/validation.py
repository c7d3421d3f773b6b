"""Validates values against a spec's schemas.

This module walks objects, lists and alternatives, and `jsonschema` judges each value on the way. Its own
walk builds a validator for every field of every row, knows nothing of unknown or `readOnly` fields, and
reports a failed alternative without naming the field at fault.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import regex
from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from ...core.phrases import Phrase, joined, localize
from ..loading.faults import did_you_mean
from .schemas import Schema, Schemas, types_of

MAX_DEPTH = 50
_PATTERN_SECONDS = 0.25
_MAX_HINTS = 20
_LIMITS = {
    "minimum": Phrase("must be at least {0}", "값은 {0} 이상이어야 합니다"),
    "maximum": Phrase("must be at most {0}", "값은 {0} 이하여야 합니다"),
    "exclusiveMinimum": Phrase("must be more than {0}", "값은 {0}보다 커야 합니다"),
    "exclusiveMaximum": Phrase("must be less than {0}", "값은 {0}보다 작아야 합니다"),
    "multipleOf": Phrase("must be a multiple of {0}", "값은 {0}의 배수여야 합니다"),
    "minLength": Phrase(
        "must have at least {0} characters, not {1}", "값은 {0}자 이상이어야 합니다(현재 {1}자)"
    ),
    "maxLength": Phrase(
        "must have at most {0} characters, not {1}", "값은 {0}자 이하여야 합니다(현재 {1}자)"
    ),
    "minItems": Phrase("must have at least {0} items, not {1}", "항목은 {0}개 이상이어야 합니다(현재 {1}개)"),
    "maxItems": Phrase("must have at most {0} items, not {1}", "항목은 {0}개 이하여야 합니다(현재 {1}개)"),
    "minProperties": Phrase(
        "must have at least {0} fields, not {1}", "필드는 {0}개 이상이어야 합니다(현재 {1}개)"
    ),
    "maxProperties": Phrase(
        "must have at most {0} fields, not {1}", "필드는 {0}개 이하여야 합니다(현재 {1}개)"
    ),
    "pattern": Phrase("must match the pattern {0}", "값은 {0} 형식에 맞아야 합니다"),
    "uniqueItems": Phrase("must not repeat an item", "항목은 중복될 수 없습니다"),
    "not": Phrase("is not allowed here", "값은 여기에 쓸 수 없습니다"),
}
_TYPES = {
    "string": Phrase("a string", "문자열"),
    "number": Phrase("a number", "숫자"),
    "integer": Phrase("an integer", "정수"),
    "boolean": Phrase("a boolean", "참/거짓"),
    "object": Phrase("an object", "객체"),
    "array": Phrase("an array", "배열"),
}
REQUIRED = Phrase("is required", "값은 필수입니다")
_OF_VALUE = frozenset({*_LIMITS, "type", "enum", "const", "dependentRequired"})
_CLASSES = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict, "array": list}
_WITH_SUBSCHEMAS = ("not", "if", "then", "else", "contains", "prefixItems")


@dataclass(frozen=True, slots=True)
class Complaint:
    """What is wrong with one field. `str(complaint)` is the whole sentence, as a `Phrase`."""

    field: str
    message: str

    def __str__(self) -> Phrase:
        return joined([self.field, self.message])


@dataclass(slots=True)
class Validation:
    errors: list[Complaint] = field(default_factory=list)
    warnings: list[Complaint] = field(default_factory=list)

    def extend(self, other: "Validation") -> None:
        self.errors += other.errors
        self.warnings += other.warnings


def _matches(pattern: str, text: str) -> bool:
    """Matches with `regex`, since `re` knows no `\\p{L}`. A pattern that cannot be read forbids nothing."""
    try:
        return bool(regex.search(pattern, text, timeout=_PATTERN_SECONDS))
    except regex.error:
        return True
    except TimeoutError:
        return False


def _pattern(validator: Any, pattern: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _matches(pattern, value):
        yield ValidationError("")


def _multiple_of(validator: Any, step: float, value: Any, schema: Schema) -> Iterator[ValidationError]:
    """Checks `multipleOf` in decimal, where 19.99 is a multiple of 0.01."""
    if validator.is_type(value, "number"):
        times = Decimal(str(value)) / Decimal(str(step))
        if times != times.to_integral_value():
            yield ValidationError("")


_Validator = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator, {"pattern": _pattern, "multipleOf": _multiple_of}
)


@dataclass(frozen=True, slots=True)
class _Rules:
    source: Any
    schema: Schema
    types: list[str]
    required: list[str]
    validator: Any
    sure: frozenset[type]
    """The Python types that pass whatever their value, since the schema asks only for a type."""


@dataclass(slots=True)
class _Walk:
    as_text: bool
    # Alternatives that share a recursive field would each check it again, at every level.
    chosen: dict[tuple[int, str], Validation] = field(default_factory=dict)


class Validators:
    """Prepares each schema when a value first reaches it, and keeps it."""

    def __init__(self, schemas: Schemas) -> None:
        self.schemas = schemas
        self._rules: dict[int, _Rules] = {}

    def check(self, schema: Schema, value: Any, *, as_text: bool = False) -> Validation:
        """Validates a value. `as_text` is for a query or a form, where 5 and "5" are sent alike."""
        found = Validation()
        self._check(schema, value, "", 0, _Walk(as_text), found)
        return found

    def _rules_of(self, source: Any) -> _Rules:
        if (rules := self._rules.get(id(source))) is None:
            schema = self.schemas.flatten(source)
            own = {key: value for key, value in schema.items() if key in _OF_VALUE}
            own |= self.schemas.expand({key: schema[key] for key in _WITH_SUBSCHEMAS if key in schema})
            # Without a registry of its own, jsonschema would fetch any remote reference that it met.
            validator = _Validator(own, registry=Registry())
            types = types_of(schema)
            sure = frozenset(_CLASSES[name] for name in types if name in _CLASSES and own.keys() == {"type"})
            rules = _Rules(source, schema, types, self.schemas.required(source), validator, sure)
            self._rules[id(source)] = rules
        return rules

    def _check(self, source: Any, value: Any, at: str, depth: int, walk: _Walk, found: Validation) -> None:
        rules = self._rules_of(source)
        if depth > MAX_DEPTH:
            found.errors.append(
                Complaint(
                    at,
                    Phrase(
                        f"is nested more than {MAX_DEPTH} levels deep",
                        f"값이 {MAX_DEPTH}단계보다 깊게 중첩되어 있습니다",
                    ),
                )
            )
            return
        if options := rules.schema.get("anyOf"):
            if (key := (id(source), at)) not in walk.chosen:
                walk.chosen[key] = self._nearest(options, value, at, depth, walk)
            found.extend(walk.chosen[key])
            return
        if walk.as_text:
            value = _as_sent(value, rules.types)
        for error in () if type(value) in rules.sure else rules.validator.iter_errors(value):
            found.errors.append(Complaint(at or "body", _message(error)))
            if error.validator == "type":
                return
        if isinstance(value, dict):
            self._check_fields(rules, value, at, depth + 1, walk, found)
        elif isinstance(value, list) and (items := rules.schema.get("items")):
            for index in range(len(rules.schema.get("prefixItems", ())), len(value)):
                self._check(items, value[index], f"{at}[{index}]", depth + 1, walk, found)

    def _check_fields(
        self, rules: _Rules, record: dict[str, Any], at: str, depth: int, walk: _Walk, found: Validation
    ) -> None:
        prefix, schema = f"{at}." if at else "", rules.schema
        properties, others = schema.get("properties", {}), schema.get("additionalProperties")
        found.errors += [Complaint(prefix + n, REQUIRED) for n in rules.required if n not in record]
        for name, value in record.items():
            if (child := properties.get(name)) is None:
                patterns = schema.get("patternProperties", {}).items()
                child = next((each for pattern, each in patterns if _matches(pattern, name)), None)
            if child is None and isinstance(others, dict):
                child = others
            if child is None:
                if others is False or ("properties" in schema and others is None and (properties or not at)):
                    hinted = len(found.errors) + len(found.warnings) < _MAX_HINTS
                    hint = did_you_mean(name, properties) if hinted else ""
                    unknown = Phrase("is not in the spec", "필드는 API 명세에 없습니다")
                    complaint = Complaint(prefix + name[:80], joined([unknown, hint], "."))
                    (found.errors if others is False else found.warnings).append(complaint)
            elif self._rules_of(child).schema.get("readOnly"):
                found.warnings.append(
                    Complaint(prefix + name, Phrase("is read-only", "필드는 읽기 전용입니다"))
                )
            else:
                self._check(child, value, prefix + name, depth, walk, found)

    def _nearest(self, options: list[Schema], value: Any, at: str, depth: int, walk: _Walk) -> Validation:
        """Returns the complaints of the alternative that the value comes closest to."""
        tried: list[Validation] = []
        for option in options:
            rules = self._rules_of(option)
            sent = _as_sent(value, rules.types) if walk.as_text else value
            if rules.types and not any(rules.validator.is_type(sent, name) for name in rules.types):
                continue
            tried.append(found := Validation())
            self._check(option, value, at, depth, walk, found)
            if not found.errors and not found.warnings:
                break
        if not tried:
            names = [name for option in options for name in types_of(option)]
            return Validation([Complaint(at or "body", _wrong_type(names, value))])

        def distance(found: Validation) -> tuple[int, ...]:
            # A field with one permitted value tells the alternatives apart, so missing it counts most.
            tags = sum(error.message.startswith("must be exactly") for error in found.errors)
            return bool(found.errors), tags, len(found.errors) + len(found.warnings)

        return min(tried, key=distance)


def _as_sent(value: Any, types: list[str]) -> Any:
    if not types or value is None or isinstance(value, dict | list):
        return value
    if types[0] == "array":
        return [value]
    if "string" in types:
        return value if isinstance(value, str) else json.dumps(value)
    try:
        return json.loads(value) if isinstance(value, str) and len(value) < 100 else value
    except ValueError:
        return value


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return _TYPES["object" if isinstance(value, dict) else "array"]
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 40 else f"{text[:39]}…"


def _must_be(expected: Phrase, value: Any) -> Phrase:
    given = _shown(value)
    return Phrase(
        f"must be {expected}, not {given}",
        f"값이 맞지 않습니다(허용: {expected.ko}, 입력: {localize(given, 'ko')})",
    )


def _wrong_type(names: list[str], value: Any) -> Phrase:
    kinds = dict.fromkeys(_TYPES.get(name, name) for name in names)
    return _must_be(Phrase(" or ".join(kinds), joined(kinds, " 또는 ").ko), value)


def _message(error: Any) -> Phrase:
    keyword, limit, value = error.validator, error.validator_value, error.instance
    if keyword == "type":
        return _wrong_type(types_of(error.schema), value)
    if keyword in ("enum", "const"):
        choices = limit if keyword == "enum" else [limit]
        listed = joined([*map(_shown, choices[:12]), "…" if choices[12:] else ""], ", ")
        if len(choices) == 1:
            return _must_be(Phrase(f"exactly {listed}", f"{listed.ko}만"), value)
        return _must_be(Phrase(f"one of {listed}", f"{listed.ko} 중 하나"), value)
    if template := _LIMITS.get(keyword):
        size = len(value) if isinstance(value, str | list | dict) else ""
        return Phrase(template.format(limit, size), template.ko.format(limit, size))
    cause = error.message[-160:]
    return Phrase(f"does not fit the spec: {cause}", f"값이 API 명세에 맞지 않습니다: {cause}")
