"""An export, imported again, changes nothing: for any records that the schema allows."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from deskhand.changes.plan.planner import Planner
from deskhand.core.identity import Caller, Principal
from deskhand.features.export import workbook_of
from deskhand.features.imports.reading import FileImport
from deskhand.files.reading import parse
from deskhand.packs.loader import load_pack
from deskhand.records.listing import Listing
from deskhand.records.reader import Reader
from deskhand.records.snapshot import Snapshot
from deskhand.records.whole import read_shown

AWKWARD = [
    "#CLEAR",
    "\\#CLEAR",
    " #CLEAR ",
    "#N/A",
    "=1+1",
    "007",
    "1.234",
    "1E+15",
    "a, b",
    "[1]",
    "x #1",
    "#2",
    " ",
    "TRUE",
    "가",
    "\u1100\u1161",
    "Pro",
    "pro",
]
texts = st.sampled_from(AWKWARD) | st.text(max_size=12)
numbers = st.floats(allow_nan=False, allow_infinity=False) | st.integers()
decimals = st.from_regex(r"-?(0|[1-9][0-9]{0,19})(\.[0-9]{1,4})?", fullmatch=True)
anything = st.recursive(
    st.none() | st.booleans() | numbers | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)
team_ids = st.integers(1, 5)
TEXT, DECIMAL = {"type": "string"}, {"type": "string", "format": "decimal"}
FIELDS = {
    "name": (TEXT, texts),
    "note": ({"type": ["string", "null"]}, st.none() | texts),
    "seats": ({"type": "integer"}, st.integers()),
    "score": ({"type": "number"}, numbers),
    "price": (DECIMAL, decimals),
    "live": ({"type": "boolean"}, st.booleans()),
    "day": ({"type": "string", "format": "date"}, st.dates().map(str)),
    "seen": (
        {"type": "string", "format": "date-time"},
        st.datetimes(timezones=st.timezones())
        .filter(lambda each: each.utcoffset().total_seconds() % 60 == 0)
        .map(lambda each: each.isoformat()),
    ),
    "plan": ({"enum": ["pro", "Pro", "free", ""]}, st.sampled_from(["pro", "Pro", "free", ""])),
    "words": ({"type": "array", "items": TEXT}, st.lists(texts, max_size=3)),
    "team": ({"type": ["integer", "null"]}, st.none() | team_ids.map(lambda each: {"id": each})),
    "teams": ({"type": "array", "items": {"type": "integer"}}, st.lists(team_ids, max_size=3)),
    "address": (
        {"type": ["object", "null"], "properties": {"city": TEXT, "rent": DECIMAL}},
        st.none() | st.fixed_dictionaries({}, optional={"city": texts, "rent": decimals, "other": anything}),
    ),
    "settings": ({"type": "object"}, st.dictionaries(texts, anything, max_size=2)),
    "free": ({"description": "Any value"}, anything),
}
things = st.lists(
    st.fixed_dictionaries({}, optional={name: each for name, (_, each) in FIELDS.items()}),
    min_size=1,
    max_size=4,
)
CALLER = Caller(Principal(user="mina", role="admin", channels=["one"]), "test", "one")


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    schema = {"type": "object", "properties": {name: each for name, (each, _) in FIELDS.items()}}
    body = {"requestBody": {"content": {"application/json": {"schema": schema}}}}
    paths = {"/things": {"get": {}, "post": body}, "/things/{id}": {"patch": body}, "/teams": {"get": {}}}
    rules = {
        "team": {"ref": "teams"},
        "teams": {"ref": "teams"},
        "plan": {"labels": {"pro": "Professional", "free": "pro"}},
    }
    routes = {"list": "GET /things", "create": "POST /things", "update": "PATCH /things/{id}"}
    config = {
        "name": "things",
        "openapi": "openapi.json",
        "environments": {"test": "http://127.0.0.1"},
        "channel": {"id": "one"},
        "allow": {"read": ["GET /things", "GET /teams"], "write": ["POST /things", "PATCH /things/{id}"]},
        "resources": {
            "things": routes | {"key": ["name"], "fields": rules, "columns": {"address.city": ["City"]}},
            "teams": {"list": "GET /teams", "key": ["name"]},
        },
    }
    folder = tmp_path_factory.mktemp("pack")
    (folder / "openapi.json").write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    (folder / "pack.yaml").write_text(json.dumps(config))
    return load_pack(folder, {})


async def planned_from_export(pack, listed):
    reader = Reader(None, SimpleNamespace(pack=pack, check=lambda *_: None), CALLER)
    for name, records in listed.items():
        shape = reader.shape(name)
        stored = [shape.read({"id": number, **record}) for number, record in enumerate(records, 1)]
        reader.snapshots[name] = Snapshot(shape, Listing(stored), {})
    data = workbook_of({CALLER.channel: await read_shown(reader, "things")}, CALLER, with_channel=False)
    found = FileImport(SimpleNamespace(id="file", name="things.xlsx"))
    await found.read(pack, reader, parse("things.xlsx", data).sheets, "things", None)
    return Planner(reader, "chg_0123456789abcdef", ()).plan_all(0, found.records)


@settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(things=things, names=st.lists(texts, max_size=4))
@example(things=[{"name": "#CLEAR", "teams": [1, 2, 2, 9], "price": "1.234"}], names=["a, b", "a, b"])
@example(things=[{"name": str(each), "free": each} for each in (1e16, 123456789012.25, -1e300)], names=[])
def test_an_export_imports_with_no_change(pack, things, names):
    things[0].setdefault("name", "First")
    items = asyncio.run(
        planned_from_export(pack, {"things": things, "teams": [{"name": each} for each in names]})
    )
    assert [(item.status, item.reason, item.body) for item in items] == [("unchanged", None, None)] * len(
        things
    )
