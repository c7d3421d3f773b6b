"""Checks that the parts of `pack.yaml` agree with each other. A pack that fails here does not load."""

from collections.abc import Collection, Iterator

from ..pack import Allowed, Kind, Pack
from ..routes import Template
from .channels import channel_faults
from .documents import Document
from .faults import did_you_mean
from .yaml_reader import Place

ACTIONS = ("list", "get", "create", "update", "delete")


def allow_entries(pack: Pack, document: Document) -> Iterator[tuple[Place, Allowed]]:
    """Yields each allowed route with its place in the file, where entries that did not parse still count."""
    index, kind = -1, ""
    for entry in pack.allowed:
        index, kind = index + 1 if entry.kind == kind else 0, entry.kind
        while ("allow", kind, index) in document.faulty | document.unset:
            index += 1
        yield ("allow", kind, index), entry


def missing_scope(pack: Pack, entry: Allowed) -> str | None:
    named = {*entry.route.parameters, *pack.carried_parameters}
    absent = " and ".join(f"{{{name}}}" for name in pack.channel_parameters if name not in named)
    return f"{entry.route} has no channel scope: its path lacks {absent}." if absent else None


def check_consistency(pack: Pack, document: Document) -> None:
    # With `channel.id` unreadable, every route would seem to be out of scope.
    if {("channel",), ("channel", "id")} & document.faulty:
        return
    kinds: dict[str, str] = {}
    for place, entry in allow_entries(pack, document):
        route, kind = entry.route, entry.kind
        unscoped = missing_scope(pack, entry)
        if (earlier := kinds.setdefault(route.shape(), kind)) != kind:
            document.report(place, f"{route} is under both allow.{earlier} and allow.{kind}. Keep one.")
        elif kind != "write" and route.method in ("PUT", "PATCH", "DELETE"):
            document.report(place, f"{route} would run with no approval. Move it to allow.write.")
        elif kind == "write" and unscoped:
            document.report(place, f"{unscoped} A write must stay in one channel; see channel.id.")
    if (listing := pack.config.channel.list) and pack.route(listing).parameters:
        document.report(("channel", "list"), "channel.list cannot have a parameter: nothing would fill it.")
    _check_environment_names(pack, document)
    for place, fault in channel_faults(pack):
        document.report(place, f"{'.'.join(map(str, place))}: {fault}")
    allowed = {(each.kind, each.route.shape(pack.channel_parameters)) for each in pack.allowed}
    for name, resource in pack.config.resources.items():
        for action in ACTIONS:
            if message := _resource_fault(pack, allowed, name, action):
                document.report(("resources", name, action), f"resources.{name}.{action}: {message}")
        for key, fault in _outcome_faults(pack, allowed, name):
            document.report(("resources", name, key), f"resources.{name}.{key}: {fault}")
        for field in resource.fields:
            if message := _field_fault(pack, document, name, field):
                place = ("resources", name, "fields", field)
                document.report(place, f"resources.{name}.fields.{field}: {message}")
        if (
            resource.filter
            and resource.filter.days
            and (resource.create or resource.update or resource.delete)
        ):
            document.report(
                ("resources", name, "filter", "days"),
                f"resources.{name}.filter.days: a resource that can be written must be read whole.",
            )
        asked = {n for text in resource.find.values() for n in Template(str(text)).parameters}
        if resource.find and not (asked and asked <= set(resource.key)):
            document.report(
                ("resources", name, "find"),
                f"resources.{name}.find: the query must hold a field of the key, and no other, "
                'like {email: "{email}"}.',
            )
    for key, fault in _conversation_faults(pack, allowed, document.data.get("resources") or {}):
        document.report(("conversations", key), f"conversations.{key}: {fault}")


