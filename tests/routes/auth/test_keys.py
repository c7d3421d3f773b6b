"""`deskhand keys` and `deskhand link`, beside a running server, and the cookie that a link gives."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from deskhand.cli import main
from tests.routes.auth.providers import query_of
from tests.support.server import serving

PUBLIC = {"Host": "desk.example.com"}


@pytest.fixture(scope="module")
def server(box, tmp_path_factory):
    public = {"DESKHAND_PUBLIC_URL": "https://Desk.example.com:443/"}
    with serving(tmp_path_factory.mktemp("server"), box.env, public) as running:
        yield running


@pytest.fixture
def deskhand(server, monkeypatch, capsys):
    def run(*arguments, status=0):
        assert main(arguments) == status
        printed = capsys.readouterr()
        return (printed.err if status else printed.out).strip()

    for name in server.env.keys() & {"DESKHAND_DATA_DIR", "DESKHAND_DATABASE_URL", "DESKHAND_SECRET_KEY"}:
        monkeypatch.setenv(name, server.env[name])
    return run


def listed(deskhand, user):
    return next(key for key in json.loads(deskhand("keys", "list", "--json"))["items"] if key["user"] == user)


def test_a_key_has_its_role_and_channels_and_is_never_shown_again(server, deskhand):
    key = server.run("keys", "create", "민아", "--channel", 1001, 1002, "--role", "viewer").stdout.strip()
    client = server.client(key=key)
    assert client.ok("GET", "/v1/me")["role"] == "viewer"
    assert [each["id"] for each in client.ok("GET", "/v1/channels")["items"]] == ["1001", "1002"]
    assert "민아  viewer  1001,1002  active" in deskhand("keys", "list")
    assert key not in deskhand("keys", "list", "--json")
    for file in Path(server.env["DESKHAND_DATA_DIR"]).glob("deskhand.db*"):
        assert key.encode() not in file.read_bytes()


@pytest.mark.parametrize(("action", "status"), [("expire", "expired"), ("revoke", "revoked")])
def test_an_ended_key_stops_at_once_and_only_an_expired_one_can_come_back(server, deskhand, action, status):
    client = server.client(key=deskhand("keys", "create", action, "--all-channels", "--days", "1"))
    assert client.get("/v1/me").status_code == 200
    key_id = listed(deskhand, action)["id"]
    deskhand("keys", action, key_id)
    assert client.get("/v1/me").status_code == 401
    assert listed(deskhand, action)["status"] == status
    deskhand("keys", "expire", key_id, "--days", "30")
    assert client.get("/v1/me").is_success == (action == "expire")


def test_bad_arguments_are_named(deskhand):
    assert "no key" in deskhand("keys", "revoke", "key_0", status=2)
    assert "cannot name" in deskhand("keys", "create", " ", "--all-channels", status=2)
    assert "identity provider" in deskhand("keys", "create", "oidc:mina", "--all-channels", status=2)
    assert "--days" in deskhand("keys", "create", "a", "--all-channels", "--days", "nan", status=2)


def test_a_link_signs_in_once(browser, other_browser, deskhand):
    link = deskhand("link")
    assert "set-cookie" not in browser.head(link).headers
    with ThreadPoolExecutor(2) as threads:
        replies = list(threads.map(lambda each: each.get(link), (browser, other_browser)))
    assert sorted(reply.headers["location"] for reply in replies) == ["/", "/?signin=expired"]
    assert sorted(each.get("/v1/me").status_code for each in (browser, other_browser)) == [200, 401]


def test_keys_links_and_sessions_do_not_stand_in_for_each_other(server, browser, deskhand):
    link = deskhand("link")
    assert server.client(key=query_of(link)["token"]).get("/v1/me").status_code == 401
    assert browser.get("/signin", params={"token": server.key()}).headers["location"] == "/?signin=expired"
    browser.get(link)
    assert server.client(key=browser.cookies["deskhand_session"]).get("/v1/me").status_code == 401


def test_the_cookie_works_only_from_the_consoles_own_page(browser, deskhand):
    assert {"HttpOnly", "SameSite=lax"} <= set(
        browser.get(deskhand("link")).headers["set-cookie"].split("; ")
    )
    assert browser.post("/v1/chats", json={}, headers=browser.origin).status_code == 201
    for headers in ({}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert browser.post("/v1/chats", json={}, headers=headers).json()["code"] == "origin_forbidden"
    assert browser.get("/v1/chats", headers={"Origin": "https://other.invalid"}).status_code == 403
    cookie = {"Cookie": f"deskhand_session={browser.cookies['deskhand_session']}"}
    assert (
        browser.get("/v1/me", headers=cookie | {"Host": "other.invalid"}).json()["code"] == "host_forbidden"
    )


def test_a_link_is_not_spent_under_a_foreign_name(browser, deskhand):
    link = deskhand("link")
    assert "DESKHAND_PUBLIC_URL" in browser.get(link, headers={"Host": "other.invalid"}).text
    assert browser.get(link).headers["location"] == "/"


def test_behind_https_the_cookie_is_secure_and_tied_to_its_host(browser, deskhand):
    cookie, *flags = browser.get(deskhand("link"), headers=PUBLIC).headers["set-cookie"].split("; ")
    assert cookie.startswith("__Host-")
    assert {"Secure", "HttpOnly", "Path=/"} <= set(flags)
    page = PUBLIC | {"Origin": "https://desk.example.com"}
    assert browser.post("/v1/chats", json={}, headers=page | {"Cookie": cookie}).status_code == 201
    assert browser.get("/v1/me", headers=page | {"Cookie": cookie.removeprefix("__Host-")}).status_code == 401


def test_signing_out_ends_the_session_on_the_server(browser, other_browser, deskhand):
    browser.get(deskhand("link"))
    other_browser.cookies.update(browser.cookies)
    assert other_browser.get("/v1/me").status_code == 200
    assert browser.post("/v1/signout", headers=browser.origin).status_code == 204
    assert not browser.cookies
    assert other_browser.get("/v1/me").status_code == 401


def test_without_a_provider_the_sign_in_page_says_so(browser):
    assert browser.get("/v1/auth").json() == {"oidc": False}
    assert "deskhand link" in browser.get("/auth/login").text
