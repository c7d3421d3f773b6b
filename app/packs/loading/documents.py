"""Reads a pack's YAML and Markdown files, and checks them against models so that each fault has its line."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Self, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from .faults import Fault, Severity, Unreadable, did_you_mean
from .yaml_reader import Place, parse_yaml, read_text

Model = TypeVar("Model", bound=BaseModel)

_VARIABLE = re.compile(r"\$(\$?)\{([^{}]*)\}")
_FRONT_MATTER = re.compile(r"(---[ \t]*\n.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_SHORTEST_SECRET = 4
_EXPECTED = {
    "string_type": "must be text",
    "list_type": "must be a list, like [a, b]",
    "dict_type": "must be a mapping of keys to values",
    "model_type": "must be a mapping of keys to values",
}


class Document:
    """One parsed file. Its faults are added to the list that it is given."""

    def __init__(self, path: Path, text: str, faults: list[Fault]) -> None:
        self.path = path
        self.lines: dict[Place, int] = {}
        self.data: Any = parse_yaml(text, path, self.lines)
        self.faults = faults
        self.unset: set[Place] = set()
        self.faulty: set[Place] = set()
        self._secrets: dict[str, str] = {}

    @classmethod
    def read(cls, path: Path, faults: list[Fault]) -> Self:
        return cls(path, read_text(path), faults)

    def report(self, place: Place, message: str, severity: Severity = "error") -> None:
        while place and place not in self.lines:
            place = place[:-1]
        self.faults.append(Fault(self.path, self.lines.get(place, 1), message, severity))

    def substitute(self, env: Mapping[str, str], *, required: bool) -> None:
        """Replaces each `${NAME}`. That happens after parsing, so a value can never change the structure."""
        reported: set[str] = set()

        def visit(node: Any, place: Place) -> Any:
            if isinstance(node, dict):
                return {key: visit(value, (*place, key)) for key, value in node.items()}
            if isinstance(node, list):
                return [visit(value, (*place, index)) for index, value in enumerate(node)]
            return _VARIABLE.sub(lambda found: look_up(found, place), node) if isinstance(node, str) else node

        def look_up(found: re.Match[str], place: Place) -> str:
            escaped, name = found.groups()
            if escaped:
                return found[0][1:]
            if value := env.get(name, "").strip():
                if len(value) >= _SHORTEST_SECRET:
                    self._secrets[value] = found[0]
                return value
            self.unset.add(place)
            if not name.isidentifier():
                self.report(
                    place, "A variable is written ${NAME}, with no default. Write $${ for a plain ${."
                )
            elif name not in reported:
                reported.add(name)
                self.report(place, f"The variable {name} is not set.", "error" if required else "note")
            # A stand-in that passes both as a URL and as a secret.
            return "https://unset.invalid" if found.start() == 0 else "unset"

        self.data = visit(self.data, ())

    def validate(self, model: type[Model], at: Place = (), spare: Mapping[str, Any] = {}) -> Model | None:
        """Reports every fault, then leaves the faulty parts out, so that the rest can be checked further.

        `spare` has stand-ins for required keys. None means that too little was left to make a model.
        """
        data = deepcopy(_value_at(self.data, at))
        _drop_empty_sections(data, model)
        first = True
        while True:
            try:
                return model.model_validate(data if first else {**spare, **data})
            except ValidationError as invalid:
                errors: dict[Place, ErrorDetails] = {}
                for error in invalid.errors():
                    errors.setdefault(_place_of(data, error), error)
            # Each member of a union has its say, and the one that got furthest is the one that was meant.
            above = {place[:length] for place in errors for length in range(1, len(place))}
            errors = {place: error for place, error in errors.items() if place not in above}
            # A misspelt key also shows as a missing one, and the misspelling is the more useful to hear of.
            for place, error in sorted(errors.items(), key=lambda e: e[1]["type"] == "missing"):
                if first and (*at, *place) not in self.unset:
                    self.faulty.add((*at, *place))
                    self.report((*at, *place), self._sentence(model, place, error))
            if not isinstance(data, dict):
                return None
            # A key that is absent takes its section with it. Later list items go first, to keep the indexes.
            to_remove = {
                place[:-1] if error["type"] == "missing" else place for place, error in errors.items()
            }
            if to_remove == {()} and not first:
                return None
            for place in sorted(to_remove - {()}, reverse=True):
                del _value_at(data, place[:-1])[place[-1]]
            first = False

    def _sentence(self, model: type[BaseModel], place: Place, error: ErrorDetails) -> str:
        name = ".".join(step for step in place if isinstance(step, str))
        if error["type"] == "extra_forbidden":
            known = _keys_at(model, place[:-1])
            hint = did_you_mean(str(place[-1]), known) or f" The keys here are {', '.join(known)}."
            return f"Unknown key {name}.{hint}"
        if error["type"] == "missing":
            return f"The key {name} is missing."
        if expected := _EXPECTED.get(error["type"]):
            braces = error["type"] == "string_type" and isinstance(error["input"], dict)
            hint = " Quote a text that starts with a brace or holds a colon." if braces else ""
            return f"{name or 'This'} {expected}.{hint}"
        message = error["msg"].removeprefix("Value error, ").rstrip(".")
        for secret in sorted(self._secrets, key=len, reverse=True):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", self._secrets[secret], message)
        return f"{name}: {message}." if name else f"{message[:1].upper()}{message[1:]}."


def read_markdown(path: Path, model: type[Model], faults: list[Fault]) -> tuple[Model, str] | None:
    """Returns a Markdown file's front matter and text, or None when a fault leaves no front matter."""
    try:
        parts = _FRONT_MATTER.match(read_text(path))
        if not parts:
            keys = " and ".join(name for name, field in model.model_fields.items() if field.is_required())
            raise Unreadable(path, 1, f"The file must start with {keys} between two lines of ---.")
        front = Document(path, parts[1], faults).validate(model)
    except Unreadable as error:
        faults.append(error.fault)
        return None
    return None if front is None else (front, parts[2].strip())


def _value_at(data: Any, place: Place) -> Any:
    for step in place:
        data = data[step]
    return data


def _place_of(data: Any, error: ErrorDetails) -> Place:
    """Returns an error's location, without the names that pydantic adds for the members of a union."""
    place: list[str | int] = []
    for step in error["loc"]:
        if step in (data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()):
            place.append(step)
            data = data[step]
    return (*place, error["loc"][-1]) if error["type"] == "missing" else tuple(place)


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    models = [model]
    for step in place:
        fields = [each.model_fields[str(step)] for each in models if step in each.model_fields]
        models = [inner for field in fields for inner in _models(field.annotation)] or models
    return list({field.alias or name: 0 for each in models for name, field in each.model_fields.items()})


def _drop_empty_sections(data: Any, model: type[BaseModel]) -> None:
    """Removes null sections, such as a `write:` whose entries are all commented out."""
    if not isinstance(data, dict):
        return
    for name, field in model.model_fields.items():
        if data.get(name) is None and field.default is not None:
            data.pop(name, None)
        elif isinstance(field.default, BaseModel):
            _drop_empty_sections(data[name], type(field.default))
