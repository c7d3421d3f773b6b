"""The sandbox, over HTTP."""

import logging
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from jsonschema import Draft202012Validator

from deskhand.sandbox import create_app
from tests.support.sandbox import SECRET, sandbox, sign_in

RULES = "/channels/1003/rules"
TASK = {"name": "T", "trigger": "t", "start": "a", "nodes": [{"id": "a", "type": "message", "text": "Hi"}]}


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    with sandbox(tmp_path_factory.mktemp("sandbox")) as running:
        yield running


def test_fifty_channels_come_in_pages(box):
    first = box.http.get("/channels", params={"limit": 25}).json()
    second = box.http.get("/channels", params={"limit": 25, "cursor": first["next"]}).json()
    channels = first["channels"] + second["channels"]
    assert [channel["id"] for channel in channels] == [str(number) for number in range(1001, 1051)]
    assert second["next"] is None
    assert len({channel["name"] for channel in channels}) == 50


def test_the_sample_records_obey_the_served_spec(box):
    components = box.http.get("/openapi.json").json()["components"]
    for resource, name in (("rules", "NewRule"), ("knowledge", "NewKnowledge"), ("tasks", "NewTask")):
        validator = Draft202012Validator({**components["schemas"][name], "components": components})
        records = [record for channel in range(1001, 1051) for record in box.records(channel, resource)]
        assert len(records) > 100
        for record in records:
            validator.validate({key: value for key, value in record.items() if key != "id"})


def test_the_routes_are_those_of_the_spec(box, tmp_path):
    paths = box.http.get("/openapi.json").json()["paths"]
    described = {(method.upper(), path) for path in paths for method in paths[path] if method != "parameters"}
    routes = create_app(tmp_path / "data.db", client_secret=SECRET).routes
    served = {(method, route.path) for route in routes for method in route.methods - {"HEAD"}}
    assert served - described == {("GET", "/openapi.json"), ("POST", "/oauth/token")}
    assert described <= served


@pytest.mark.parametrize(
    ("resource", "values", "change"),
    [
        ("rules", {"title": "환불", "instruction": "7일 이내"}, {"state": "paused"}),
        ("knowledge", {"title": "Q", "body": "A"}, {"enabled": False}),
        ("tasks", TASK, {"state": "published"}),
    ],
)
def test_a_record_is_created_changed_and_deleted(box, resource, values, change):
    record = box.create(1004, resource, **values)
    path = f"/channels/1004/{resource}/{record['id']}"
    assert record.items() >= values.items()
    assert box.http.patch(path, json=change).json() == box.http.get(path).json() == record | change
    assert box.http.get(path.replace("1004", "1005")).status_code == 404
    assert box.http.delete(path).status_code == 204
    assert [box.http.request(m, path, json={}).status_code for m in ("GET", "PATCH", "DELETE")] == [404] * 3


def test_a_repeated_post_makes_a_second_record(box):
    made = [box.create(1006, "rules", title="Twice", instruction="x") for _ in range(2)]
    assert box.records(1006, "rules")[-2:] == made
    assert made[0]["id"] != made[1]["id"]


def test_null_restores_an_optional_field(box):
    rule = box.create(1007, "rules", title="T", instruction="x")
    path = f"/channels/1007/rules/{rule['id']}"
    assert box.http.patch(path, json={"handoff": "If angry"}).json()["handoff"] == "If angry"
    assert box.http.patch(path, json={"handoff": None}).json() == rule
    assert box.http.patch(path, json={"title": None}).status_code == 422


