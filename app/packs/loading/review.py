"""What `pack check` looks for beyond the faults that stop a pack from loading."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import jmespath
from jmespath.functions import Functions

from ..checks import Check
from ..config import Resource
from ..loader import Reading, read_pack
from ..openapi.shapes import is_batch, list_in
from ..openapi.spec import ApiSpec
from ..pack import Pack
from ..routes import Route
from .consistency import allow_entries, missing_scope
from .documents import Document
from .faults import Fault, did_you_mean
from .yaml_reader import Place

_MISNAMED = {"checks.yml": "checks.yaml", "check.yaml": "checks.yaml", "skill": "skills"}
_MAX_HINTS = 20


def review_pack(folder: Path, env: Mapping[str, str]) -> Reading:
    """Every fault, in the order of the files. A variable that is not set is only noted."""
    reading = read_pack(folder, env, need_variables=False)
    faults = reading.faults
    if (pack := reading.pack) and (document := reading.document):
        _review_routes(pack, document)
        _review_base_urls(pack, document)
        if pack.spec:
            _review_against_spec(pack, pack.spec, document)
        for name, resource in pack.config.resources.items():
            for key, message in _resource_doubts(pack, name, resource):
                document.report(("resources", name, *key), f"resources.{name}: {message}", "warning")
        faults += _review_checks(pack, document, reading.check_lines)
    for wrong, right in _MISNAMED.items():
        if (folder / wrong).exists():
            faults.append(Fault(folder / wrong, 1, f"This is never read. Rename it to {right}.", "warning"))
    ordered = sorted(dict.fromkeys(faults), key=lambda f: (f.file.name != "pack.yaml", f.file, f.line))
    return replace(reading, faults=ordered)


def _review_routes(pack: Pack, document: Document) -> None:
    bulk = {pack.route(each.bulk.create).shape() for each in pack.config.resources.values() if each.bulk}
    scope_known = not {("channel",), ("channel", "id")} & document.faulty
    for place, entry in allow_entries(pack, document):
        if scope_known and entry.kind == "read" and (unscoped := missing_scope(pack, entry)):
            advice = "It would always be denied. Move it to allow.shared if every user may see all of it."
            document.report(place, f"{unscoped} {advice}")
        in_path = set(pack.channel_parameters) & set(entry.route.parameters)
        if entry.kind == "shared" and in_path and not missing_scope(pack, entry):
            document.report(place, f"{entry.route} belongs to a channel. Move it to allow.read.", "warning")
        if is_batch(entry.route, pack.spec) and entry.route.shape() not in bulk:
            risk = "Its body can carry calls, such as a DELETE, that the allowlist never sees."
            document.report(place, f"{entry.route} looks like a batch route. {risk}", "warning")


def _review_base_urls(pack: Pack, document: Document) -> None:
    """A prefix such as /api/v1 may be in a variable, the base URL or the routes, and so ends up in two."""
    for name, url in pack.config.environments.items():
        base = urlsplit(url).path.rstrip("/")
        doubled = [re.match(r"(/.+?)\1/", base + entry.route.template) for entry in pack.allowed]
        if base and doubled and all(doubled):
            message = f"With the base URL of {name}, every path would start with the same prefix twice."
            document.report(("environments", name), message, "warning")


def _review_against_spec(pack: Pack, spec: ApiSpec, document: Document) -> None:
    routes: list[tuple[Place, Route]] = [(place, each.route) for place, each in allow_entries(pack, document)]
    if pack.config.channel.list:
        routes.append((("channel", "list"), pack.route(pack.config.channel.list)))
    base_unknown = any(place[:1] == ("environments",) for place in document.unset)
    hints = _MAX_HINTS
    for place, route in routes:
        if not spec.operation(route) and not (base_unknown and _fits_some_base(spec, route)):
            hints -= 1
            message = f"{route} is not in the spec.{_nearest(spec, route) if hints >= 0 else ''}"
            document.report(place, message, "warning" if pack.config.schema_errors == "warn" else "error")
    if outside := sorted(_outside_references(spec.document)):
        message = f"The spec refers to other files, such as {outside[0]}. They are not read, so what they"
        document.report(("openapi",), f"{message} describe is unchecked. Bundle it into one file.", "warning")


def _fits_some_base(spec: ApiSpec, route: Route) -> bool:
    tail = route.shape().partition(" ")[2]
    shapes = (
        operation.route.shape() for operation in spec.operations if operation.route.method == route.method
    )
    return any(shape.endswith(tail) and "{" not in shape.removesuffix(tail) for shape in shapes)


def _nearest(spec: ApiSpec, route: Route) -> str:
    methods = {operation.route.method for operation in spec.operations}
    if others := sorted(method for method in methods if spec.operation(Route(method, route.template))):
        return f" That path has {', '.join(others)}."
    return did_you_mean(str(route), (str(o.route) for o in spec.operations if o.route.method == route.method))


def _outside_references(document: Any) -> set[str]:
    found, seen, waiting = set(), set(), [document]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict | list) and id(node) not in seen:
            seen.add(id(node))
            waiting += node.values() if isinstance(node, dict) else node
            if isinstance(node, dict) and isinstance(node.get("$ref"), str) and node["$ref"][:1] != "#":
                found.add(node["$ref"])
    return found


def _resource_doubts(pack: Pack, name: str, resource: Resource) -> Iterator[tuple[Place, str]]:
    if resource.create and not resource.key and not resource.single:
        yield ("create",), "with no key, an import cannot tell which rows are already there."
    if pack.spec is None:
        return
    fields = pack.fields(name) | pack.fields(name, "update") if resource.columns else {}
    for field in resource.columns:
        if field not in fields and field.partition(".")[0] not in fields:
            yield (
                ("columns", field),
                f"{field} is not a field that can be written.{did_you_mean(field, fields)}",
            )
    operation = pack.spec.operation(pack.route(resource.list))
    if resource.single or not operation or not operation.reply_schema:
        return
    place, record = list_in(pack.spec.schemas, operation.reply_schema) or (None, {})
    if place is not None and place != (resource.items or ""):
        known = pack.spec.schemas.properties(operation.reply_schema)
        if not resource.items or (resource.items.isidentifier() and resource.items not in known):
            yield ("items",), f"by the spec, items should be {place or 'left out'}."
    elif listed := pack.spec.schemas.properties(record):
        own = [field for field in resource.key if field not in pack.parents(name)]
        used = [("key", field if field in listed else field.partition(".")[0]) for field in own]
        used += [("id", resource.id)] if resource.get or resource.update or resource.delete else []
        for key, field in used:
            if field not in listed:
                yield (key,), f"by the spec, listed records have no {field}.{did_you_mean(field, listed)}"


def _review_checks(pack: Pack, document: Document, lines: list[int]) -> Iterator[Fault]:
    # A resource that failed to load has been reported already, and is still a fair thing to name.
    declared = document.data.get("resources")
    known = list(declared) if isinstance(declared, dict) else []
    seen: set[str] = set()
    for check, line in zip(pack.checks, lines, strict=True):
        messages = list(_check_faults(pack, check, known))
        messages += [f"Another check already has the ID {check.id}."] if check.id in seen else []
        seen.add(check.id)
        yield from (Fault(pack.folder / "checks.yaml", line, message) for message in messages)
    functions: list[tuple[Any, tuple[str, ...]]] = [(each.run, each.needs) for each in pack.hooks.checks]
    functions += [(v.run, (name, *v.needs)) for name, each in pack.hooks.validators.items() for v in each]
    for function, needs in functions:
        code = getattr(function, "__code__", None)
        file, line = (Path(code.co_filename), code.co_firstlineno) if code else (pack.folder / "pack.py", 1)
        yield from (Fault(file, line, _no_resource(name, known)) for name in needs if name not in known)


def _check_faults(pack: Pack, check: Check, known: list[str]) -> Iterator[str]:
    names = check.needed(re.findall(r"\w+", check.find) + known)
    target = check.fix.resource if check.fix else None
    yield from (_no_resource(name, known) for name in (*names, target) if name and name not in known)
    if not names:
        yield "The check reads no resource. Start `find` with one's name, or list them in `needs`."
    yield from _function_faults(jmespath.compile(check.find).parsed)
    if check.fix and names and (resource := pack.config.resources.get(target or names[0])):
        route = getattr(resource, check.fix.action)
        if route is None:
            yield f"The fix needs resources.{target or names[0]}.{check.fix.action}, which is not declared."


def _function_faults(node: Any) -> Iterator[str]:
    """JMESPath itself finds these only when a record reaches the call."""
    if not isinstance(node, dict):
        return
    if node["type"] == "function_expression":
        table: dict[str, Any] = Functions.FUNCTION_TABLE
        name, given = node["value"], len(node["children"])
        if name not in table:
            yield f"JMESPath has no function {name}.{did_you_mean(name, table)}"
        elif given != len(wanted := table[name]["signature"]) and not wanted[-1].get("variadic"):
            yield f"The function {name} takes {len(wanted)} arguments, not {given}."
    for child in node["children"]:
        yield from _function_faults(child)


def _no_resource(name: str, known: list[str]) -> str:
    return f"There is no resource {name} in pack.yaml.{did_you_mean(name, known)}"
