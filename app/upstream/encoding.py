"""Turns a permitted call into the request that the API's spec describes."""

import json
import secrets
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from yarl import URL

from ..core.calls import Call
from ..core.errors import BadInput, Blocked
from ..guardrails.allowlist import Permit
from ..packs.openapi.spec import FORM, JSON, MULTIPART, Operation, Parameter
from .wire import Request

_DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C", "tabDelimited": "%09"}


def build_request(base: URL, permit: Permit, call: Call, operation: Operation | None) -> Request:
    """`base` is the environment's URL. Raises BadInput for what cannot be sent."""
    method, path = permit.route.method, base.raw_path.rstrip("/") + permit.path
    try:
        query = _query(call.query, operation) if call.query else ""
        media_type, body = _body(method, call.body, operation)
    except UnicodeEncodeError:
        raise BadInput("invalid_request", "The request holds text that is not valid Unicode.") from None
    except (TypeError, ValueError):
        raise BadInput(
            "invalid_request", "The request holds a value that JSON cannot express, such as NaN."
        ) from None
    url = URL.build(
        scheme=base.scheme, authority=base.raw_authority, path=path, query_string=query, encoded=True
    )
    if (url.scheme, url.raw_authority, url.raw_path) != (base.scheme, base.raw_authority, path):
        raise Blocked("bad_path", "The request that was built is not the one that was checked.")
    return Request(method, url, {"Content-Type": media_type} if media_type else {}, body)


def _query(query: dict[str, Any], operation: Operation | None) -> str:
    declared = {p.name: p for p in operation.parameters if p.location == "query"} if operation else {}
    return "&".join(
        part
        for name, value in query.items()
        if value is not None
        for part in _parts(name, value, declared.get(name))
    )


def _parts(name: str, value: Any, parameter: Parameter | None) -> Iterator[str]:
    style, explode = (parameter.style, parameter.explode) if parameter else ("deepObject", True)
    if style == "json":
        yield f"{_escape(name)}={_escape(_json(value))}"
    elif isinstance(value, dict) and style == "form" and explode:
        for key, item in value.items():
            # Its keys become parameters of their own, which the guardrails saw only as nested fields.
            if key not in (parameter.schema.get("properties", ()) if parameter else ()):
                key = f"{name}[{key}]"
            yield from _parts(key, item, None)
    elif isinstance(value, dict | list) and not explode and style != "deepObject":
        items = [each for pair in value.items() for each in pair] if isinstance(value, dict) else value
        yield f"{_escape(name)}={_DELIMITERS.get(style, ',').join(_escape(_text(item)) for item in items)}"
    else:
        yield from (f"{_escape(key)}={_escape(text)}" for key, text in _flatten(name, value))


def _flatten(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """A list repeats its name, and an object nests in brackets."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten(f"{name}[{key}]", item)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _flatten(f"{name}[{index}]" if isinstance(item, dict | list) else name, item)
    elif value is not None:
        yield name, _text(value)


def _body(method: str, body: Any, operation: Operation | None) -> tuple[str | None, bytes | None]:
    if method in ("GET", "HEAD") and body not in (None, {}, ""):
        raise BadInput("invalid_request", f"A {method} has no body. Put parameters in `query`.")
    if body is None or method in ("GET", "HEAD"):
        return None, None
    media_type = (operation and operation.body_media_type) or JSON
    if "json" in media_type:
        return media_type, _json(body).encode()
    if media_type.startswith("text/") and isinstance(body, str):
        return f"{media_type}; charset=utf-8", body.encode()
    if media_type not in (FORM, MULTIPART):
        raise BadInput(
            "invalid_request", f"This operation takes {media_type}, which cannot be made from this body."
        )
    if not isinstance(body, dict):
        raise BadInput("invalid_request", "This operation takes a form, so the body must be an object.")
    fields = [pair for name, value in body.items() for pair in _flatten(name, value)]
    return (FORM, urlencode(fields).encode()) if media_type == FORM else _multipart(fields)


def _multipart(fields: list[tuple[str, str]]) -> tuple[str, bytes]:
    boundary = secrets.token_hex(16)
    parts = (
        f'--{boundary}\r\nContent-Disposition: form-data; name="{quote(name, safe="[]")}"\r\n\r\n{text}\r\n'
        for name, text in fields
    )
    return f"{MULTIPART}; boundary={boundary}", f"{''.join(parts)}--{boundary}--\r\n".encode()


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else _json(value)


def _escape(text: str) -> str:
    return quote(text, safe="")
