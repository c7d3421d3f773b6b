"""How a record travels, for the shapes of API that the real test servers do not have."""

import json

import pytest

from deskhand.core.calls import Call
from deskhand.guardrails.schema import check_request
from deskhand.packs.loader import load_pack, read_pack
from deskhand.records.shape import Shape

TEXT = {"type": "string"}


def write_pack(folder, **things):
    owner = {"type": "object", "properties": {"id": {"type": "integer"}}}
    fields = {"FriendlyName": TEXT, "seats": TEXT, "code": TEXT, "assignee": owner}
    record = {"type": "object", "properties": fields, "required": ["FriendlyName"]}
    schema = {"type": "object", "properties": {"data": record}}
    post = {"requestBody": {"content": {"application/json": {"schema": schema}}}}
    config = {
        "name": "things",
        "openapi": "openapi.json",
        "environments": {"test": "http://127.0.0.1"},
        "channel": {"id": "one"},
        "allow": {"read": ["GET /things", "GET /users"], "write": ["POST /things"]},
        "resources": {
            "things": {"list": "GET /things", "create": "POST /things", "key": ["name"]} | things,
            "users": {"list": "GET /users", "key": ["login"]},
        },
    }
    (folder / "openapi.json").write_text(
        json.dumps({"openapi": "3.1.0", "paths": {"/things": {"post": post}}})
    )
    (folder / "pack.yaml").write_text(json.dumps(config))
    return folder


@pytest.fixture
def pack(tmp_path):
    fields = {
        "name": {"write_as": "FriendlyName"},
        "owner": {"ref": "users", "write_as": "assignee.id"},
        "seats": {"type": "integer"},
    }
    return load_pack(write_pack(tmp_path, wrap="data", fields=fields), {})


def test_a_record_is_wrapped_and_written_under_other_names(pack):
    shape, record = Shape(pack, "things"), {"name": "Line", "owner": 3}
    body = shape.request(record, None)
    assert body == {"data": {"FriendlyName": "Line", "assignee": {"id": 3}}}
    assert (shape.required, shape.read(shape.unwrapped(body))) == (["name"], record)
    reply = {"data": {"id": 9, "name": "Line", "owner": {"id": 3, "login": "mina"}}}
    assert shape.from_reply(reply) == {"id": 9, **record}


def test_the_packs_type_overrides_the_specs_for_that_field_alone(pack):
    call = Call("POST", "/things", body={"data": {"FriendlyName": "Line", "seats": 5, "code": 5}})
    assert [each.field for each in check_request(pack, pack.route("POST /things"), call).errors] == [
        "data.code"
    ]


@pytest.mark.parametrize(
    ("things", "said"),
    [
        ({"fields": {"owner": {"ref": "user"}}}, "Did you mean users?"),
        ({"fields": {"owner": {"ref": "users", "missing": "create"}}}, "to have a create route"),
        ({"fields": {"owner": {"by": "login"}}}, "need a ref"),
        ({"find": {"q": "{code}"}}, "must hold a field of the key"),
    ],
)
def test_a_wrong_description_is_refused_with_its_cause(tmp_path, things, said):
    faults = read_pack(write_pack(tmp_path, **things), {}, need_variables=True).faults
    assert any(said in fault.message for fault in faults), faults
