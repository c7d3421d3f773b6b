"""A method and a path template, such as `GET /channels/{channel_id}/rules`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, unquote

from ..core.errors import Blocked
from ..core.phrases import Phrase

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
NOT_VALUES = frozenset(("", ".", ".."))
_PARAMETER = re.compile(r"\{([^{}/\s]+)\}")


@dataclass(frozen=True, slots=True)
class Template:
    """Text with `{parameters}` in it. It is matched by scanning, so no input makes it backtrack."""

    text: str
    parameters: tuple[str, ...] = field(init=False, compare=False)
    _segments: tuple[tuple[str, ...], ...] = field(init=False, compare=False, repr=False)
    _parts: tuple[str, ...] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        # Each segment alternates literal, name, literal, and so begins and ends with a literal.
        segments = tuple(tuple(_PARAMETER.split(segment)) for segment in self.text.split("/"))
        names = tuple(name for parts in segments for name in parts[1::2])
        if any("{" in literal or "}" in literal for parts in segments for literal in parts[::2]):
            raise ValueError("a parameter is written {name}, with both braces")
        if any("" in parts[2:-1:2] for parts in segments):
            raise ValueError("two parameters need some text between them")
        if len(set(names)) < len(names):
            raise ValueError("each parameter needs a name of its own")
        object.__setattr__(self, "parameters", names)
        object.__setattr__(self, "_segments", segments)
        object.__setattr__(self, "_parts", tuple(_PARAMETER.split(self.text)))

    def match(self, text: str) -> dict[str, str] | None:
        pieces = text.split("/", len(self._segments))
        if len(pieces) != len(self._segments):
            return None
        values: dict[str, str] = {}
        for parts, piece in zip(self._segments, pieces, strict=True):
            if len(parts) == 1:
                if piece != parts[0]:
                    return None
                continue
            if not (piece.startswith(parts[0]) and piece.endswith(parts[-1])):
                return None
            start, end = len(parts[0]), len(piece) - len(parts[-1])
            for name, literal in zip(parts[1:-2:2], parts[2:-1:2], strict=True):
                stop = piece.find(literal, start + 1, end)
                if stop < 0:
                    return None
                values[name], start = piece[start:stop], stop + len(literal)
            if start >= end:
                return None
            values[parts[-2]] = piece[start:end]
        return values

    def fill(self, values: Mapping[str, str]) -> str:
        parts = list(self._parts)
        parts[1::2] = map(values.__getitem__, self.parameters)
        return "".join(parts)


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    template: str
    parameters: tuple[str, ...] = field(init=False, compare=False)
    _encoded: Template = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        parts = _PARAMETER.split(self.template)
        parts[::2] = [quote(literal, safe="/%!$&'()*+,;=:@{}") for literal in parts[::2]]
        parts[1::2] = [f"{{{name}}}" for name in parts[1::2]]
        encoded = Template("".join(parts))
        object.__setattr__(self, "_encoded", encoded)
        object.__setattr__(self, "parameters", encoded.parameters)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError, with a sentence that says how to write the route."""
        words = text.split()
        if len(words) != 2:
            raise ValueError("a route is a method and a path, like GET /channels/{channel_id}/rules")
        method, template = words[0].upper(), words[1]
        if method not in METHODS:
            raise ValueError(f"the method must be one of {', '.join(METHODS)}")
        if not template.startswith("/"):
            raise ValueError("the path starts with / and is relative to the environment's base URL")
        if "?" in template or "#" in template:
            raise ValueError("a route has no query string or fragment")
        if "*" in template:
            raise ValueError("there are no wildcards: list each route, with {name} for a part that varies")
        if "//" in template or "\\" in template or {".", ".."} & set(template.split("/")):
            raise ValueError("a path cannot hold //, a backslash or a dot segment")
        return cls(method, template)

    def match(self, path: str) -> dict[str, str] | None:
        """The percent-decoded parameters of a concrete, percent-encoded path."""
        found = None if "?" in path or "#" in path else self._encoded.match(path)
        if found is None:
            return None
        if "%" in path:
            try:
                found = {name: unquote(value, errors="strict") for name, value in found.items()}
            except UnicodeDecodeError:
                return None
        return found if NOT_VALUES.isdisjoint(found.values()) else None

    def fill(self, values: Mapping[str, str]) -> str:
        encoded = {}
        for name in self.parameters:
            value = str(values.get(name, ""))
            if value in NOT_VALUES:
                raise Blocked(
                    "bad_path",
                    Phrase(
                        f"{{{name}}} in {self} cannot be {value or 'empty'}.",
                        f"{self}의 {{{name}}}에 쓸 수 없는 값입니다: {value or '빈 값'}",
                    ),
                )
            try:
                encoded[name] = value if value.isascii() and value.isalnum() else quote(value, safe="")
            except UnicodeEncodeError:
                raise Blocked(
                    "bad_path",
                    Phrase(
                        f"{{{name}}} in {self} is not valid Unicode.",
                        f"{self}의 {{{name}}} 값이 올바른 유니코드가 아닙니다.",
                    ),
                ) from None
        return self._encoded.fill(encoded)

    def shape(self, keep: tuple[str, ...] = ()) -> str:
        """The route without the names of its parameters, except those in `keep`."""
        return _PARAMETER.sub(lambda found: found[0] if found[1] in keep else "{}", str(self))

    def __str__(self) -> str:
        return f"{self.method} {self.template}"
