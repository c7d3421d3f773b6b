"""Entra ID and Okta give one person two values of `sub`. That person is still one user, and one approver."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import sqlalchemy as sa

from deskhand.core.identity import Principal
from deskhand.storage.credentials import Credentials
from deskhand.storage.database import Database
from deskhand.storage.migrations import migrate, upgrade
from tests.routes.auth.providers import Browser, OwnIssuer, new_key, query_of
from tests.routes.auth.vendors import API_ID, EntraUser, OktaUser
from tests.support.json_server import json_server
from tests.support.model import calls, says
from tests.support.sizes import SIZES

RULES = "/channels/{channel_id}/rules"
VENDORS = pytest.mark.parametrize("vendor", [EntraUser, OktaUser])


class Api:
    def answer(self, method, path, headers, body):
        if path == "/token":
            return 200, {"access_token": "an-access-token"}
        return (201, {"id": 1, **json.loads(body)}) if method == "POST" else (200, [])


@pytest.fixture(scope="module", params=SIZES)
def size(request):
    return request.param


@pytest.fixture(scope="module")
def own():
    with json_server(OwnIssuer(new_key("key"))) as running:
        yield running


@pytest.fixture(scope="module")
def server_settings(own, tmp_path_factory):
    with json_server(Api()) as api:
        oauth = {"grant": "authorization_code", "client_id": "deskhand"}
        oauth |= {"authorize_url": f"{api.url}/authorize", "token_url": f"{api.url}/token"}
        pack = {
            "name": "rules",
            "environments": {"production": api.url, "personal": api.url},
            "auth": {"environments": {"personal": {"oauth2": oauth}}},
            "channel": {"id": "{channel_id}"},
            "allow": {"read": [f"GET {RULES}"], "write": [f"POST {RULES}"]},
            "second_approver": True,
        }
        (folder := tmp_path_factory.mktemp("pack")).joinpath("pack.yaml").write_text(json.dumps(pack))
        groups = json.dumps({"support": {"role": "editor", "channels": ["*"]}})
        oidc = {"ISSUER": own.url, "CLIENT_ID": "console", "AUDIENCE": API_ID, "GROUPS": groups}
        yield {f"DESKHAND_OIDC_{name}": value for name, value in oidc.items()} | {
            "DESKHAND_PACK": str(folder)
        }


@pytest.fixture
def console(server, own):
    with ExitStack() as stack:

        def sign_in(person):
            browser = stack.enter_context(Browser(server))
            asked = query_of(browser.get("/auth/login").headers["location"])
            own.id_token = own.sign(**person.id_token(), groups=["support"], nonce=asked["nonce"])
            back = browser.get("/auth/callback", params={"code": "code", "state": asked["state"]})
            assert back.status_code == 303, back.text
            browser.headers.update(browser.origin)
            return browser

        yield sign_in


@pytest.fixture
def program(server, own):
    return lambda person: server.client(key=own.sign(**person.access_token(), groups=["support"]))


@pytest.fixture
def earlier(server):
    """A client whose principal is a bare name, as the first release made it from `sub`."""
    return lambda sub: server.client(f"oidc:{sub}")


@pytest.fixture
def propose(model):
    def run(client):
        chat = client.chat("7")
        model.script(calls("call_api", method="POST", path="/channels/7/rules", body={"a": 1}), says("See."))
        client.say(chat, "Add a rule")
        return client.newest_change(chat)

    return run


def approval(client, change):
    reply = client.post(f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
    return "approved" if reply.is_success else reply.json()["code"]


def name_of(client):
    return client.get("/v1/me").raise_for_status().json()["user"]


@VENDORS
def test_the_console_cannot_approve_what_the_same_person_proposed_by_token(console, program, propose, vendor):
    mina = vendor()
    change = propose(program(mina))
    assert approval(console(mina), change) == "second_approver_required"
    assert approval(console(vendor()), change) == "approved"


@VENDORS
def test_a_new_person_has_the_same_chats_both_ways(console, program, vendor):
    mina = vendor()
    browser, client = console(mina), program(mina)
    assert name_of(browser) == name_of(client) == f"oidc:{mina.subs[0]}"
    assert client.get(f"/v1/chats/{browser.new_chat()}").status_code == 200
    assert program(vendor()).get(f"/v1/chats/{browser.new_chat()}").status_code == 404


@VENDORS
def test_first_requests_at_once_agree_on_the_name(program, vendor):
    mina = vendor()
    with ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(name_of, [program(mina) for _ in range(6)]))) == 1


@VENDORS
def test_two_stored_names_keep_their_work_and_are_one_approver(console, program, earlier, propose, vendor):
    mina = vendor()
    chat, change = earlier(mina.subs[0]).chat(), propose(earlier(mina.subs[1]))
    browser, client = console(mina), program(mina)
    assert approval(browser, change) == "proposer_unknown"
    assert [name_of(browser), name_of(client)] == [f"oidc:{sub}" for sub in mina.subs]
    assert browser.get(f"/v1/chats/{chat}").status_code == 200
    assert client.ok("GET", f"/v1/changes/{change['id']}")["status"] == "proposed"
    assert approval(browser, change) == "second_approver_required"
    later = propose(client)
    assert approval(browser, later) == "change_not_found"
    assert later["id"] not in browser.get("/v1/changes").text
    assert later["id"] in console(vendor()).get("/v1/changes").text
    assert approval(console(vendor()), change) == "approved"


@VENDORS
def test_a_name_that_has_only_a_connected_account_keeps_it(console, program, earlier, vendor):
    mina = vendor()
    before = earlier(mina.subs[1])
    state = before.ok("POST", "/v1/connections/personal/link")["state"]
    before.ok("POST", "/v1/connections", json={"state": state, "code": "code"})
    console(mina)
    assert all(each["connected"] for each in program(mina).ok("GET", "/v1/connections")["items"])


def test_a_login_that_okta_gives_to_someone_else_brings_no_chats(program, earlier):
    first = OktaUser()
    chat = earlier(first.subs[1]).chat()
    assert program(first).get(f"/v1/chats/{chat}").status_code == 200
    assert program(OktaUser(login=first.subs[1])).get(f"/v1/chats/{chat}").status_code == 404


def test_what_a_key_proposed_needs_no_sign_in_before_it_is_approved(server, console, propose):
    assert approval(console(EntraUser()), propose(server.client())) == "approved"


async def test_the_upgrade_ends_only_the_sessions_that_the_identity_provider_began(store_settings, tmp_path):
    db = Database(store_settings.get("DESKHAND_DATABASE_URL", f"sqlite:///{tmp_path}/deskhand.db"))
    try:
        await db.write(lambda connection: upgrade(connection, "0001"))
        for kind, user in [("session", "oidc:mina"), ("session", "local"), ("key", "mina")]:
            await Credentials(db).issue(kind, Principal(user=user, channels=None), 600)
        await migrate(db)
        owners = await db.read(lambda c: set(c.scalars(sa.text("SELECT owner FROM credentials"))))
        assert owners == {"local", "mina"}
    finally:
        db.close()
