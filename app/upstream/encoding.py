"""Turns a permitted call into the request that the API's spec describes."""

import json
import secrets
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from yarl import URL

from ..core.calls import Call
from ..core.errors import BadInput, Blocked
from ..core.phrases import Phrase
from ..guardrails.allowlist import Permit
from ..packs.openapi.spec import FORM, JSON, MULTIPART, Operation, Parameter
from .http_client import Request

_DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C", "tabDelimited": "%09"}
_escape = partial(quote, safe="")
_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def build_request(base: URL, permit: Permit, call: Call, operation: Operation | None) -> Request:
    """Builds the request to `base`, the environment's URL. Raises BadInput for what cannot be sent."""
    method, path = permit.route.method, base.raw_path.rstrip("/") + permit.path
    try:
        query = _query(call.query, operation) if call.query else ""
        media_type, body = _body(method, call.body, operation)
    except UnicodeEncodeError:
        raise BadInput(
            "invalid_request",
            Phrase(
                "The request holds text that is not valid Unicode.",
                "요청에 올바른 유니코드가 아닌 텍스트가 있습니다.",
            ),
        ) from None
    except (TypeError, ValueError):
        raise BadInput(
            "invalid_request",
            Phrase(
                "The request holds a value that JSON cannot express, such as NaN.",
                "요청에 NaN처럼 JSON으로 표현할 수 없는 값이 있습니다.",
            ),
        ) from None
    url = URL.build(
        scheme=base.scheme, authority=base.raw_authority, path=path, query_string=query, encoded=True
    )
    if (url.scheme, url.raw_authority, url.raw_path) != (base.scheme, base.raw_authority, path):
        raise Blocked(
            "bad_path",
            Phrase(
                "The request that was built is not the one that was checked.",
                "만들어진 요청이 검사한 요청과 다릅니다.",
            ),
        )
    return Request(method, url, {"Content-Type": media_type} if media_type else {}, body)


def _query(query: dict[str, Any], operation: Operation | None) -> str:
    declared = {p.name: p for p in operation.parameters if p.location == "query"} if operation else {}
    given = {name: value for name, value in query.items() if value is not None}
    return "&".join(part for name, value in given.items() for part in _parts(name, value, declared.get(name)))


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
    """Yields names and texts. A list repeats its name, and an object nests in brackets."""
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
        raise BadInput(
            "invalid_request",
            Phrase(
                f"A {method} has no body. Put parameters in `query`.",
                f"{method} 요청에는 본문이 없습니다. 매개변수는 `query`에 넣어 주세요.",
            ),
        )
    if body is None or method in ("GET", "HEAD"):
        return None, None
    media_type = (operation and operation.body_media_type) or JSON
    if "json" in media_type:
        return media_type, _json(body).encode()
    if media_type.startswith("text/") and isinstance(body, str):
        return f"{media_type}; charset=utf-8", body.encode()
    if media_type not in (FORM, MULTIPART):
        raise BadInput(
            "invalid_request",
            Phrase(
                f"This operation takes {media_type}, which cannot be made from this body.",
                f"이 작업은 {media_type} 형식을 받는데, 이 본문으로는 만들 수 없습니다.",
            ),
        )
    if not isinstance(body, dict):
        raise BadInput(
            "invalid_request",
            Phrase(
                "This operation takes a form, so the body must be an object.",
                "이 작업은 폼을 받으므로 본문이 객체여야 합니다.",
            ),
        )
    fields = [pair for name, value in body.items() for pair in _flatten(name, value)]
    return (FORM, urlencode(fields).encode()) if media_type == FORM else _multipart(fields)


def _multipart(fields: list[tuple[str, str]]) -> tuple[str, bytes]:
    boundary = secrets.token_hex(16)
    parts = (
        f'--{boundary}\r\nContent-Disposition: form-data; name="{quote(name, safe="[]")}"\r\n\r\n{text}\r\n'
        for name, text in fields
    )
    return f"{MULTIPART}; boundary={boundary}", f"{''.join(parts)}--{boundary}--\r\n".encode()


def _text(value: Any) -> str:
    return value if isinstance(value, str) else _json(value)
