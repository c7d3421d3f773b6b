import asyncio
import base64
import gzip
import json

import pytest
from aiohttp import web

from deskhand.core.calls import Call, CallOutcome
from deskhand.core.errors import BadInput, Blocked, UpstreamError
from deskhand.upstream.auth.tokens import known_secrets
from tests.upstream.mocks import READ, RULES, WRITE, Api, hang_up, reply, user

KEY = "k3y/with+odd=chars"


async def never(_):
    await asyncio.Event().wait()


async def test_a_read_goes_under_the_base_path_and_is_audited(api, connect, audit):
    api.script = [{"title": "환불"}]
    got = await connect(f"{api.url}/api/v1/").read(
        user(), Call("GET", "/channels/1/rules/가 1%3Fb", {"q": "a&b"})
    )
    assert (got.ok, got.data) == (True, {"title": "환불"})
    assert api.seen[0].target == "/api/v1/channels/1/rules/%EA%B0%80%201%3Fb?q=a%26b"
    assert audit == [CallOutcome("GET", "/channels/1/rules/%EA%B0%80%201%3Fb", "ok", 200)]


async def test_a_blocked_call_is_audited_and_never_sent(api, connect, audit):
    gateway = connect(auth={"headers": {"x-key": KEY}})
    for call in (WRITE, Call("GET", "/channels/2/rules"), Call("GET", f"/\0\ud800/{KEY}?key=1")):
        with pytest.raises(Blocked):
            await gateway.read(user(), call)
    with pytest.raises(Blocked):
        gateway.check(user(), Call("DELETE", "/channels/1"))
    assert [each.outcome for each in audit] == ["blocked"] * 4
    assert audit[2].path == r"/\x00\ud800/[redacted]"
    assert api.seen == []


async def test_a_write_is_checked_again(api, connect):
    gateway = connect()
    for who, call in ((user(channels=("2",)), WRITE), (user(), READ)):
        with pytest.raises(Blocked):
            await gateway.write(who, call)
    assert api.seen == []


async def test_a_request_that_does_not_fit_the_spec_says_where(connect):
    schema = {"type": "object", "required": ["title"], "properties": {"title": {"type": "string"}}}
    operation = {"requestBody": {"content": {"application/json": {"schema": schema}}}}
    gateway = connect(spec={"openapi": "3.0.0", "paths": {RULES: {"post": operation}}})
    with pytest.raises(BadInput, match="title is required"):
        gateway.check(user(), Call("POST", WRITE.path, body={}))
    permit = gateway.check(user(), Call("POST", WRITE.path, body={"title": "a", "colour": "red"}))
    assert "colour" in permit.warnings[0]


async def test_a_read_retries_what_may_pass(api, connect, audit):
    api.script = [reply(status=503), hang_up, reply(status=429, Retry_After=0.01), {"ok": 1}]
    assert (await connect().read(user(), READ)).data == {"ok": 1}
    assert [each.outcome for each in audit] == ["ok"]


@pytest.mark.parametrize(("status", "attempts"), [(500, 4), (404, 1), (401, 1)])
async def test_a_read_gives_up_with_the_last_answer(api, connect, status, attempts):
    api.answer = lambda _: reply({"message": "안 됩니다"}, status)
    got = await connect().read(user(), READ)
    assert (got.ok, got.reason, len(api.seen)) == (False, f"The API answered {status}: 안 됩니다", attempts)


async def test_an_api_that_is_down(connect, closed_url, audit):
    gateway = connect(closed_url)
    with pytest.raises(UpstreamError, match="no connection"):
        await gateway.read(user(), READ)
    assert (await gateway.write(user(), WRITE)).outcome == "not_sent"
    assert [each.outcome for each in audit] == ["error"]


async def test_a_redirect_is_not_followed(api, connect):
    async with Api() as elsewhere:
        api.answer = lambda _: reply(status=307, Location=f"{elsewhere.url}/rules/?signature=abc")
        gateway = connect()
        with pytest.raises(UpstreamError, match=r"a redirect to /rules/\. "):
            await gateway.read(user(), READ)
        assert (await gateway.write(user(), WRITE)).outcome == "failed"
        assert elsewhere.seen == []


async def test_a_reply_is_bounded_after_decompression(api, connect, audit):
    api.answer = lambda _: web.Response(
        body=gzip.compress(b" " * 2_000_000), headers={"Content-Encoding": "gzip"}
    )
    gateway = connect(limits={"reply_bytes": 100_000})
    with pytest.raises(UpstreamError, match=r"larger than 0\.1 MB"):
        await gateway.read(user(), READ)
    assert (await gateway.write(user(), WRITE)).outcome == "done"
    assert [each.outcome for each in audit] == ["error"]


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (lambda _: reply({"id": 1}, 201), "done"),
        (lambda _: web.Response(status=204, content_type="application/json"), "done"),
        (lambda _: web.Response(text="<p>Saved"), "done"),
        (lambda _: reply(status=422), "failed"),
        (lambda _: reply(status=401), "failed"),
        (lambda _: reply(status=429), "throttled"),
        (lambda _: reply(status=502), "unknown"),
        (lambda _: web.Response(status=400, text="[" * 100_000), "failed"),
        (hang_up, "unknown"),
    ],
)
async def test_a_write_is_sent_once_whatever_happens(api, connect, audit, method, answer, outcome):
    gateway = connect()
    # The connection is left open, since HTTP clients like to resend on one that they reuse.
    await gateway.read(user(), READ)
    api.answer = answer
    result = await gateway.write(
        user(), Call(method, WRITE.path + ("" if method == "POST" else "/7"), body={})
    )
    assert (result.outcome, len(api.seen), len(audit)) == (outcome, 2, 1)
    assert (result.reason is None) == (outcome == "done")