def test_deleting_while_paging_skips_nothing(box):
    rules = box.records(1008, "rules")
    page = box.http.get("/channels/1008/rules", params={"limit": 2}).json()
    box.http.delete(f"/channels/1008/rules/{rules[1]['id']}").raise_for_status()
    assert box.http.get("/channels/1008/rules", params={"cursor": page["next"]}).json()["rules"] == rules[2:]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"title": "T"}', 422, "instruction"),
        ('{"title": "T", "instruction": "x", "colour": 1}', 422, "colour"),
        ('{"title": "T", "instruction": "' + "가" * 2001 + '"}', 422, "maxLength 2000"),
        ('{"title": "T", "instruction": "x", "state": "on"}', 422, "state"),
        ("[]", 422, "object"),
        ('{"title": "\\ud800", "instruction": "x"}', 400, "JSON"),
        ('{"title": NaN}', 400, "JSON"),
        ("[" * 5000, 400, "JSON"),
        ("", 400, "JSON"),
    ],
    ids=range(9),
)
def test_a_bad_body_is_refused_with_its_cause(box, body, status, cause):
    reply = box.http.post(RULES, content=body)
    assert reply.status_code == status
    assert cause in reply.json()["message"]
    assert box.records(1003, "rules") == []


@pytest.mark.parametrize("query", ["limit=0", "limit=501", "limit=ten", "cursor=7", "cursor=c" + "9" * 30])
def test_bad_paging_is_refused(box, query):
    assert box.http.get(f"{RULES}?{query}").status_code == 400


def test_the_routes_that_the_pack_forbids_really_work(tmp_path):
    with sandbox(tmp_path) as box:
        assert box.http.get("/channels/1001/billing").json()["card_last4"]
        assert box.http.delete("/channels/1001").status_code == 204
    with sandbox(tmp_path) as box:
        assert box.http.get("/channels/1001/rules").status_code == 404


def test_only_the_client_gets_a_token_and_only_a_token_gets_in(box):
    assert sign_in(box.url, "틀린 비밀").json() == {"error": "invalid_client"}
    by_basic = box.http.post(
        "/oauth/token", data={"grant_type": "client_credentials"}, auth=("deskhand", SECRET)
    )
    token = by_basic.json()["access_token"]
    for sent, status in ((token, 200), ("9" + token, 401), ("nonsense", 401)):
        assert box.http.get(RULES, headers={"Authorization": f"Bearer {sent}"}).status_code == status


def test_a_token_expires(box, monkeypatch):
    later = time.time() + 3601
    monkeypatch.setattr("deskhand.sandbox.access.time.time", lambda: later)
    assert box.http.get(RULES).status_code == 401


def test_past_the_rate_limit_nothing_is_written(tmp_path):
    with sandbox(tmp_path, requests_per_second=0.01) as box:
        first, second = (box.http.post(RULES, json={"title": "T", "instruction": "x"}) for _ in range(2))
    assert (first.status_code, second.status_code) == (201, 429)
    assert 1 <= int(second.headers["retry-after"]) <= 100
    with sandbox(tmp_path) as box:
        assert box.records(1003, "rules") == [first.json()]


def test_it_logs_nothing_and_leaves_logging_as_it_was(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    with sandbox(tmp_path) as box:
        box.records(1001, "rules")
        logging.getLogger("uvicorn.access").info("another server")
    assert [r.message for r in caplog.records if r.name.startswith("uvicorn")] == ["another server"]


def test_two_processes_share_data_and_tokens_and_both_outlive_them(tmp_path):
    command = [sys.executable, "-m", "deskhand.sandbox", "--data", tmp_path / "sandbox.db", "--client-secret"]
    with subprocess.Popen([*command, SECRET], stdout=subprocess.PIPE, text=True) as process:
        try:
            with sandbox(tmp_path) as box, ThreadPoolExecutor(4) as pool:
                urls, headers = [box.url, process.stdout.readline().strip()], box.http.headers

                def post(number):
                    rule = {"title": str(number), "instruction": "x"}
                    return box.http.post(urls[number % 2] + RULES, json=rule).status_code

                assert set(pool.map(post, range(40))) == {201}
        finally:
            process.kill()
    with sandbox(tmp_path) as box:
        rules = httpx2.get(f"{box.url}{RULES}?limit=100", headers=headers, trust_env=False).json()["rules"]
    assert sorted(int(rule["title"]) for rule in rules) == list(range(40))
