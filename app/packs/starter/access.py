"""Guesses from a spec how to sign in, how lists are paged, and which fields are secret."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..openapi.schemas import Schema, Schemas, types_of
from ..openapi.shapes import step
from ..openapi.spec import ApiSpec, Operation, Parameter, mapping

_CURSORS = (
    "cursor",
    "startingafter",
    "pagetoken",
    "nexttoken",
    "continuationtoken",
    "after",
    "since",
    "next",
)
_SIZES = ("limit", "perpage", "pagesize", "maxresults")
_SECRET = re.compile(r"(secret|password|token|apikey|privatekey|secretkey|accesskey)$")
_NOT_SECRET = re.compile(r"page|next|prev|continuation|sync")


@dataclass(frozen=True, slots=True)
class SignIn:
    """A pack's `auth` section, and the names of the spec's security schemes that it satisfies."""

    auth: dict[str, Any]
    schemes: tuple[str, ...]


def fold(name: str) -> str:
    """Returns a name in a form that is the same for `per_page`, `perPage` and `PerPage`."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def guess_sign_in(spec: ApiSpec, prefix: str) -> SignIn:
    """Returns the sign-in that most operations accept. `prefix` starts the name of each variable."""
    document = spec.document
    declared = mapping(
        document.get("securityDefinitions") or mapping(document.get("components")).get("securitySchemes")
    )
    schemes = {name: spec.schemas.follow(scheme) for name, scheme in declared.items()}
    ways = Counter(way for operation in spec.operations for way in operation.security if way)
    usable = [
        way
        for way in ways or [(name,) for name in schemes]
        if all(_auth(schemes.get(name, {}), prefix, prefix) for name in way)
    ]
    chosen = min(usable, key=lambda way: (-ways[way], _rank(schemes[way[0]])), default=())
    auth: dict[str, Any] = {}
    headers = _common_headers(spec, prefix)
    for name in chosen:
        variable = (
            f"{prefix}_TOKEN" if len(chosen) == 1 else _variable(prefix, schemes[name].get("name", name))
        )
        part = _auth(schemes[name], prefix, variable)
        headers |= part.pop("headers", {})
        auth = auth or part
    if auth:
        headers = {name: value for name, value in headers.items() if name.lower() != "authorization"}
    return SignIn(auth | ({"headers": headers} if headers else {}), chosen)


def _variable(prefix: str, name: str) -> str:
    return f"{prefix}_{re.sub(r'[^A-Z0-9]+', '_', str(name).upper().removeprefix('X-'))}"


def _rank(scheme: dict[str, Any]) -> int:
    if str(scheme.get("scheme")).lower() == "bearer" or str(scheme.get("name")).lower() == "authorization":
        return 0
    return 1 if scheme.get("type") in ("apiKey", "oauth2") else 2


def _auth(scheme: dict[str, Any], prefix: str, variable: str) -> dict[str, Any]:
    kind, token = str(scheme.get("scheme", scheme.get("type"))).lower(), f"${{{variable}}}"
    if kind == "basic":
        return {"basic": {"username": f"${{{prefix}_USERNAME}}", "password": f"${{{prefix}_PASSWORD}}"}}
    if scheme.get("type") == "apiKey" and scheme.get("in") == "header" and scheme.get("name"):
        word = re.search(r'\b(Bearer)\b|["`\'](token|Token)\b', str(scheme.get("description")))
        lead = f"{word[1] or word[2]} " if word and str(scheme["name"]).lower() == "authorization" else ""
        return {"headers": {str(scheme["name"]): lead + token}}
    if kind == "oauth2" and (oauth2 := _oauth2(scheme, prefix)):
        return {"oauth2": oauth2}
    bearer = kind in ("bearer", "oauth2", "openidconnect")
    return {"headers": {"Authorization": f"Bearer {token}"}} if bearer else {}


def _oauth2(scheme: dict[str, Any], prefix: str) -> dict[str, Any]:
    flows = mapping(scheme.get("flows")) or {str(scheme.get("flow")): scheme}
    machine = mapping(flows.get("clientCredentials") or flows.get("application"))
    flow = machine or mapping(flows.get("authorizationCode") or flows.get("accessCode"))
    urls = {"token_url": flow.get("tokenUrl")} | (
        {} if machine else {"authorize_url": flow.get("authorizationUrl")}
    )
    if not all(urls.values()):
        return {}
    return {
        "grant": "client_credentials" if machine else "authorization_code",
        **{
            k: url if "://" in str(url) else f"${{{prefix}_URL}}/{str(url).lstrip('/')}"
            for k, url in urls.items()
        },
        "client_id": f"${{{prefix}_CLIENT_ID}}",
        "client_secret": f"${{{prefix}_CLIENT_SECRET}}",
    }