def _conversation_faults(
    pack: Pack, allowed: set[tuple[Kind, str]], declared: Collection[str]
) -> Iterator[tuple[str, str]]:
    if (conversations := pack.config.conversations) is None:
        return
    resources = pack.config.resources
    for key, name in [("resource", conversations.resource), *(("answers", n) for n in conversations.answers)]:
        if name not in declared:
            yield key, f"there is no resource {name}.{did_you_mean(name, declared)}"
    if resource := resources.get(conversations.resource):
        if not (resource.filter and resource.filter.time):
            yield "resource", f"{conversations.resource} needs filter.time, the field with a record's time."
        if resource.single or resource.update or resource.create or resource.delete:
            yield "resource", "it must be a list that is only read, since its replies are masked."
    if conversations.transcript:
        route = pack.route(conversations.transcript)
        if ("read", route.shape(pack.channel_parameters)) not in allowed:
            yield "transcript", f"{route} is not allowed. Add it to allow.read."
        elif len(set(route.parameters) - set(pack.channel_parameters)) != 1:
            yield (
                "transcript",
                "the path needs one parameter besides the channel's, for the conversation's ID.",
            )
    for name, answers in conversations.answers.items():
        if (target := resources.get(name)) is None:
            continue
        if (answers.title and not target.create) or (answers.text and not (target.update or answers.title)):
            yield "answers", f"{name} needs a create route for title, and an update route for text."


def _outcome_faults(pack: Pack, allowed: set[tuple[Kind, str]], name: str) -> Iterator[tuple[str, str]]:
    resource = pack.resource(name)
    if resource.if_match and not resource.get:
        yield "if_match", "it needs a get route, whose reply gives the record's ETag."
    if resource.bulk is None:
        return
    route = pack.route(resource.bulk.create)
    if not (resource.create and resource.key):
        yield "bulk", "it needs a create route and a key, by which each row is checked and looked up."
    elif ("write", route.shape(pack.channel_parameters)) not in allowed:
        yield "bulk", f"{route} is not allowed. Add it to allow.write."
    elif not set(route.parameters) <= {*pack.channel_parameters, *pack.parents(name)}:
        yield "bulk", "the path can have only the parameters that the list's path has."


def _field_fault(pack: Pack, document: Document, name: str, field: str) -> str | None:
    resources = pack.config.resources
    rule, declared = resources[name].fields[field], document.data.get("resources") or {}
    if rule.write_as and "." in field:
        return "write_as belongs on a field at the top of the record."
    if rule.ref and rule.ref not in declared:
        return f"there is no resource {rule.ref}.{did_you_mean(rule.ref, declared)}"
    if rule.ref is None or (target := resources.get(rule.ref)) is None:
        return None
    if target.single or not (rule.by or target.key):
        return f"{rule.ref} needs to be a list with a key, or name one of its fields with by."
    if rule.missing == "create" and not (target.create and target.key == [rule.by or target.key[0]]):
        return f"missing: create needs {rule.ref} to have a create route, and the name as its whole key."
    parents = pack.parents(name)
    if parents[-1:] == [field] and pack.parents(rule.ref) != parents[:-1]:
        return f"{rule.ref} must lie under the same records as {name}, with the same parameter names."
    return None


def _check_environment_names(pack: Pack, document: Document) -> None:
    known, approver = document.data.get("environments"), pack.config.second_approver
    named: list[tuple[Place, str]] = [(("auth", "environments", n), n) for n in pack.config.auth.environments]
    named += [(("second_approver",), name) for name in ([] if isinstance(approver, bool) else approver)]
    for place, name in named:
        if isinstance(known, dict) and name not in known:
            document.report(place, f"There is no environment {name}.{did_you_mean(name, known)}")


def _resource_fault(pack: Pack, allowed: set[tuple[Kind, str]], name: str, action: str) -> str | None:
    resource = pack.resource(name)
    if (text := getattr(resource, action)) is None:
        return None
    route, scope = pack.route(text), pack.channel_parameters
    kinds = ("read", "shared") if action in ("list", "get") else ("write",)
    if not any((kind, route.shape(scope)) in allowed for kind in kinds):
        return f"{route} is not allowed. Add it to allow.{kinds[0]}."
    filled = scope if resource.single else (*scope, *pack.parents(name))
    free = [each for each in route.parameters if each not in filled]
    if resource.single or action == "list":
        only = "only the channel's parameters can be here."
        hint = "" if resource.single else " For a list under another record, give that name a ref in fields."
        return f"nothing would fill {{{free[0]}}}: {only}{hint}" if free else None
    if len(free) > 1:
        return "the path can have one parameter besides the channel's, which the record's ID fills."
    if not free and action in ("get", "delete"):
        return "the path needs a parameter for the record's ID. For one object, set single: true."
    return None
