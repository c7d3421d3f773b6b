import asyncio
import base64
import hashlib
import time
from urllib.parse import parse_qsl

import pytest
import sqlalchemy as sa
from yarl import URL

from deskhand.core.errors import BadInput, UpstreamError
from deskhand.storage.tables import upstream_tokens
from deskhand.upstream.auth.tokens import ReconnectNeeded
from tests.upstream.mocks import READ, WRITE, Api, reply, user

CALLBACK = "https://deskhand.invalid/callback"
SECRET = "the-client-secret"


class Issuer(Api):
    """An OAuth server that demands PKCE, and whose codes and refresh tokens work once."""

    def __init__(self):
        super().__init__()
        self.answer = self.issue
        self.grants, self.live, self.applied = {}, {}, []
        self.issued = 0
        self.asked, self.gate = asyncio.Event(), asyncio.Event()
        self.gate.set()

    def consent(self, url, name):
        query = URL(url).query
        self.grants[f"code-{name}"] = (name, (query["code_challenge"], query["redirect_uri"]))
        return query["state"], f"code-{name}"

    async def issue(self, seen):
        form, name = dict(parse_qsl(seen.body.decode())), "client"
        basic = "Basic " + base64.b64encode(f"deskhand:{SECRET}".encode()).decode()
        if form.get("client_secret") != SECRET and seen.headers.get("Authorization") != basic:
            return reply({"error": "invalid_client", "error_description": str(form)}, 401)
        if form["grant_type"] != "client_credentials":
            name, proof = self.grants.pop(form.get("code") or form["refresh_token"], (None, None))
            digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
            if not name or proof not in (
                None,
                (base64.urlsafe_b64encode(digest).decode()[:-1], form.get("redirect_uri")),
            ):
                return reply({"error": "invalid_grant"}, 400)
        self.issued += 1
        access, refresh = f"access-token-{self.issued}", f"refresh-token-{self.issued}"
        self.live[access], self.grants[refresh] = name, (name, None)
        self.asked.set()
        await self.gate.wait()
        return {"access_token": access, "refresh_token": refresh, "expires_in": 3600}

    def protect(self, seen):
        token = seen.headers["Authorization"].removeprefix("Bearer ")
        if token not in self.live:
            return reply(status=401)
        self.applied.append(seen.method)
        return {"user": self.live[token], "echo": token}

    def hold(self):
        self.asked.clear()
        self.gate.clear()


@pytest.fixture
def token_db(db):
    return db


@pytest.fixture
async def issuer(api):
    async with Issuer() as server:
        api.answer = server.protect
        yield server


@pytest.fixture
def start(replica, issuer):
    def make(grant="client_credentials", oauth=None, **keys):
        settings = {"grant": grant, "client_id": "deskhand", "client_secret": SECRET}
        settings |= {"token_url": f"{issuer.url}/token", "authorize_url": f"{issuer.url}/authorize"}
        return replica(auth={"oauth2": settings | (oauth or {})}, **keys)

    return make


@pytest.fixture
def sign_in(issuer):
    async def run(tokens, name="mina"):
        return await tokens.complete(
            name, *issuer.consent(tokens.authorize_url(name, "production", CALLBACK), name)
        )

    return run


@pytest.fixture
def later(monkeypatch):
    real = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: real() + seconds)


async def test_a_token_that_expires_mid_job_costs_one_refresh_and_no_record(start, issuer):
    gateway, _ = start(oauth={"client_auth": "basic"})
    for row in range(1, 7):
        if row == 4:
            issuer.live.clear()
        result = await gateway.write(user(), WRITE)
        assert (result.outcome, result.data["echo"]) == ("done", "[redacted]")
    assert (issuer.issued, len(issuer.applied)) == (2, 6)


async def test_racing_401s_on_three_replicas_make_one_refresh(start, issuer, sign_in):
    replicas = [start("authorization_code") for _ in range(3)]
    await sign_in(replicas[0][1])
    for gateway, _ in replicas:
        await gateway.read(user(), READ)
    issuer.live.clear()
    replies = await asyncio.gather(*(gateway.read(user(), READ) for gateway, _ in replicas for _ in range(5)))
    assert ([each.ok for each in replies], len(issuer.seen)) == ([True] * 15, 2)


async def test_a_token_is_renewed_ahead_of_expiry_and_serves_while_that_fails(api, start, issuer, later):
    gateway, _ = start()
    await gateway.read(user(), READ)
    later(3560)
    issuer.script = [reply(status=503)]
    await gateway.read(user(), READ)
    later(3590)
    await gateway.read(user(), READ)
    assert [seen.headers["Authorization"][-1] for seen in api.seen] == ["1", "1", "2"]


async def test_a_second_401_is_the_answer(api, start):
    api.answer = lambda _: reply(status=401)
    result = await start()[0].write(user(), WRITE)
    assert (result.outcome, len(api.seen)) == ("failed", 2)


