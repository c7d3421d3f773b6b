"""Each user's own account at the company's API: connecting it, losing it, and the run that waits for it."""

import base64
import hashlib
import json
import secrets
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.routes.auth.helpdesk import Helpdesk
from tests.routes.auth.providers import Browser, query_of, shown_code
from tests.runtime.plans.playing import plan, statuses
from tests.support.json_server import json_server
from tests.support.model import calls, says

READ = {"method": "GET", "path": "/channels/7/rules"}


@pytest.fixture(scope="module")
def helpdesk(provider):
    with json_server(Helpdesk(provider)) as running:
        yield running


@pytest.fixture(scope="module")
def server_settings(provider, helpdesk, tmp_path_factory):
    settings = {"ISSUER": provider.url, "CLIENT_ID": "console", "CLIENT_SECRET": "secret", "AUDIENCE": "api"}
    settings["GROUPS"] = json.dumps({"staff": {"role": "admin", "channels": ["*"]}})
    pack = helpdesk.pack(tmp_path_factory.mktemp("pack"))
    return {f"DESKHAND_OIDC_{name}": value for name, value in settings.items()} | {"DESKHAND_PACK": str(pack)}


@pytest.fixture
def person(server, provider):
    """Makes someone who is signed in to the console, and has a client for the API too."""
    browsers = []

    def make(desks=("7",), writes=True):
        name = f"p{secrets.token_hex(4)}"
        provider.add_user(name, groups=["staff"], desks=list(desks), writes=writes)
        browsers.append(browser := Browser(server))
        browser.sign_in(provider, name)

        def begin(**params):
            return browser.get("/auth/connect", params=params).headers["location"]

        def connect(**params):
            return browser.get(provider.authorize(begin(**params), name))

        client = server.client(key=provider.jwt(name, "api"))
        return SimpleNamespace(name=name, browser=browser, api=client, begin=begin, connect=connect)

    yield make
    for browser in browsers:
        browser.close()


def connected(client):
    return client.ok("GET", "/v1/connections")["items"][0]["connected"]


def test_a_first_message_asks_for_one_click_and_then_resumes(person):
    mina = person()
    chat = mina.api.chat()
    assert mina.api.say(chat, "/channel 7").ending == "reconnect_required"
    assert mina.connect(chat=chat).headers["location"] == f"/?chat={chat}"
    assert "Desk 7" in mina.api.events(chat).text
    messages = mina.api.ok("GET", f"/v1/chats/{chat}")["messages"]
    assert [message["role"] for message in messages].count("user") == 1


@pytest.mark.parametrize("step", [{"task": "7"}, {"each": "channels"}])
def test_a_plan_waits_for_the_click_and_goes_on_with_no_new_triage(person, model, step):
    mina = person()
    chat = mina.api.chat()
    model.script(plan({"scene": "diagnose", "task": "7"} | step), says("Diagnosed."))
    assert mina.api.say(chat, "Diagnose the desks").ending == "reconnect_required"
    mina.connect(chat=chat)
    resumed = mina.api.events(chat)
    assert (statuses(resumed), resumed.text, len(model.requests)) == (["done"], "Diagnosed.", 2)


def test_connecting_starts_nothing_in_a_chat_that_was_not_waiting(person):
    mina = person()
    chat = mina.api.chat()
    first = mina.api.say(chat, "/help")[0]["runId"]
    mina.connect(chat=chat)
    assert mina.api.events(chat)[0]["runId"] == first


def test_the_api_applies_each_users_own_permissions(person, model):
    mina, joon = person(["7"]), person(["7", "8"])
    for each, desks in ((joon, ["7", "8"]), (mina, ["7"])):
        each.connect()
        assert [channel["id"] for channel in each.api.ok("GET", "/v1/channels")["items"]] == desks
        model.script(calls("call_api", **READ), says("Done."))
        assert f"Read by {each.name}" in each.api.say(each.api.chat("7"), "Show the rules").results[0]


def test_a_lost_token_pauses_the_model_and_no_token_is_ever_shown(server, person, provider, helpdesk, model):
    mina = person()
    mina.connect()
    chat = mina.api.chat("7")
    provider.revoke(mina.name)
    model.script(calls("call_api", **READ))
    assert mina.api.say(chat, "Show the rules").ending == "reconnect_required"
    assert helpdesk.grants[-1]["grant_type"] == "refresh_token"
    assert not connected(mina.api)

    model.script(calls("call_api", **READ), says("Here they are."))
    mina.connect(chat=chat)
    resumed = mina.api.events(chat)
    assert (resumed.ending, resumed.text) == ("success", "Here they are.")
    assert "[redacted]" in resumed.results[0]

    places = [json.dumps(model.requests), server.log]
    places += [mina.api.get(path).text for path in (f"/v1/chats/{chat}", "/v1/audit/export.csv")]
    stored = (path for path in Path(server.env["DESKHAND_DATA_DIR"]).rglob("*") if path.is_file())
    places += [path.read_bytes().decode("latin-1") for path in stored]
    assert len(helpdesk.tokens) >= 4
    for secret in (*helpdesk.tokens, mina.api.key, "client-secret-of-the-helpdesk"):
        assert not any(secret in place for place in places)


