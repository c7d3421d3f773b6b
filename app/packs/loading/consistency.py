"""Whether the parts of `pack.yaml` agree with each other. A pack that fails here does not load."""

from collections.abc import Iterator

from ..config import Resource
from ..pack import Allowed, Kind, Pack
from .documents import Document
from .faults import did_you_mean
from .yaml_reader import Place

ACTIONS = ("list", "get", "create", "update", "delete")


def allow_entries(pack: Pack, document: Document) -> Iterator[tuple[Place, Allowed]]:
    """Each allowed route with its place in the file, where entries that did not parse still count."""
    index, kind = -1, ""
    for entry in pack.allowed:
        index, kind = index + 1 if entry.kind == kind else 0, entry.kind
        while ("allow", kind, index) in document.faulty | document.unset:
            index += 1
        yield ("allow", kind, index), entry


def missing_scope(pack: Pack, entry: Allowed) -> str | None:
    absent = " and ".join(
        f"{{{name}}}" for name in pack.channel_parameters if name not in entry.route.parameters
    )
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
    allowed = {(each.kind, each.route.shape(pack.channel_parameters)) for each in pack.allowed}
    for name, resource in pack.config.resources.items():
        for action in ACTIONS:
            if message := _resource_fault(pack, allowed, resource, action):
                document.report(("resources", name, action), f"resources.{name}.{action}: {message}")


def _check_environment_names(pack: Pack, document: Document) -> None:
    known, approver = document.data.get("environments"), pack.config.second_approver
    named: list[tuple[Place, str]] = [(("auth", "environments", n), n) for n in pack.config.auth.environments]
    named += [(("second_approver",), name) for name in ([] if isinstance(approver, bool) else approver)]
    for place, name in named:
        if isinstance(known, dict) and name not in known:
            document.report(place, f"There is no environment {name}.{did_you_mean(name, known)}")


def _resource_fault(
    pack: Pack, allowed: set[tuple[Kind, str]], resource: Resource, action: str
) -> str | None:
    if (text := getattr(resource, action)) is None:
        return None
    route, scope = pack.route(text), pack.channel_parameters
    kinds = ("read", "shared") if action in ("list", "get") else ("write",)
    if not any((kind, route.shape(scope)) in allowed for kind in kinds):
        return f"{route} is not allowed. Add it to allow.{kinds[0]}."
    free = [name for name in route.parameters if name not in scope]
    if resource.single or action == "list":
        return (
            f"nothing would fill {{{free[0]}}}: only the channel's parameters can be here." if free else None
        )
    if len(free) > 1:
        return "the path can have one parameter besides the channel's, which the record's ID fills."
    if not free and action in ("get", "delete"):
        return "the path needs a parameter for the record's ID. For one object, set single: true."
    return None