async def test_a_wrong_client_secret_sends_nothing_and_is_not_shown(api, start):
    gateway, _ = start(oauth={"client_secret": "the-wrong-secret"})
    with pytest.raises(UpstreamError, match="invalid_client") as raised:
        await gateway.read(user(), READ)
    await gateway.pace(user())
    result = await gateway.write(user(), WRITE)
    assert (result.outcome, api.seen) == ("not_sent", [])
    assert "wrong-secret" not in raised.value.detail + result.reason


async def test_each_user_calls_with_their_own_sealed_token(start, sign_in, db):
    gateway, tokens = start("authorization_code")
    assert not await tokens.connected("mina", "production")
    for name in ("mina", "joon"):
        assert await sign_in(tokens, name) == "production"
    for name in ("mina", "joon"):
        assert (await gateway.read(user(name), READ)).data["user"] == name
    rows = await db.read(lambda connection: connection.execute(sa.select(upstream_tokens)).all())
    assert len(rows) == 2 and "-token-" not in str(rows)

    await tokens.disconnect("mina", "production")
    assert [await tokens.connected(name, "production") for name in ("mina", "joon")] == [False, True]
    with pytest.raises(ReconnectNeeded):
        await gateway.read(user(), READ)


async def test_a_callback_works_once_for_its_own_user_and_not_for_long(start, issuer, later):
    _, tokens = start("authorization_code")
    state, code = issuer.consent(tokens.authorize_url("mina", "production", CALLBACK), "mina")
    for name, given in (("joon", state), ("mina", state[:-8])):
        with pytest.raises(BadInput, match="not started by you"):
            await tokens.complete(name, given, code)
    await tokens.complete("mina", state, code)
    with pytest.raises(BadInput, match="refused the code"):
        await tokens.complete("mina", state, code)
    later(700)
    with pytest.raises(BadInput, match="has expired"):
        await tokens.complete("mina", state, code)


async def test_a_revoked_grant_asks_to_reconnect_with_nothing_applied(start, issuer, sign_in):
    gateway, tokens = start("authorization_code")
    await sign_in(tokens)
    issuer.live.clear()
    issuer.grants.clear()
    for attempt in (gateway.write(user(), WRITE), gateway.pace(user()), gateway.read(user(), READ)):
        with pytest.raises(ReconnectNeeded):
            await attempt
    assert (issuer.applied, await tokens.connected("mina", "production")) == ([], False)
    await sign_in(tokens)
    assert (await gateway.write(user(), WRITE)).outcome == "done"


async def test_a_dead_grant_is_known_in_other_words(start, issuer, sign_in):
    gateway, tokens = start("authorization_code")
    for status, error in ((400, "unauthorized_client"), (200, "bad_refresh_token")):
        await sign_in(tokens)
        issuer.live.clear()
        issuer.script = [reply({"error": error}, status)]
        with pytest.raises(ReconnectNeeded):
            await gateway.read(user(), READ)


async def test_an_outage_of_the_token_endpoint_disconnects_nobody(start, issuer, sign_in):
    gateway, tokens = start("authorization_code")
    await sign_in(tokens)
    issuer.live.clear()
    issuer.script = [reply(status=503)]
    assert [(await gateway.write(user(), WRITE)).outcome for _ in range(2)] == ["not_sent", "done"]


async def test_a_rotated_refresh_token_survives_a_cancelled_caller_and_a_shutdown(start, issuer, sign_in):
    gateway, tokens = start("authorization_code")
    await sign_in(tokens)
    issuer.live.clear()
    issuer.hold()
    task = asyncio.create_task(gateway.read(user(), READ))
    await issuer.asked.wait()
    task.cancel()
    await asyncio.wait([task])
    issuer.gate.set()
    await tokens.aclose()
    issuer.live.clear()
    assert (await start("authorization_code")[0].read(user(), READ)).ok


async def test_a_refresh_in_flight_does_not_undo_a_disconnect(start, issuer, sign_in):
    (gateway, tokens), (_, elsewhere) = start("authorization_code"), start("authorization_code")
    await sign_in(tokens)
    issuer.live.clear()
    issuer.hold()
    task = asyncio.create_task(gateway.read(user(), READ))
    await issuer.asked.wait()
    await elsewhere.disconnect("mina", "production")
    issuer.gate.set()
    with pytest.raises(ReconnectNeeded):
        await task


async def test_the_lease_of_a_dead_replica_runs_out(start, issuer, db):
    gateway, _ = start()
    await gateway.read(user(), READ)
    hold = sa.update(upstream_tokens).values(refreshing_until=db.now + 0.3)
    started = time.monotonic()
    await db.write(lambda connection: connection.execute(hold).rowcount)
    issuer.live.clear()
    assert (await gateway.read(user(), READ)).ok
    assert time.monotonic() - started >= 0.29


async def test_a_stored_token_serves_no_other_server_or_secret_key(api, start, sign_in):
    await sign_in(start("authorization_code")[1])
    for changed in ({"url": f"{api.url}/other"}, {"secret": "t" * 32}):
        with pytest.raises(ReconnectNeeded):
            await start("authorization_code", **changed)[0].read(user(), READ)
    assert api.seen == []