async def test_a_write_that_times_out_is_unknown(api, connect):
    api.answer = never
    result = await connect(limits={"timeout": 0.3}).write(user(), WRITE)
    assert (result.outcome, result.reason) == (
        "unknown",
        "The request was sent, but no answer came within 0.3 s.",
    )


async def test_a_cancelled_read_is_audited(api, connect, audit):
    arrived = asyncio.Event()
    api.answer = lambda seen: arrived.set() or never(seen)
    task = asyncio.create_task(connect().read(user(), READ))
    await arrived.wait()
    task.cancel()
    await asyncio.wait([task])
    assert [each.outcome for each in audit] == ["unknown"]


async def test_the_idempotency_key_goes_in_the_packs_header(api, connect):
    await connect(writes={"idempotency_header": "Idempotency-Key"}).write(user(), WRITE, "item-1")
    assert (api.seen[0].headers["Idempotency-Key"], api.seen[0].json) == ("item-1", WRITE.body)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"message": f"bad key {KEY}"}),
        json.dumps({"message": f"bad key {KEY}"}).replace("/", "\\/").replace("+", "\\u002B"),
        f"<p>bad key {KEY}",
        "<p>bad key k3y%2Fwith%2Bodd%3Dchars",
    ],
)
async def test_an_echoed_credential_is_scrubbed(api, connect, text):
    api.answer = lambda _: web.Response(status=400, text=text)
    gateway = connect(auth={"headers": {"Authorization": f"token {KEY}"}})
    for result in (await gateway.read(user(), READ), await gateway.write(user(), WRITE)):
        assert result.reason.endswith("bad key [redacted]")
        assert "k3y" not in repr(result)


async def test_a_reason_leaves_out_hidden_fields(api, connect):
    api.script = [reply({"errors": [{"field": "title", "email": "a@example.com"}]}, 422)]
    result = await connect(hide=["email"]).write(user(), WRITE)
    assert result.reason == 'The API answered 422: [{"field": "title"}]'


async def test_each_environment_has_its_own_credentials(api, connect):
    auth = {
        "headers": {"x-access-key": KEY, "Accept": "application/vnd.api+json"},
        "environments": {"staging": {"basic": {"username": "account-1", "password": "비밀-password"}}},
    }
    gateway = connect(environments={"production": api.url, "staging": api.url}, auth=auth)
    await gateway.read(user(), READ)
    await gateway.read(user(environment="staging"), READ)
    production, staging = (seen.headers for seen in api.seen)
    basic = base64.b64encode("account-1:비밀-password".encode()).decode()
    assert (production["x-access-key"], production.getall("Accept")) == (KEY, ["application/vnd.api+json"])
    assert (staging["Authorization"], staging.get("x-access-key")) == (f"Basic {basic}", None)
    assert set(known_secrets(gateway.pack)) == {KEY, basic, "비밀-password"}
    assert KEY not in repr(gateway.pack.config) and "password" not in repr(gateway.pack.config)


async def test_no_cookie_is_kept_and_no_proxy_is_used_for_loopback(api, connect, closed_url, monkeypatch):
    monkeypatch.setenv("http_proxy", closed_url)
    monkeypatch.setenv("no_proxy", "")
    api.script = [reply(Set_Cookie="session=mina")]
    gateway = connect(api.url.replace("127.0.0.1", "localhost"))
    await gateway.read(user(), READ)
    await gateway.read(user("joon"), READ)
    assert "Cookie" not in api.seen[1].headers


async def test_other_hosts_go_through_the_proxy(api, connect, monkeypatch):
    monkeypatch.setenv("http_proxy", api.url)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("NO_PROXY", "")
    await connect("http://api.invalid").read(user(), READ)
    assert api.seen[0].headers["Host"] == "api.invalid"


async def test_reasons_and_refusals_keep_their_korean(api, connect):
    api.script = [reply({"message": "no title"}, 422), hang_up]
    gateway = connect()
    assert (await gateway.write(user(), WRITE)).reason.ko == "API가 422 응답을 보냈습니다: no title"
    assert (await gateway.write(user(), WRITE)).reason.ko.endswith("응답을 다 받기 전에 연결이 끊겼습니다.")
    with pytest.raises(Blocked) as refused:
        gateway.check(user(), Call("GET", "/channels/1/rules;x"))
    assert refused.value.detail.ko == "경로에는 세미콜론을 쓸 수 없습니다."
