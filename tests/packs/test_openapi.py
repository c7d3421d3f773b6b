import pytest
import yaml

from deskhand.core.errors import SetupError
from deskhand.packs.loading.yaml_reader import parse_yaml
from deskhand.packs.openapi.spec import FORM, ApiSpec, read_spec
from deskhand.packs.routes import Route
from tests.packs.making import content, openapi, record, write
from tests.support.needs import public_data


def find(document, text, bases=()):
    return ApiSpec(document, bases).operation(Route.parse(text))


@pytest.mark.parametrize(
    ("server", "path", "base", "route"),
    [
        ("/", "/a/{x}", "", "/a/{other}"),
        ("https://h.example/api/v1", "/a/{x}", "/api/v1", "/a/{x}"),
        ("https://h.example/api/v1/", "/a/{x}", "", "/api/v1/a/{x}"),
        ("https://h.example", "/api/v1/a/{x}", "/api/v1/", "/a/{x}"),
        ("https://[host]/api", "/v1/a/{x}", "/api/v1", "/a/{x}"),
        ("https://h.example/{version}", "/a/{x}.json", "", "/v2/a/{y}.json"),
        ("/", "/a/{x}", "", "/a/fixed"),
    ],
)
def test_a_route_finds_its_operation_wherever_the_base_url_ends(server, path, base, route):
    servers = [{"url": server, "variables": {"version": {"default": "v2"}}}]
    document = openapi({path: {"get": {"summary": "Found"}}}, servers=servers)
    assert find(document, f"GET {route}", [base]).summary == "Found"
    assert find(document, f"POST {route}", [base]) is None
    assert find(document, f"GET /b{route}", [base]) is None


def test_a_fixed_segment_wins_over_a_parameter():
    document = openapi({"/a/{id}": {"get": {"summary": "One"}}, "/a/search": {"get": {"summary": "Search"}}})
    assert [find(document, f"GET /a/{end}").summary for end in ("search", "{x}")] == ["Search", "One"]


def test_swagger_2_is_translated():
    def array(name, **more):
        return {"name": name, "in": "query", "type": "array", "items": {"type": "integer"}, **more}

    styles = [
        array("plain"),
        *(array(kind, collectionFormat=kind) for kind in ("multi", "ssv", "pipes", "tsv")),
    ]
    document = {
        "swagger": "2.0",
        "basePath": "/api/v1",
        "definitions": {"Label": record(name="string")},
        "paths": {
            "/a": {
                "get": {"parameters": styles},
                "post": {
                    "parameters": [{"in": "body", "name": "b", "schema": {"$ref": "#/definitions/Label"}}]
                },
                "put": {"parameters": [{"in": "formData", "name": "n", "type": "integer", "required": True}]},
            }
        },
    }
    assert [(p.style, p.explode) for p in find(document, "GET /api/v1/a").parameters] == [
        ("form", False),
        ("form", True),
        ("spaceDelimited", False),
        ("pipeDelimited", False),
        ("tabDelimited", False),
    ]
    post, put = find(document, "POST /a"), find(document, "PUT /a")
    assert (post.body_media_type, post.body_schema) == ("application/json", record(name="string"))
    assert (put.body_media_type, put.body_schema) == (FORM, record("n", n="integer"))


def test_an_operation_inherits_and_overrides_its_paths_parameters():
    shared = [{"$ref": "#/components/parameters/a~1b"}, {"name": "q", "in": "query"}]
    document = openapi(
        {"/a": {"parameters": shared, "get": {"parameters": [shared[1] | {"required": True}]}}}
    )
    document["components"]["parameters"] = {"a/b": {"name": "f", "in": "query", "style": "deepObject"}}
    found = [(p.name, p.style, p.required) for p in find(document, "GET /a").parameters]
    assert found == [("f", "deepObject", False), ("q", "form", True)]


def test_json_is_preferred_among_bodies():
    body = {"content": {**content({}, FORM)["content"], "application/json; charset=utf-8": {}}}
    assert (
        find(openapi({"/a": {"post": {"requestBody": body}}}), "POST /a").body_media_type
        == "application/json"
    )


def test_malformed_parts_of_a_spec_spoil_nothing_else():
    loop = {"$ref": "#/paths/~1loop"}
    odd = {"parameters": [None, {}, loop], "responses": [], "requestBody": {"content": 1}, "tags": "a"}
    paths = {"/loop": loop, "/null": None, "/bad/{": {"get": {}}, "x-note": 1, "/a": {"post": odd}}
    assert [str(operation.route) for operation in ApiSpec(openapi(paths)).operations] == ["POST /a"]


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("s.json", '{\n"openapi": 3,\n}', r"s\.json:3: This is not valid JSON"),
        ("s.json", "[" * 100_000, "nested too deeply"),
        ("s.yaml", "<html>Sign in</html>", "not an API spec"),
        ("s.yaml", "", "not an API spec"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_spec_says_so(tmp_path, name, text, says):
    with pytest.raises(SetupError, match=says):
        read_spec(write(tmp_path, {name: text}) / name)


def test_the_yaml_reader_agrees_with_pyyaml_on_a_real_spec():
    path = public_data("specs/chatwoot-application.yaml")
    text = path.read_text(encoding="utf-8")
    assert parse_yaml(text, path)["components"] == yaml.load(text, yaml.CSafeLoader)["components"]
