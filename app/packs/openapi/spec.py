"""Reads the operations of a Swagger 2.0, OpenAPI 3.0 or OpenAPI 3.1 file, in one shape."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..loading.faults import Unreadable
from ..loading.yaml_reader import parse_yaml, read_text
from ..routes import METHODS, Route
from .schemas import Schema, Schemas
from .validation import Validators

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
_COLLECTION_STYLES = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}
_NOT_SCHEMA = ("name", "in", "required", "collectionFormat", "allowEmptyValue")


@dataclass(frozen=True, slots=True)
class Parameter:
    """A parameter. `style` is OpenAPI 3's, `tabDelimited` for Swagger's `tsv`, or `json` for JSON text."""

    name: str
    location: str
    required: bool
    schema: Schema
    style: str
    explode: bool


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    """One operation. Each schema is flat at its top level; `ApiSpec.schemas` reads the levels below."""

    route: Route
    summary: str
    description: str
    labels: tuple[str, ...]
    deprecated: bool
    security: tuple[tuple[str, ...], ...]
    parameters: tuple[Parameter, ...]
    query_schema: Schema
    body_media_type: str | None
    body_schema: Schema | None
    body_required: bool
    reply_schema: Schema | None
    reply_headers: tuple[str, ...]


class ApiSpec:
    """A parsed spec. `bases` are the paths of the pack's base URLs, which the pack's routes leave out."""

    def __init__(self, document: dict[str, Any], bases: Iterable[str] = ()) -> None:
        self.document = document
        self.schemas = Schemas(document)
        self.validators = Validators(self.schemas)
        self.servers = _servers(document)
        self.operations = list(self._read_operations())
        self._bases = list(dict.fromkeys([*(base.rstrip("/") for base in bases), ""]))
        prefixes = (urlsplit(url).path.rstrip("/") for url in self.servers)
        self._prefixes = list(dict.fromkeys(["", *prefixes]))
        self._by_shape = {operation.route.shape(): operation for operation in reversed(self.operations)}
        self._found: dict[Route, Operation | None] = {}

    def operation(self, route: Route) -> Operation | None:
        """Returns the operation behind one of the pack's routes, whatever each calls its parameters."""
        if route not in self._found:
            self._found[route] = next(self._candidates(route), None)
        return self._found[route]

    def _candidates(self, route: Route) -> Iterator[Operation]:
        paths = [
            (base + route.template).removeprefix(prefix)
            for base in self._bases
            for prefix in self._prefixes
            if (base + route.template).startswith(f"{prefix}/")
        ]
        for path in paths:
            if found := self._by_shape.get(Route(route.method, path).shape()):
                yield found
        # A pack may narrow an operation by fixing one of its parameters.
        wider = (
            operation
            for operation in self.operations
            if operation.route.method == route.method and any(operation.route.match(path) for path in paths)
        )
        yield from sorted(wider, key=lambda operation: len(operation.route.parameters))

    def _read_operations(self) -> Iterator[Operation]:
        for path, item in mapping(self.document.get("paths")).items():
            item = self.schemas.follow(item)
            for method, details in item.items():
                if method.upper() not in METHODS or not isinstance(details, dict):
                    continue
                try:
                    route = Route.parse(f"{method} {path}")
                except ValueError:
                    continue  # No pack could name this path, so nothing will ask for it.
                yield self._operation(route, details, _list(item.get("parameters")))

    def _operation(self, route: Route, details: dict[str, Any], inherited: list[Any]) -> Operation:
        follow, flatten = self.schemas.follow, self.schemas.flatten
        listed = map(follow, inherited + _list(details.get("parameters")))
        declared = list(
            {(str(p["in"]), str(p["name"])): p for p in listed if p.get("in") and "name" in p}.values()
        )
        media_type, schema, required = self._body(details, declared)
        parameters = tuple(self._parameter(p) for p in declared if p["in"] not in ("body", "formData"))
        security = _list(details.get("security", self.document.get("security")))
        replies = mapping(details.get("responses"))
        reply = follow(
            replies.get(min((code for code in replies if code.startswith("2")), default="default"))
        )
        reply_schema = reply.get("schema") or _content(reply)[1]
        return Operation(
            route=route,
            summary=str(details.get("summary") or "").strip(),
            description=str(details.get("description") or "").strip(),
            labels=tuple(
                str(word) for word in (details.get("operationId"), *_list(details.get("tags"))) if word
            ),
            deprecated=details.get("deprecated") is True,
            security=tuple(tuple(mapping(way)) for way in security),
            parameters=parameters,
            query_schema=self._query_schema(parameters),
            body_media_type=media_type,
            body_schema=flatten(schema) if media_type else None,
            body_required=required,
            reply_schema=flatten(reply_schema) if reply_schema else None,
            reply_headers=tuple(mapping(reply.get("headers"))),
        )

    def _parameter(self, declared: dict[str, Any]) -> Parameter:
        location = str(declared["in"])
        style = "form" if location in ("query", "cookie") else "simple"
        if "swagger" in self.document and "schema" not in declared:
            collection = str(declared.get("collectionFormat"))
            schema, explode = _swagger_schema(declared), collection == "multi"
            style = _COLLECTION_STYLES.get(collection, style)
        else:
            schema = declared.get("schema") or _content(declared)[1]
            style = "json" if "content" in declared else str(declared.get("style", style))
            explode = bool(declared.get("explode", style == "form"))
        flat = self.schemas.flatten(schema)
        if isinstance(declared.get("description"), str):
            flat = flat | {"description": declared["description"]}
        required = location == "path" or declared.get("required") is True
        return Parameter(str(declared["name"]), location, required, flat, style, explode)

    def _query_schema(self, parameters: tuple[Parameter, ...]) -> Schema:
        """Returns the query as one object. The fields of an exploded object may also be given one by one."""
        properties: dict[str, Schema] = {}
        required = []
        for parameter in (each for each in parameters if each.location == "query"):
            fields = self.schemas.properties(parameter.schema) if parameter.explode else {}
            deep = parameter.style == "deepObject"
            properties |= {f"{parameter.name}[{name}]" if deep else name: v for name, v in fields.items()}
            properties[parameter.name] = parameter.schema
            if parameter.required and not fields:
                required.append(parameter.name)
        return {"type": "object", "properties": properties, "required": required}

    def _body(self, details: dict[str, Any], declared: list[dict[str, Any]]) -> tuple[str | None, Any, bool]:
        if body := self.schemas.follow(details.get("requestBody")):
            return *_content(body), body.get("required") is True
        consumes = [str(kind) for kind in _list(details.get("consumes", self.document.get("consumes")))]
        if body := next((p for p in declared if p["in"] == "body"), {}):
            return _preferred(consumes or [JSON]), body.get("schema"), body.get("required") is True
        if fields := [p for p in declared if p["in"] == "formData"]:
            required = [p["name"] for p in fields if p.get("required") is True]
            properties = {str(p["name"]): _swagger_schema(p) for p in fields}
            schema = {"type": "object", "properties": properties, "required": required}
            return (
                MULTIPART if MULTIPART in consumes and FORM not in consumes else FORM,
                schema,
                bool(required),
            )
        return None, None, False


