"""`deskhand pack check --live`: compares a pack's resources with what the API returns. It only reads."""

import secrets
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from ..core.calls import Call, Record
from ..core.encryption import Cipher
from ..core.errors import Problem, SetupError, UpstreamError
from ..core.identity import Caller, Principal
from ..packs.access import Paging
from ..packs.config import Resource
from ..packs.loading.faults import Severity
from ..packs.openapi.shapes import step
from ..packs.pack import Pack
from ..packs.routes import Template
from ..packs.starter.access import cursor_parameter, size_parameter
from ..records.filters import Wanted
from ..records.listing import get_record, list_records
from ..records.shape import Shape
from ..upstream.channels import ChannelDirectory
from ..upstream.gateway import Gateway
from ..upstream.next_page import find_next_page
from ..upstream.replies import Reply, pick
from .doctor.api import open_gateway

_READER = Principal(user="pack check", channels=None, role="viewer")
_ID_NAMES = ("id", "uuid", "sid", "pk", "number", "key", "slug", "code", "name")
_KEY_NAMES = ("email", "code", "sku", "slug", "username", "name", "title")


@dataclass(frozen=True, slots=True)
class Finding:
    """What the API showed about one key of a resource. `fix` holds the keys that would mend it."""

    resource: str
    key: str
    message: str
    fix: Record = field(default_factory=dict)
    severity: Severity = "error"


async def check_live(pack: Pack, environment: str, channel: str | None) -> list[Finding]:
    """Checks every resource. A fix is tried on a copy of the pack, so one run also finds what a fault hid."""
    findings: list[Finding] = []
    waiting = list(pack.config.resources)
    while waiting:
        fixed = {}
        async with open_gateway(pack, Cipher(secrets.token_hex())) as (gateway, tokens):
            if tokens.per_user(environment):
                raise SetupError(f"In {environment} each user connects an account, so nothing can be read.")
            caller = Caller(_READER, environment)
            channel = channel or await _first_channel(gateway, caller)
            pack.channel_values(channel)
            for name in waiting:
                tried = {key for each in findings if each.resource == name for key in each.fix}
                found = await _ResourceCheck(gateway, caller.in_channel(channel), name).run()
                findings += [replace(each, fix={}) if tried & each.fix.keys() else each for each in found]
                if fix := {k: v for each in found for k, v in each.fix.items() if k not in tried}:
                    fixed[name] = Resource.model_validate(dict(pack.resource(name)) | fix)
        config = pack.config.model_copy(update={"resources": pack.config.resources | fixed})
        pack, waiting = replace(pack, config=config), list(fixed)
    return findings


async def _first_channel(gateway: Gateway, caller: Caller) -> str:
    for channel in await ChannelDirectory(gateway).list(caller):
        return channel.id
    raise SetupError("Name a channel that has some records: --channel ID.")


