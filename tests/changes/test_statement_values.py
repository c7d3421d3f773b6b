"""Statements over a pack with no spec, whose records have references, labels, decimals and nested values."""

import json
from pathlib import Path

import pytest

from tests.changes.job import Job, counts
from tests.changes.test_statements import bodies, proposed, rows
from tests.support.server import serving


def resource(name, **keys):
    many = f"/channels/{{channel_id}}/{name}"
    routes = {"list": f"GET {many}", "get": f"GET {many}/{{id}}", "update": f"PATCH {many}/{{id}}"}
    return {**routes, "create": f"POST {many}", "items": "items", "key": ["name"], **keys}


FIELDS = {"team": {"ref": "teams"}, "plan": {"labels": {"pro": "Professional"}}, "price": {"type": "decimal"}}
ONE_PAGE = {
    "style": "cursor",
    "param": "cursor",
    "next": "next",
    "size_param": "limit",
    "size": 2,
    "max_pages": 1,
}
RESOURCES = {
    "customers": resource("customers", fields=FIELDS, read_only=["created"]),
    "teams": resource("teams"),
    "events": resource("events", paging=ONE_PAGE),
}


@pytest.fixture(scope="module")
def server(desk_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")
    allow = {
        kind: [each[route] for each in RESOURCES.values() for route in routes]
        for kind, routes in (("read", ("list", "get")), ("write", ("create", "update")))
    }
    pack = desk_server.pack(folder / "pack", resources=RESOURCES, allow=allow, openapi=None)
    Path(pack["DESKHAND_PACK"], "openapi.json").unlink()
    with serving(folder, pack) as running:
        yield running


@pytest.fixture
def job(server, desk):
    return Job(server, desk)


def test_names_labels_and_decimals_are_as_a_person_writes_them(job):
    sales, support = job.add("teams", name="Sales"), job.add("teams", name="Support")
    job.add("customers", name="a", team=sales["id"], plan="pro", price="1200.50")
    job.add("customers", name="b", team=None, plan="pro", price="900.123456789012345678")
    assert rows(job, "SELECT name, team, plan FROM api.customers WHERE price > 1000") == [
        ["a", "Sales", "Professional"]
    ]
    sql = """UPDATE api.customers SET team = 'support', price = price * 1.1 WHERE team = 'Sales';
        UPDATE api.customers SET team = 'Sale' WHERE name = 'b'"""
    moved, misnamed = job.items(proposed(job, sql))
    assert moved["body"] == {"team": support["id"], "price": "1320.55"}
    assert misnamed["status"] == "quarantined" and "nearest: Sales" in misnamed["reason"]
    assert list(misnamed["values"]) == ["team"]


def test_a_changed_object_keeps_its_hidden_and_untouched_parts(job):
    hooks = [{"url": "a", "secret": "s3cret-a"}, {"url": "b", "secret": "s3cret-b"}]
    job.add("customers", name="a", meta={"n": 1.0, "big": 2**70, "on": True, "secret": "s3cret"}, hooks=hooks)
    sql = "UPDATE api.customers SET meta = json_set(meta, '$.on', false), hooks = json_remove(hooks, '$[0]')"
    assert "s3cret" not in json.dumps(job.items(proposed(job, sql)))
    job.approve()
    [body] = bodies(job)
    assert body["hooks"] == hooks[1:]
    assert (
        json.dumps(body["meta"], sort_keys=True)
        == f'{{"big": {2**70}, "n": 1.0, "on": false, "secret": "s3cret"}}'
    )


def test_replace_goes_into_objects_and_leaves_keys_and_references(job):
    team = job.add("teams", name="old")
    job.add(
        "customers", name="a", team=team["id"], created="old", meta={"old": ['an "old" one', 1], "id": "old"}
    )
    [item] = job.items(proposed(job, 'old "a \\"new\\"" customers', "/replace"))
    assert item["body"] == {"meta": {"old": ['an "a "new"" one', 1], "id": "old"}}


def test_broken_json_and_read_only_fields_quarantine_their_rows(job):
    for name in "abc":
        job.add("customers", name=name, meta={"n": 1}, created="today", active=True)
    sql = """UPDATE api.customers SET meta = '{"n": ' WHERE name = 'a';
        UPDATE api.customers SET created = 'never' WHERE name = 'b';
        UPDATE api.customers SET active = 0, meta = NULL WHERE name = 'c'"""
    broken, fixed, cleared = job.items(proposed(job, sql))
    assert "not valid JSON" in broken["reason"] and fixed["reason"] == "created is read-only"
    assert json.dumps(cleared["body"]) == '{"meta": null, "active": false}'


def test_an_incomplete_list_is_named_in_a_query_and_refuses_a_write(job):
    for name in "abc":
        job.add("events", name=name)
    events = job.say("/query SELECT count(*) FROM api.events")
    [shown] = events.activities("sql")
    assert shown["rows"] == [[2]] and "incomplete" in shown["warnings"][0] and "incomplete" in events.text
    for line in ("/change UPDATE api.events SET name = 'z' WHERE name = 'a'", "/replace a z"):
        events = job.say(line)
        assert "could not be read" in events.text and not events.activities("change_set")


def test_a_field_that_the_list_leaves_out_is_read_only_when_it_is_needed(job, monkeypatch):
    for name in "abc":
        job.add("teams", name=name, about="old")
    read, singly = job.desk._read, []

    def summarised(channel, name, record_id, query):
        reply = read(channel, name, record_id, query)
        singly.extend([record_id] if record_id else [])
        reply.text = reply.text if record_id else reply.text.replace(', "about": "old"', "")
        return reply

    monkeypatch.setattr(job.desk, "_read", summarised)
    assert rows(job, "SELECT count(*) FROM api.teams") == [[3]] and len(singly) == 1
    assert counts(proposed(job, "UPDATE api.teams SET about = replace(about, 'old', 'new')")) == {
        "pending": 3
    }
