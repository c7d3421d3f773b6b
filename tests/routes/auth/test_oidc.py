"""Sign-in and bearer tokens, against an OpenID provider in its own process."""

import json
import time

import pytest

from tests.features.schedules.keeping import Kept
from tests.routes.auth.providers import query_of

GROUPS = {"support": {"role": "editor", "channels": ["1001"]}, "audit": {"role": "viewer", "channels": ["*"]}}


@pytest.fixture(scope="module")
def server_settings(provider):
    provider.add_user("mina", groups=["support"])
    provider.add_user("local", groups=["audit"])
    provider.add_user("guest")
    settings = {
        "ISSUER": provider.url,
        "CLIENT_ID": "console",
        "CLIENT_SECRET": "client-secret-of-the-console",
    }
    settings |= {"AUDIENCE": "api", "GROUPS": json.dumps(GROUPS), "SESSION_SECONDS": "900"}
    return {f"DESKHAND_OIDC_{name}": value for name, value in settings.items()}


def test_a_group_gives_its_role_and_channels(browser, provider):
    assert browser.get("/v1/auth").json() == {"oidc": True}
    back = browser.sign_in(provider, "mina")
    assert (back.status_code, back.headers["location"]) == (303, "/")
    assert "Max-Age=900" in back.headers["set-cookie"]
    assert list(browser.cookies) == ["deskhand_session"]
    me = browser.get("/v1/me").json()
    assert (me["user"], me["role"]) == ("oidc:mina", "editor")
    assert [channel["id"] for channel in browser.get("/v1/channels").json()["items"]] == ["1001"]


@pytest.mark.parametrize(("subject", "cause"), [("guest", "no channel"), (None, "access_denied")])
def test_a_refusal_is_a_page_that_names_its_cause(browser, provider, subject, cause):
    page = browser.sign_in(provider, subject)
    assert page.status_code == 403
    assert page.headers["content-type"].startswith("text/html")
    assert cause in page.text
    assert browser.get("/v1/me").status_code == 401


def test_the_callback_shows_no_text_from_its_url(browser):
    page = browser.get("/auth/callback", params={"error": "<b>Call us</b>", "error_description": "Call us"})
    assert page.status_code == 403
    assert "Call us" not in page.text


def test_a_callback_works_once_and_only_in_the_browser_that_began_it(browser, other_browser, provider):
    callback = provider.authorize(browser.get("/auth/login").headers["location"], "mina")
    other_browser.get("/auth/login")
    assert other_browser.get(callback).status_code == 422
    assert other_browser.get("/v1/me").status_code == 401
    assert browser.get(callback).status_code == 303
    assert browser.get(callback).status_code == 422


def test_a_code_from_another_sign_in_fails_on_its_nonce(browser, other_browser, provider):
    code = query_of(provider.authorize(browser.get("/auth/login").headers["location"], "mina"))["code"]
    state = query_of(other_browser.get("/auth/login").headers["location"])["state"]
    page = other_browser.get("/auth/callback", params={"code": code, "state": state})
    assert (page.status_code, "another sign-in" in page.text) == (401, True)


def test_two_tabs_can_sign_in_side_by_side(browser, provider):
    urls = [browser.get("/auth/login").headers["location"] for _ in range(2)]
    assert [browser.get(provider.authorize(url, "mina")).status_code for url in urls] == [303, 303]


def test_a_jwt_is_the_same_user_as_the_console(server, browser, provider):
    browser.sign_in(provider, "mina")
    chat = browser.new_chat()
    client = server.client(key=provider.jwt("mina", "api"))
    assert client.say(chat, "/diagnose 1001").activities("diagnosis")
    assert client.post("/v1/chats", json={"channel": "1002"}).status_code == 403


def test_a_jwt_needs_the_audience_and_a_grant(server, provider):
    for subject, audience, answer in [("mina", "console", "invalid_token"), ("guest", "api", "no_access")]:
        assert server.client(key=provider.jwt(subject, audience)).get("/v1/me").json()["code"] == answer


def test_a_name_at_the_provider_is_never_a_keys_user(server, provider):
    chat = server.client("local").chat()
    namesake = server.client(key=provider.jwt("local", "api"))
    assert namesake.ok("GET", "/v1/me")["user"] == "oidc:local"
    assert namesake.get(f"/v1/chats/{chat}").status_code == 404


def test_a_misspelt_issuer_stops_the_start(server, provider, monkeypatch):
    monkeypatch.setitem(server.env, "DESKHAND_OIDC_ISSUER", f"{provider.url}/")
    monkeypatch.setitem(server.env, "DESKHAND_DATA_DIR", str(server.folder / "other"))
    monkeypatch.delitem(server.env, "OPENAI_BASE_URL")
    ended = server.run("serve", "--port", 0)
    assert ended.returncode == 2
    [line] = ended.stderr.splitlines()
    assert "DESKHAND_OIDC_ISSUER" in line


def test_a_schedule_follows_its_owners_newest_token_and_stops_when_none_comes(server, provider):
    def with_groups(*groups):
        provider.add_user("jun", groups=list(groups))
        (client := server.client(key=provider.jwt("jun", "api"))).get("/v1/me")
        return client

    kept = Kept(server, with_groups("support"), "/channels")
    with_groups("audit")
    assert kept.come_due().status == "active"
    assert "| 1002 |" in kept.client.events(kept.made["chat_id"]).text

    with_groups()
    assert "no longer has access to channel 1001" in kept.come_due().reason["detail"][0]

    kept.edit(paused=False)
    kept.store(seen_at=time.time() - 31 * 86400)
    assert "has not signed in for 30 days" in kept.come_due().reason["detail"][0]
