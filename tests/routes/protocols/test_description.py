"""Schemathesis sends each route what `/openapi.json` allows and what it forbids, and checks the replies.

The seed is fixed. DESKHAND_TEST_EXAMPLES raises the number of requests to each route, for a deeper search.
"""

import os

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from deskhand.routes.http.app import APIS
from deskhand.routes.http.openapi import describe

DESCRIPTION = describe(APIS)
ROUTES = [(method.upper(), path) for path, methods in DESCRIPTION["paths"].items() for method in methods]
EXAMPLES = int(os.environ.get("DESKHAND_TEST_EXAMPLES", "10"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def size():
    """PostgreSQL refuses more than SQLite does: NUL, and integers past a column's range."""
    return "replicas"


@pytest.fixture(scope="module")
def schema():
    return schemathesis.openapi.from_dict(DESCRIPTION)


@pytest.fixture(scope="module")
def admin(server):
    return server.client(role="admin")


def real_id(admin, path):
    """Something that exists, so that requests get past 404 and into the route."""
    kind = path.split("/")[2] if "{id}" in path else None
    if kind not in ("chats", "files", "changes", "agui", "ai-sdk"):
        return {"examples": "rules.en.xlsx", "connections": "sandbox"}.get(kind)
    chat = admin.chat("1001")
    file = admin.upload(chat, "rules.csv", f"title,instruction\n{chat},Hello\n,No title\n")["id"]
    admin.say(chat, "/import rules")
    if path.endswith("/undo"):
        admin.approve(chat)
    return {"files": file, "changes": admin.newest_change(chat)["id"]}.get(kind, chat)


def test_the_server_serves_a_sound_description_with_every_route_explained(admin, schema):
    assert admin.ok("GET", "/openapi.json") == DESCRIPTION
    schema.validate()
    operations = [DESCRIPTION["paths"][path][method.lower()] for method, path in ROUTES]
    assert len({each["operationId"] for each in operations}) == len(ROUTES)
    assert [each["operationId"] for each in operations if not each["description"]] == []


def test_cors_is_off_until_origins_are_set(admin):
    reply = admin.get("/v1/me", headers={"Origin": "https://app.example.com"})
    assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_no_request_gets_a_500_or_an_undescribed_reply(server, admin, model, schema, method, path):
    operation, known = schema[path][method], real_id(admin, path)
    cases = operation.as_strategy()
    if operation.body or operation.query:
        cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

    @seed(1)
    @settings(
        max_examples=EXAMPLES,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.integers(0, 3))
    def check(case, die):
        if known and die < 3:
            case.path_parameters = {"id": known}
        reply = case.call(
            server.url, session, {"Authorization": f"Bearer {admin.key}"}, allow_redirects=False, timeout=60
        )
        case.validate_response(reply, checks=CHECKS)

    with requests.Session() as session:
        session.trust_env = False
        check()