def _common_headers(spec: ApiSpec, prefix: str) -> dict[str, str]:
    """Returns the headers that most operations declare: a version, or a key with no security scheme."""
    declared = [p for operation in spec.operations for p in operation.parameters if p.location == "header"]
    counts = Counter(parameter.name for parameter in declared)
    headers = {}
    for each in declared:
        if counts[each.name] * 2 > len(spec.operations) and fold(each.name) not in ("accept", "contenttype"):
            if "default" in each.schema:
                headers[each.name] = str(each.schema["default"])
            elif each.required:
                headers[each.name] = f"${{{_variable(prefix, each.name)}}}"
    return headers


def _query_parameter(operation: Operation, names: tuple[str, ...]) -> Parameter | None:
    query = {fold(each.name): each for each in operation.parameters if each.location == "query"}
    return next((query[name] for name in names if name in query), None)


def size_parameter(operation: Operation) -> Parameter | None:
    """Returns the query parameter that seems to set the size of a page."""
    return _query_parameter(operation, _SIZES)


def cursor_parameter(operation: Operation) -> str | None:
    """Returns the name of the query parameter that seems to take a cursor."""
    found = _query_parameter(operation, _CURSORS)
    return found.name if found else None


def guess_paging(schemas: Schemas, operation: Operation) -> dict[str, Any]:
    """Returns a list's `paging`, with the query that makes the list include closed records too."""
    state = _query_parameter(operation, ("state", "status"))
    described = state and re.search(r"values.*\ball\b", state.schema.get("description", ""))
    has_all = state and ("all" in state.schema.get("enum", ()) or described)
    return _paging_style(schemas, operation) | ({"send": {state.name: "all"}} if state and has_all else {})


def _paging_style(schemas: Schemas, operation: Operation) -> dict[str, Any]:
    headers = {fold(name).removeprefix("x"): name for name in operation.reply_headers}
    onward = [
        each
        for each in _texts(schemas, operation.reply_schema, 3)
        if re.search("next|cursor", each[0].lower())
    ]
    onward = [each for each in onward if not re.search("prev|start_?cursor", each[0].lower())]
    onward.sort(key=lambda each: "next" not in each[0].lower())
    urls = [
        at for at, name, leaf in onward if re.search("ur[il]|link|href", f"{at.lower()} {leaf.get('format')}")
    ]
    named = [(at, name) for at, name, _ in onward if fold(name) in _CURSORS[:2] and "next" in at]
    cursor = cursor_parameter(operation)
    number = _query_parameter(operation, ("page", "pagenumber", "offset", "skip"))
    paging: dict[str, Any]
    if urls:
        paging = {"style": "url", "next": urls[0]}
    elif named and (cursor or not number):
        paging = {"style": "cursor", "param": named[0][1], "next": named[0][0]}
    elif cursor and onward:
        paging = {"style": "cursor", "param": cursor, "next": onward[0][0]}
    elif "nextpage" in headers and not number:
        paging = {"style": "url", "next_header": headers["nextpage"]}
    elif "nextcursor" in headers and cursor:
        paging = {"style": "cursor", "param": cursor, "next_header": headers["nextcursor"]}
    elif "link" in headers:
        paging = {"style": "link"}
    elif number and "page" in fold(number.name):
        from_zero = number.schema.get("default", number.schema.get("minimum")) == 0
        paging = {"style": "page", "param": number.name} | ({"first": 0} if from_zero else {})
    elif number:
        paging = {"style": "offset", "param": number.name}
    else:
        return {"style": "none"}
    if size := size_parameter(operation):
        paging |= {"size_param": size.name, "size": max(1, int(min(size.schema.get("maximum", 50), 100)))}
    return paging


def _texts(schemas: Schemas, schema: Schema | None, depth: int) -> Iterator[tuple[str, str, Schema]]:
    """Yields the JMESPath, name and schema of each text field that is outside any list."""
    for name, child in schemas.properties(schema).items():
        if "string" in types_of(child):
            yield step(name), name, child
        elif depth > 1:
            yield from ((f"{step(name)}.{at}", leaf, s) for at, leaf, s in _texts(schemas, child, depth - 1))


def guess_secrets(schemas: Schemas, operations: list[Operation]) -> list[str]:
    """Returns the text fields in these operations' replies whose names suggest credentials."""
    found, seen = set(), set()
    waiting = [operation.reply_schema for operation in operations]
    while waiting:
        schema = schemas.flatten(source := waiting.pop())
        if id(source) in seen:
            continue
        seen.add(id(source))
        waiting += [schema.get("items"), *schema.get("anyOf", ()), *schema.get("properties", {}).values()]
        for name, child in schemas.properties(schema).items():
            if (
                _SECRET.search(fold(name))
                and not _NOT_SECRET.search(fold(name))
                and "string" in types_of(child)
            ):
                found.add(name)
    return sorted(found)
