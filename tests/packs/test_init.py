from collections import UserDict

import pytest

from deskhand.cli.pack import check, init
from deskhand.packs.loader import load_pack
from deskhand.packs.openapi.operations import find_operations
from tests.packs.making import RULES, content, openapi, record, switch_everything_on, write
from tests.support.needs import public_data

ITEMS = {"type": "array", "items": record(id="integer", name="string")}


class AnyVariable(UserDict):
    def get(self, name, default=None):
        return "http://127.0.0.1:9" if name.endswith("_URL") else f"<{name}>"


def started(spec, folder):
    """The pack as it is written, and with every commented line switched on. Both must be sound."""
    assert init(spec, folder) == 0
    assert check(folder, {}, None) == 0
    written = load_pack(folder, AnyVariable())
    assert {(entry.kind, entry.route.method) for entry in written.allowed} == {("read", "GET")}
    assert not written.config.resources
    switch_everything_on(folder)
    assert check(folder, AnyVariable(), None) == 0
    return written, load_pack(folder, AnyVariable())


def from_document(tmp_path, document):
    return started(write(tmp_path, {"spec.json": document}) / "spec.json", tmp_path / "acme")


def test_chatwoot(tmp_path):
    written, full = started(public_data("specs/chatwoot-application.yaml"), tmp_path / "chatwoot")
    assert written.channel_parameters == ("account_id",)
    assert written.config.auth.headers == {"api_access_token": "<CHATWOOT_TOKEN>"}
    assert not any(entry.route.template.startswith("/platform") for entry in written.allowed)
    assert "access_token" in written.config.hide
    assert (full.resource("canned_responses").key, full.resource("labels").items) == (
        ["short_code"],
        "payload",
    )
    assert find_operations(full, "add a label").startswith("POST /api/v1/accounts/{account_id}/labels ")


def test_intercom(tmp_path):
    written, full = started(public_data("specs/intercom-2.16.yaml"), tmp_path / "intercom")
    assert written.config.channel.id == "workspace"
    assert written.config.auth.headers["Authorization"] == "Bearer <INTERCOM_TOKEN>"
    assert full.resource("conversations").paging.next == "pages.next.starting_after"
    assert full.required("articles") == ["title", "author_id"]
    assert find_operations(full, "search conversations").startswith("POST /conversations/search (read)")


def test_twilio(tmp_path):
    written, full = started(public_data("specs/twilio-2010.yaml"), tmp_path / "twilio")
    config = written.config
    assert (config.channel.id, config.channel.id_from, config.hide) == ("{AccountSid}", "sid", ["auth_token"])
    assert (config.paging.style, config.paging.next) == ("url", "next_page_uri")
    assert config.auth.basic.username == "<TWILIO_USERNAME>"
    assert full.path_for(full.resource("queues").update, "AC1", "QU2") == (
        "POST",
        "/2010-04-01/Accounts/AC1/Queues/QU2.json",
    )


def test_swagger_2_with_a_channel_of_two_parameters(tmp_path):
    labels = "/repos/{owner}/{repo}/labels"
    paged = [{"name": name, "in": "query", "type": "integer"} for name in ("page", "limit")]
    body = {"parameters": [{"name": "body", "in": "body", "schema": record("name", name="string")}]}
    token = {"type": "apiKey", "in": "header", "name": "Authorization", "description": 'Prefix with "token".'}
    document = {
        "swagger": "2.0",
        "basePath": "/api/v1",
        "securityDefinitions": {"basic": {"type": "basic"}, "token": token},
        "security": [{"basic": []}, {"token": []}],
        "paths": {
            "/repos/{owner}/{repo}": {"delete": {}},
            labels: {"get": {"parameters": paged, "responses": {"200": {"schema": ITEMS}}}, "post": body},
            f"{labels}/{{id}}": {"patch": body, "delete": {}},
            "/repos/{owner}/{repo}/tokens": {"get": {}},
        },
    }
    written, full = from_document(tmp_path, document)
    assert [str(entry.route) for entry in written.allowed] == [f"GET {labels}"]
    assert written.config.environments == {"production": "http://127.0.0.1:9/api/v1"}
    assert written.config.auth.headers == {"Authorization": "token <ACME_TOKEN>"}
    assert (full.config.paging.style, full.config.paging.size_param) == ("page", "limit")
    assert full.path_for(full.resource("labels").delete, "a/b", 1) == ("DELETE", "/repos/a/b/labels/1")
    assert check(tmp_path / "acme", {}, "DELETE /repos/a/b") == 1