def read_spec(path: Path, bases: Iterable[str] = ()) -> ApiSpec:
    text = read_text(path)
    if path.suffix.lower() not in (".yaml", ".yml") and re.match(r"\s*[{\[]", text):
        try:
            document = json.loads(text)
        except json.JSONDecodeError as error:
            raise Unreadable(path, error.lineno, f"This is not valid JSON: {error.msg}.") from None
        except (RecursionError, ValueError):
            raise Unreadable(path, 1, "This JSON is nested too deeply or holds an enormous number.") from None
    else:
        document = parse_yaml(text, path)
    version = str(mapping(document).get("openapi") or mapping(document).get("swagger"))
    if version.split(".")[0] not in ("2", "3"):
        raise Unreadable(
            path, 1, "This is not an API spec: it needs a line `openapi: 3.x` or `swagger: 2.0`."
        )
    return ApiSpec(document, bases)


def mapping(node: Any) -> dict[str, Any]:
    return node if isinstance(node, dict) else {}


def _list(node: Any) -> list[Any]:
    return node if isinstance(node, list) else []


def _swagger_schema(parameter: dict[str, Any]) -> Schema:
    return {key: value for key, value in parameter.items() if key not in _NOT_SCHEMA}


def _preferred(media_types: Iterable[str]) -> str:
    def rank(kind: str) -> tuple[bool, ...]:
        return kind != JSON, "json" not in kind, FORM not in kind, MULTIPART not in kind

    return min(media_types, key=rank)


def _content(holder: dict[str, Any]) -> tuple[str | None, Any]:
    content = mapping(holder.get("content"))
    if not content:
        return None, None
    chosen = _preferred(content)
    return JSON if "*" in chosen else chosen.split(";")[0].strip(), mapping(content[chosen]).get("schema")


def _servers(document: dict[str, Any]) -> list[str]:
    """Returns the base URLs that the spec gives, which may be only paths."""
    if "swagger" in document:
        scheme = "http" if document.get("schemes") == ["http"] else "https"
        origin = f"{scheme}://{document['host']}" if document.get("host") else ""
        urls = [f"{origin}{document.get('basePath') or ''}"]
    else:
        items = [mapping(item) for item in mapping(document.get("paths")).values()]
        urls = []
        for server in (each for holder in (document, *items) for each in _list(holder.get("servers"))):
            url = str(mapping(server).get("url", ""))
            for name, variable in mapping(mapping(server).get("variables")).items():
                url = url.replace(f"{{{name}}}", str(mapping(variable).get("default", "")))
            urls.append(url)
    # A placeholder such as `https://[your-host]/v1` cannot be parsed as it stands.
    return list(dict.fromkeys(re.sub(r"\[([^\]:]*)\]", r"{\1}", url).rstrip("/") for url in urls))