def test_an_approved_change_waits_for_the_click_and_is_written_once(person, provider, helpdesk, model):
    mina = person()
    mina.connect()
    chat = mina.api.chat("7")
    model.script(
        calls("call_api", method="POST", path="/channels/7/rules", body={"title": "환불"}), says("See.")
    )
    mina.api.say(chat, "Add a rule")
    provider.revoke(mina.name)
    paused = mina.api.approve(chat)
    assert (paused["status"], paused["pause"]["code"]) == ("partial", "reconnect_required")
    mina.connect(chat=chat)
    assert mina.api.events(chat).ending == "success"
    assert mina.api.newest_change(chat)["status"] == "applied"
    assert [title for who, title in helpdesk.written if who == mina.name] == ["환불"]


def test_the_verifier_fits_the_challenge(person, provider, helpdesk):
    mina = person()
    url = mina.begin()
    mina.browser.get(provider.authorize(url, mina.name))
    digest = hashlib.sha256(helpdesk.grants[-1]["code_verifier"].encode()).digest()
    assert query_of(url)["code_challenge"] == base64.urlsafe_b64encode(digest).decode().rstrip("=")


def test_a_trip_that_ends_in_someone_elses_browser_binds_nothing(person, provider):
    mina, joon = person(), person()
    # Joon passes on the link that he began, and then a callback that holds a code for his own account.
    for subject in (mina.name, joon.name):
        page = mina.browser.get(provider.authorize(joon.begin(), subject))
        assert f"oidc:{joon.name}" in page.text
        assert not connected(mina.api)
        assert not connected(joon.api)


def test_a_trip_binds_nothing_once_another_user_has_signed_in(person, provider):
    mina, joon = person(), person()
    url = mina.begin()
    mina.browser.sign_in(provider, joon.name)
    assert mina.browser.get(provider.authorize(url, mina.name)).status_code == 422
    assert not connected(mina.api)
    assert not connected(joon.api)


def test_a_keys_user_connects_by_a_link_and_a_code(server, browser, provider):
    provider.add_user("terminal", desks=["7"])
    client, other = server.client(), server.client()
    chat = client.chat()
    assert client.say(chat, "/channels").ending == "reconnect_required"
    link = client.ok("POST", "/v1/connections/production/link")
    code = shown_code(browser.get(provider.authorize(link["url"], "terminal")))
    assert not connected(client)
    confirmation = {"state": link["state"], "code": code}
    assert other.post("/v1/connections", json=confirmation).json()["code"] == "invalid_state"
    run = client.ok("POST", "/v1/connections", json=confirmation | {"chat": chat})["run"]
    resumed = client.events(chat)
    assert (resumed[0]["runId"], "Desk 7" in resumed.text) == (run, True)
    assert client.post("/v1/connections", json=confirmation).json()["code"] == "invalid_code"


def test_disconnecting_stops_the_calls_and_is_audited(person, model):
    mina = person()
    mina.connect()
    chat = mina.api.chat("7")
    mina.api.ok("DELETE", "/v1/connections/production")
    model.script(calls("call_api", **READ))
    assert mina.api.say(chat, "Show the rules").ending == "reconnect_required"
    trail = mina.api.ok("GET", "/v1/audit", params={"user": f"oidc:{mina.name}"})["items"]
    assert [row["action"] for row in trail if "connected" in row["action"]] == ["disconnected", "connected"]


def test_what_cannot_be_connected_says_why(person, browser, provider):
    mina = person()
    shared = mina.api.ok("GET", "/v1/connections")["items"][1]
    assert shared == {"environment": "shared", "per_user": False, "connected": True}
    assert mina.api.post("/v1/connections/shared/link").json()["code"] == "not_connectable"
    for page, cause in [
        (browser.get("/auth/connect"), "sign in"),
        (mina.browser.get("/auth/connect", params={"chat": person().api.chat()}), "no such chat"),
        (mina.browser.get(provider.authorize(mina.begin(), None)), "access_denied"),
        (browser.get("/auth/connect/callback", params={"state": "x", "code": "y"}), "Start again"),
    ]:
        assert page.is_client_error
        assert page.headers["content-type"].startswith("text/html")
        assert cause in page.text