def test_a_channel_called_id_gets_a_name_of_its_own(tmp_path):
    paths = {path: {"get": {}} for path in ("/shops/{id}", "/shops/{id}/items", "/items/{id}")}
    written, _ = from_document(tmp_path, openapi(paths, version="3.1.0"))
    assert [entry.route.template for entry in written.allowed] == [
        "/shops/{shop_id}",
        "/shops/{shop_id}/items",
    ]


@pytest.mark.parametrize(
    ("query", "reply", "headers", "paging"),
    [
        (["since"], {"next": "string"}, {}, ("cursor", "since", "next")),
        (["pageToken"], {"nextPageToken": "string"}, {}, ("cursor", "pageToken", "nextPageToken")),
        (["page"], {"links": record(prev="string", next="string")}, {}, ("url", None, "links.next")),
        (["page"], {}, {"Link": {}}, ("link", None, None)),
        (["offset", "limit"], {}, {}, ("offset", "offset", None)),
        (["since"], {}, {}, ("none", None, None)),
    ],
)
def test_paging_is_guessed(tmp_path, query, reply, headers, paging):
    listing = {
        "parameters": [{"name": name, "in": "query"} for name in query],
        "responses": {"200": content(record(rules=ITEMS, **reply)) | {"headers": headers}},
    }
    found = from_document(tmp_path, openapi({RULES: {"get": listing, "post": {}}}))[0].config.paging
    assert (found.style, found.param, found.next) == paging


def secured(tmp_path, **schemes):
    document = openapi({RULES: {"get": {}}}, security=[{name: [] for name in schemes}])
    document["components"]["securitySchemes"] = schemes
    return from_document(tmp_path, document)[0].config.auth


def test_two_keys_that_go_together_get_a_variable_each(tmp_path):
    schemes = {
        name: {"type": "apiKey", "in": "header", "name": f"x-access-{name}"} for name in ("key", "secret")
    }
    headers = {"x-access-key": "<ACME_ACCESS_KEY>", "x-access-secret": "<ACME_ACCESS_SECRET>"}
    assert secured(tmp_path, **schemes).headers == headers


@pytest.mark.parametrize(
    ("flow", "grant"),
    [("clientCredentials", "client_credentials"), ("authorizationCode", "authorization_code")],
)
def test_oauth_is_guessed(tmp_path, flow, grant):
    flows = {flow: {"tokenUrl": "/token", "authorizationUrl": "https://sso.example/authorize"}}
    oauth2 = secured(tmp_path, oauth={"type": "oauth2", "flows": flows}).oauth2
    assert (oauth2.grant, oauth2.token_url) == (grant, "http://127.0.0.1:9/token")


def test_a_specs_text_stays_text(tmp_path):
    title = "A\nallow: {write: [DELETE /x]}\u2028# ${HOME}"
    listing = {"responses": {"200": content(record(**{"the: rules": ITEMS}))}}
    paths = {RULES: {"get": listing, "post": {"requestBody": content(record(**{"a\nb: c": "string"}))}}}
    _, full = from_document(tmp_path, openapi(paths | {f"{RULES}:run": {"get": {}}}, info={"title": title}))
    assert full.resource("rules").items == '"the: rules"'


@pytest.mark.parametrize("name", ["pack.yaml", "openapi.json"])
def test_nothing_is_ever_overwritten(tmp_path, capsys, name):
    write(tmp_path, {"spec.json": openapi({RULES: {"get": {}}}), f"acme/{name}": "mine"})
    assert init(tmp_path / "spec.json", tmp_path / "acme") == 1
    assert {path.name: path.read_text() for path in (tmp_path / "acme").iterdir()} == {name: "mine"}
    assert "already exists" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "says"), [("gone.json", "No such file"), ("empty.json", "no operations")])
def test_a_useless_spec_leaves_nothing_behind(tmp_path, capsys, name, says):
    write(tmp_path, {"empty.json": openapi({})})
    assert init(tmp_path / name, tmp_path / "acme") == 1
    assert says in capsys.readouterr().err
    assert not (tmp_path / "acme").exists()
