import socket

import pytest

from deskhand.core.calls import Call
from deskhand.guardrails.schema import check_request
from deskhand.packs.openapi.validation import Validation
from deskhand.packs.routes import Route
from tests.packs.making import RULES, content, load, openapi, posting, record, ref

ROUTE = Route("POST", RULES)


def complaints(pack, body=None, **query):
    report = check_request(pack, ROUTE, Call("POST", "/channels/1/rules", query, body))
    return [str(error) for error in report.errors], [str(warning) for warning in report.warnings]


@pytest.mark.parametrize(
    ("schema", "good", "bad", "says"),
    [
        ({"type": "integer"}, 3, "3", 'must be an integer, not "3"'),
        ({"type": "integer"}, 3, True, "must be an integer, not true"),
        ({"maxLength": 2}, "가나", "가나다", "must have at most 2 characters, not 3"),
        ({"enum": ["live", "paused"]}, "live", "on", 'must be one of "live", "paused", not "on"'),
        ({"pattern": r"^\p{L}+$"}, "규칙", "규칙1", r"must match the pattern ^\p{L}+$"),
        ({"type": "string", "nullable": True}, None, 1, "must be a string or null, not 1"),
        ({"type": ["string", "null"]}, None, [], "must be a string or null, not an array"),
        ({"type": "string", "x-nullable": True}, None, {}, "must be a string or null, not an object"),
        ({"enum": ["a"], "nullable": True}, None, "b", 'must be one of "a", null, not "b"'),
        ({"allOf": [ref("Text")], "nullable": True}, None, 1, "must be a string or null, not 1"),
        ({"oneOf": [ref("Text")], "nullable": True}, None, 1, "must be a string or null, not 1"),
        ({**ref("Text"), "minLength": 1}, "a", "", "must have at least 1 characters, not 0"),
        ({"minimum": 0, "exclusiveMinimum": True}, 1, 0, "must be more than 0"),
        ({"exclusiveMaximum": 5}, 4, 5, "must be less than 5"),
        ({"multipleOf": 0.01}, 19.99, 0.001, "must be a multiple of 0.01"),
        ({"not": ref("Text")}, 1, "a", "is not allowed here"),
        (
            {"type": "string", "required": True, "maxLength": "9", "pattern": "("},
            "a",
            1,
            "must be a string, not 1",
        ),
    ],
)
def test_a_complaint_names_the_field_and_the_rule(tmp_path, schema, good, bad, says):
    pack = load(tmp_path, spec=posting(record(a=schema), {"Text": {"type": "string"}}))
    assert complaints(pack, {"a": good}) == ([], [])
    assert complaints(pack, {"a": bad}) == ([f"a {says}"], [])


def test_a_read_only_field_is_not_required_of_a_request(tmp_path):
    schemas = {"Id": {"type": "string", "readOnly": True}, "Base": record(id=ref("Id"), title="string")}
    pack = load(tmp_path, spec=posting({"allOf": [ref("Base"), {"required": ["id", "title"]}]}, schemas))
    assert complaints(pack, {}) == (["title is required"], [])
    assert complaints(pack, {"id": "1", "title": "a"}) == ([], ["id is read-only"])


def test_an_unknown_field_warns_unless_the_spec_says_otherwise(tmp_path):
    closed = record(a="string") | {"additionalProperties": False}
    counts = {"additionalProperties": {"type": "integer"}}
    pack = load(tmp_path, spec=posting(record(title="string", closed=closed, counts=counts, free="object")))
    assert complaints(pack, {"titel": "", "closed": {"zz": 1}, "counts": {"n": "x"}, "free": {"any": 1}}) == (
        ["closed.zz is not in the spec", 'counts.n must be an integer, not "x"'],
        ["titel is not in the spec. Did you mean title?"],
    )


def test_a_pack_can_turn_errors_into_warnings(tmp_path):
    pack = load(tmp_path, "schema_errors: warn", posting(record("title")))
    assert complaints(pack, {}) == ([], ["title is required"])


def test_a_remote_reference_is_never_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        remote = {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"}
        pack = load(tmp_path, spec=posting(record("b", a=remote, c={"contains": remote})))
        assert complaints(pack, {"a": 1, "c": [1]}) == (["b is required"], [])
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_alternative_that_was_meant_is_the_one_explained(tmp_path):
    schemas = {
        "Step": {**record("type", type="string"), "oneOf": [ref("Say"), ref("Wait")]},
        "Say": {"allOf": [ref("Step"), record(type={"enum": ["say"]}, text="string")]},
        "Wait": {"allOf": [ref("Step"), record("seconds", "unit", type={"enum": ["wait"]})]},
    }
    pack = load(tmp_path, spec=posting(record(steps={"type": "array", "items": ref("Step")}), schemas))
    errors, _ = complaints(pack, {"steps": [{"type": "say", "text": "a"}, {"type": "wait"}]})
    assert errors == ["steps[1].seconds is required", "steps[1].unit is required"]


def test_a_cyclic_schema_checks_a_deep_body_and_refuses_an_endless_one(tmp_path):
    tree = {"oneOf": [record(kind, next=ref("Tree"), **{kind: "integer"}) for kind in "abc"]}
    pack = load(tmp_path, spec=posting(ref("Tree"), {"Tree": tree}))

    def nested(depth, body):
        return body if depth == 0 else nested(depth - 1, {"c": 1, "next": body})

    assert complaints(pack, nested(40, {"c": 1})) == ([], [])
    assert complaints(pack, nested(40, {"c": "x"}))[0] == ["next." * 40 + 'c must be an integer, not "x"']
    assert any("nested more than" in error for error in complaints(pack, nested(500, {"c": 1}))[0])


def test_a_query_is_checked_as_it_would_be_sent(tmp_path):
    schemas = {
        "limit": {"type": "integer", "maximum": 50},
        "q": {"type": "string"},
        "open": {"type": "boolean"},
        "ids": {"type": "array", "items": {"type": "integer"}},
    }
    parameters = [{"name": n, "in": "query", "schema": s, "required": n == "q"} for n, s in schemas.items()]
    pack = load(tmp_path, spec=openapi({RULES: {"post": {"parameters": parameters}}}))
    assert complaints(pack, q=5, limit="50", open="true", ids="7") == ([], [])
    assert complaints(pack, {"a": 1}, q=None, limit="51", ids=[1, "x"], limt=1) == (
        ["q is required", "limit must be at most 50", 'ids[1] must be an integer, not "x"'],
        ["limt is not in the spec. Did you mean limit?", "body is not expected by this operation"],
    )


def test_a_form_is_checked_as_text_and_a_required_body_is_missed(tmp_path):
    body = content(record("To", To="string", Count="integer"), "application/x-www-form-urlencoded")
    pack = load(tmp_path, spec=openapi({RULES: {"post": {"requestBody": body | {"required": True}}}}))
    assert complaints(pack, {"To": 821012345678, "Count": "2"}) == ([], [])
    assert complaints(pack) == (["To is required"], [])


def test_complaints_are_few_and_short_whatever_the_body(tmp_path):
    pack = load(tmp_path, spec=posting({"type": "array", "items": {"type": "integer"}}))
    errors, _ = complaints(pack, ["x" * 10_000] * 500)
    assert len(errors) == 20
    assert max(map(len, errors)) < 100


def test_without_a_spec_nothing_is_refused(tmp_path):
    assert check_request(load(tmp_path), ROUTE, Call("POST", "/", body={"a": 1})) == Validation()
