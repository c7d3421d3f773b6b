"""What the gateway makes of a 2xx."""

import pytest
from aiohttp import web

from deskhand.core.calls import Call
from deskhand.core.errors import SetupError, UpstreamError
from deskhand.records.listing import list_records
from tests.upstream.mocks import RULES, WRITE, make_pack, reply, user

RESOURCE = {"list": f"GET {RULES}", "items": "data", "create": f"POST {RULES}", "key": ["title"]}


@pytest.mark.parametrize(
    ("success", "answer", "outcome"),
    [
        (None, {"success": False}, "failed"),
        (None, {"id": 1, "success": False}, "unknown"),
        (None, lambda _: reply({"ok": False}, 202), "failed"),
        ("ok", {"id": 1}, "unknown"),
        ("ok", {"ok": 0}, "failed"),
        ("ok", lambda _: web.Response(status=204), "done"),
        ("ok", lambda _: web.Response(text="ERROR"), "unknown"),
        ("state == 'saved'", lambda _: reply({"state": "queued"}, 202), "accepted"),
        (None, lambda _: web.Response(text=" <!doctype html>", status=202), "web_page"),
        (None, lambda _: web.Response(text="<ok/>", content_type="application/xml"), "done"),
    ],
)
async def test_a_write(api, connect, success, answer, outcome):
    api.script = [answer]
    assert (await connect(writes={"success": success}).write(user(), WRITE)).outcome == outcome


@pytest.mark.parametrize(
    ("address", "job"),
    [
        ("{base}/v1/jobs/7?view=short", Call("GET", "/jobs/7", {"view": "short"})),
        ("jobs/7", Call("GET", "/channels/1/jobs/7")),
        ("/v2/jobs/7", None),
        ("{other}/v1/jobs/7", None),
    ],
)
async def test_a_jobs_address_counts_only_under_the_base_url(api, connect, closed_url, address, job):
    api.script = [reply(status=202, Location=address.format(base=api.url, other=closed_url))]
    gateway = connect(f"{api.url}/v1", resources={"rules": RESOURCE | {"job": {"done": "done"}}})
    assert (await gateway.write(user(), WRITE)).job == job


@pytest.mark.parametrize(("success", "refusal"), [(None, {"ok": False}), ("code == 'OK'", {"code": "NO"})])
async def test_a_refused_read_is_not_an_empty_list(api, connect, success, refusal):
    api.script = [{"data": []}, {"data": [], "error": "expired"} | refusal]
    gateway = connect(resources={"rules": RESOURCE | {"success": success}})
    assert (await list_records(gateway, user(), "rules")).complete
    with pytest.raises(UpstreamError, match="expired"):
        await list_records(gateway, user(), "rules")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"if_match": True}, "needs a get route"),
        ({"bulk": {"create": f"POST {RULES}/bulk"}}, "allow.write"),
        ({"bulk": {"create": f"POST {RULES}"}, "key": []}, "a key"),
        ({"job": {"done": "a["}}, "not a JMESPath"),
    ],
)
def test_a_key_that_cannot_work_stops_the_pack(tmp_path, keys, cause):
    with pytest.raises(SetupError, match=cause):
        make_pack(tmp_path, resources={"rules": RESOURCE | keys})