class _ResourceCheck:
    """Reads one resource, and stops at the first fault that has a fix: later checks depend on it."""

    def __init__(self, gateway: Gateway, caller: Caller, name: str) -> None:
        self._gateway, self._caller, self._name = gateway, caller, name
        self._resource = gateway.pack.resource(name)
        self._shape = Shape(gateway.pack, name)
        self._paging = self._resource.paging or gateway.pack.config.paging or Paging(style="none")
        self._nested = bool(gateway.pack.parents(name))
        spec = gateway.pack.spec
        self._listing = spec.operation(gateway.pack.route(self._resource.list)) if spec else None

    async def run(self) -> list[Finding]:
        found = []
        try:
            async for finding in self._findings():
                found.append(finding)
                if finding.fix:
                    break
        except Problem as problem:
            found.append(self._finding("list", problem.detail))
        return found

    def _finding(self, key: str, message: str, fix: Any = None, severity: Severity = "error") -> Finding:
        return Finding(self._name, key, message, {} if fix is None else {key: fix}, severity)

    async def _findings(self) -> AsyncIterator[Finding]:
        try:
            recent = self._resource.filter and self._resource.filter.days
            wanted = Wanted.last_days(recent) if recent else None
            listing = await list_records(self._gateway, self._caller, self._name, wanted)
        except UpstreamError as error:
            if error.code != "unexpected_reply" or self._nested or self._resource.single:
                raise
            places = sorted(_lists_in((await self._first_page()).data), key=lambda each: -each[1])
            yield self._finding("items", error.detail, places[0][0] if places else None)
            return
        records = listing.records
        if not listing.complete:
            yield self._finding("paging", str(listing.reason), self._completed(listing.paging))
        if self._resource.single:
            return
        if not records:
            yield self._finding("list", "This channel has none, so little was checked.", severity="note")
            return
        for check in (self._check_paging, self._check_id, self._check_key, self._check_find):
            if finding := await check(records):
                yield finding

    async def _first_page(self, query: Record | None = None, beside: Record | None = None) -> Reply:
        """Reads the first page. A list under other records is read where the record `beside` lies."""
        method, path = self._shape.path(self._resource.list, self._caller.channel or "", None, beside)
        sent = self._paging.send | (query or {})
        call = Call(method, path, {}, sent) if self._paging.send_in == "body" else Call(method, path, sent)
        return await self._gateway.read(self._caller, call, validate=False)

    def _completed(self, paging: Record | None) -> Record | None:
        """Adds the cursor's parameter and the pack's query to paging that a reply suggested."""
        if paging is None:
            return None
        if paging["style"] == "cursor" and self._listing and (name := cursor_parameter(self._listing)):
            paging = paging | {"param": name}
        return paging | self._paging.model_dump(include={"send", "send_in"}, exclude_defaults=True)

    async def _check_paging(self, records: list[Record]) -> Finding | None:
        """Asks for a page of one record, so that a list which is still short shows how it is paged."""
        size = size_parameter(self._listing) if self._listing else None
        if self._paging.style != "none" or size is None or len(records) < 2:
            return None
        reply = await self._first_page({size.name: 1}, records[0])
        page = pick(self._resource.items, reply.data)
        sign = find_next_page(reply, page) if reply.ok and isinstance(page, list) else None
        if sign is None or not sign.certain:
            return None
        message = (
            f"The list fits one page now, but the API pages it by `{sign.place}`, and the pack does not."
        )
        return self._finding("paging", message, self._completed(sign.paging), "warning")

    async def _check_id(self, records: list[Record]) -> Finding | None:
        name = self._resource.id
        others = [each for each in records[0] if each in _ID_NAMES or each.lower().endswith("id")]
        others = [each for each in others if each != name and _is_unique(records, [each])]
        others.sort(key=lambda each: each not in _ID_NAMES[:4] and not each.lower().endswith("id"))
        ids = [self._shape.id_of(record) for record in records]
        if None in ids or len(set(ids)) < len(ids):
            fault = f"{ids.count(None)} of {len(ids)} records have no" if None in ids else "Records share one"
            return self._finding("id", f"{fault} `{name}`.", next(iter(others), None))
        if not self._resource.get:
            return None
        last = records[-1]
        whole = await get_record(self._gateway, self._caller, self._name, ids[-1])
        if whole and self._shape.id_of(whole) == ids[-1]:
            return None
        for key, inner in (whole or {}).items():
            if whole and name not in whole and isinstance(inner, dict) and inner.get(name) == last[name]:
                return self._finding("record", f"`get` nests the record under `{key}`.", step(key))
        message = f"`get` does not return the record whose `{name}` it is given."
        for other in [] if self._nested else others:
            try:
                whole = await get_record(self._gateway, self._caller, self._name, last[other])
            except UpstreamError:
                continue
            if whole and whole.get(other) == last[other]:
                return self._finding("id", message, other)
        return self._finding("id", message)

    async def _check_key(self, records: list[Record]) -> Finding | None:
        key, keys = self._resource.key, [self._shape.key_of(record) for record in records]
        counts = Counter(keys)
        shared = [record for record, each in zip(records, keys, strict=True) if each and counts[each] > 1]
        if not key and not self._resource.create:
            return None
        if not key:
            message = "There is no key, so an import cannot tell which rows are already there."
        elif not any(keys):
            message = f"No record has a value for {', '.join(key)}."
        elif shared:
            message = (
                f"{len(shared)} of {len(records)} records share their key with another, such as "
                f"{self._shape.label(shared[0])!r}. An import cannot tell such records apart."
            )
        else:
            return None
        hidden, writable = self._gateway.pack.config.hide, self._gateway.pack.fields(self._name)
        names = [n for n in records[0] if n != self._resource.id and n not in hidden]
        names = [n for n in names if isinstance(records[0][n], str) and (n in writable or n in _KEY_NAMES)]
        names = sorted(names or [n for n in records[0] if n in _KEY_NAMES], key=lambda n: n not in _KEY_NAMES)
        choices = [[name] for name in names if name in _KEY_NAMES or len(names) == 1]
        choices += [list(pair) for pair in combinations(names[:8], 2)]
        better = next((each for each in choices if each != key and _is_unique(records, each)), None)
        finding = self._finding("key", message, better, "warning" if shared or not key else "error")
        # A look-up may only use fields of the key.
        if better and self._resource.find and not set(key) <= set(better):
            return replace(finding, fix=finding.fix | {"find": {}})
        return finding

    async def _check_find(self, records: list[Record]) -> Finding | None:
        """Looks up a listed record. A look-up that misses it would make an import create it again."""
        last, resource = records[-1], self._resource
        values = dict(zip(resource.key, self._shape.key_values(last), strict=False))
        if not resource.find or self._nested or not all(values.values()):
            return None
        texts = {name: str(value) for name, value in values.items()}
        query = {n: Template(t).fill(texts) if isinstance(t, str) else t for n, t in resource.find.items()}
        page = pick(resource.items, (await self._first_page(query)).data)
        ids = [each.get(resource.id) for each in page if isinstance(each, dict)] if page else []
        if last.get(resource.id) not in ids:
            return self._finding("find", "The look-up does not find a record that the list has.", {})
        if len(ids) == len(records) > 2:
            return self._finding("find", "The look-up returns the whole list.", {}, "warning")
        return None


def _is_unique(records: list[Record], names: list[str]) -> bool:
    """Says whether every record has these fields, and no two records agree in all of them."""
    rows = [[record.get(name) for name in names] for record in records]
    filled = all(isinstance(value, str | int) and value != "" for row in rows for value in row)
    return filled and len({str(row).casefold() for row in rows}) == len(rows)


def _lists_in(data: Any, place: str = "", depth: int = 3) -> Iterator[tuple[str, int]]:
    """Yields the JMESPath and the length of each list of objects in a reply."""
    if isinstance(data, list) and all(isinstance(each, dict) for each in data):
        yield place or "@", len(data)
    elif isinstance(data, dict) and depth:
        for name, inner in data.items():
            yield from _lists_in(inner, f"{place}.{step(name)}".removeprefix("."), depth - 1)
