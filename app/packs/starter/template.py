"""Writes a new `pack.yaml`. `##` starts an explanation; `#` starts a line that is ready to switch on."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from ..openapi.compact import sentence
from ..openapi.shapes import is_batch, snake
from ..openapi.spec import ApiSpec, mapping
from ..routes import Route
from .access import guess_secrets, guess_sign_in
from .fields import Guess
from .layout import Layout
from .resources import Draft, guess_resources

_NO_PAGING = {"style": "none"}
_SENSITIVE = re.compile(
    r"(?<![a-z])(login|logout|tokens?|secrets?|keys|credentials?|passwords?|billing)(?![a-z])"
)
_SEARCH = re.compile(r"/(search|filter|list|query)/?$")
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off)$)[a-z_][\w./-]*", re.IGNORECASE)


def pack_yaml(spec: ApiSpec, name: str, spec_file: str) -> str:
    prefix = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")
    prefix = prefix if prefix.isidentifier() else f"API_{prefix}".rstrip("_")
    layout, sign_in = Layout(spec), guess_sign_in(spec, prefix)
    held = {route: _reason_to_hold(spec, layout, route, sign_in.schemes) for route in layout.routes}
    reads = [route for route in layout.routes if route.method == "GET" and layout.scoped(route)]
    drafts = guess_resources(layout, [route for route in reads if not held[route]])
    listing = layout.channel_listing()
    tops = [draft.keys for draft in drafts if not draft.nested]
    styles = Counter(
        json.dumps({key: value for key, value in keys["paging"].items() if key != "send"})
        for keys in (listing, *tops)
        if "paging" in keys
    )
    paging = json.loads(styles.most_common(1)[0][0]) if styles else _NO_PAGING
    title = sentence(str(mapping(spec.document.get("info")).get("title") or name), 80)
    sections = [
        [
            *_explain(
                f"A pack for {title}. As written, it can only read. What is here was guessed from the spec: "
                "read it through, and run `deskhand pack check` after each change. With --live, "
                "that command also tries the guesses on the API."
            ),
            "## A line that starts with one # is ready to use: remove the # and the space after it.",
            f"name: {yaml_value(name)}",
            f"openapi: {yaml_value(spec_file)}",
        ],
        _environments(spec, prefix),
        _auth(sign_in.auth, prefix),
        _channel(layout, _without(listing, paging)),
        [
            "## How lists are read: none, page, offset, cursor, link or url. A resource can have its own.",
            *_keys({"paging": paging}, ""),
        ],
        [
            "## Fields of replies that the model never sees.",
            f"hide: {yaml_value(guess_secrets(spec.schemas, [layout.routes[route] for route in reads]))}",
        ],
        _allow(layout, held),
        _resources(drafts, paging),
    ]
    return "\n\n".join("\n".join(section) for section in sections) + "\n"


def _reason_to_hold(spec: ApiSpec, layout: Layout, route: Route, schemes: tuple[str, ...]) -> str:
    operation = layout.routes[route]
    if schemes and operation.security and not any(set(way) <= set(schemes) for way in operation.security):
        return "needs other credentials"
    if is_batch(route, spec):
        return "a batch route: its body may carry calls that are not listed here"
    if _SENSITIVE.search(snake(route.shape())):
        return "may expose credentials or billing"
    return "deprecated" if operation.deprecated else ""


def _environments(spec: ApiSpec, prefix: str) -> Iterator[str]:
    server = urlsplit(spec.servers[0] if spec.servers else "")
    example = f"{server.scheme or 'https'}://{server.netloc or 'api.example.com'}"
    path = f"/{server.path.strip('/')}" if server.path.strip("/.") and "{" not in server.path else ""
    yield from _explain(f"Base URLs; the first is the default. Set {prefix}_URL to something like {example}")
    yield "environments:"
    yield f"  production: {yaml_value(f'${{{prefix}_URL}}{path}')}"


def _auth(auth: dict[str, Any], prefix: str) -> Iterator[str]:
    if auth:
        yield "## ${NAME} reads an environment variable, so that no secret is kept in this file."
        yield "auth:"
        for kind, keys in auth.items():
            yield f"  {kind}:"
            yield from _keys(keys, "    ")
    else:
        yield "## The spec names no header, Basic or OAuth sign-in. If the API needs one, start from this."
        yield "# auth:"
        yield f'#   headers: {{Authorization: "Bearer ${{{prefix}_TOKEN}}"}}'


def _channel(layout: Layout, listing: dict[str, Any]) -> Iterator[str]:
    if layout.parameters:
        text = "A channel is one customer's workspace. A chat stays in one, whose ID fills this in a path."
        text += "" if listing else " With no `list` route here, any ID that a user is granted is accepted."
    else:
        text = (
            "No parameter in the paths looks like a customer, so all that the credentials reach is one "
            f'channel, named {layout.channel_id}. If one does, give it here, like "{{account_id}}".'
        )
    yield from _explain(text)
    yield "channel:"
    yield from _keys({"id": layout.channel_id, **listing}, "  ")


def _allow(layout: Layout, held: dict[Route, str]) -> Iterator[str]:
    def entry(route: Route, *, on: bool = False) -> str:
        note = f"  # {held[route]}" if held[route] else ""
        return f"    {'' if on and not note else '# '}- {yaml_value(str(route))}{note}"

    scoped = [route for route in layout.routes if layout.scoped(route) and route.method != "HEAD"]
    searches = [route for route in scoped if route.method == "POST" and _SEARCH.search(route.template)]
    yield "## Only what is listed here can be called."
    yield "allow:"
    listing = layout.channel_listing().get("list")
    outside = (route for route in layout.routes if not layout.scoped(route) and str(route) != listing)
    if shared := [route for route in outside if route.method == "GET"]:
        yield "  ## Reads outside any channel. Every user sees all that these return, so take care."
        yield "  shared:"
        yield from map(entry, shared)
    yield "  ## Reads run at once, with no approval. Remove those that the agent has no need of."
    yield "  read:"
    yield from (entry(route, on=True) for route in scoped if route.method == "GET")
    if searches:
        yield "    ## These look like searches. Switch one on only if it changes nothing."
        yield from map(entry, searches)
    yield "  ## A write is previewed, and is sent only once a person approves it."
    yield "  write:"
    for route in (route for route in scoped if route.method != "GET" and route not in searches):
        if route.method == "DELETE" and layout.is_channel(route):
            yield f"    ## Left out, since it deletes the whole channel: {route}"
        else:
            yield entry(route)


def _resources(drafts: list[Draft], paging: dict[str, Any]) -> Iterator[str]:
    yield from _explain(
        "A resource is a kind of record that can be diagnosed and imported from a sheet. Switch one on "
        "together with its routes under allow.write; to only read it, leave out create, update and delete. "
        "`key` says which records are the same; * marks a required field. A sheet's column maps to the "
        "field of the same name. For other headers, add a line like `columns: {name: [이름, Full name]}`."
    )
    yield "resources:"
    for draft in drafts:
        yield ""
        yield f"  # {yaml_value(draft.name)}:"
        yield from _explain(draft.remark, "  #   ")
        yield from _keys(_without(draft.keys, paging), "  #   ")
        if draft.fields:
            yield "  #   fields:"
            yield from _keys(draft.fields, "  #     ")


def _without(keys: dict[str, Any], paging: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if (key, value) != ("paging", paging)}


def _explain(text: str, indent: str = "") -> list[str]:
    lead = f"{indent}## "
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(printable, 108, initial_indent=lead, subsequent_indent=lead, break_on_hyphens=False)


def _keys(keys: dict[str, Any], indent: str) -> Iterator[str]:
    """Yields a line for each key, with the reason for a guess beside it."""
    for key, value in keys.items():
        if key == "paging":
            value = Guess(value, "from the parameters and replies in the spec")
        text = f"{yaml_value(value.value)}  # guess: {value.reason}" if isinstance(value, Guess) else None
        yield f"{indent}{yaml_value(key)}: {text or yaml_value(value)}"


def yaml_value(value: Any) -> str:
    """Returns a value as one line of YAML, quoted only where it must be."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{yaml_value(key)}: {yaml_value(each)}' for key, each in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(yaml_value, value))}]"
    if isinstance(value, str) and (_PLAIN.fullmatch(value) or re.fullmatch(r"[A-Z]+ /[\w/{}.-]*", value)):
        return value
    return json.dumps(value, ensure_ascii=False)
