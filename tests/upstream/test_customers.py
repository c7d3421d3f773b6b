"""The customer is named in a header, the query, a credential or a host, and only the gateway names it."""

import pytest

from deskhand.core.calls import Call
from deskhand.core.errors import Blocked, Forbidden, SetupError
from deskhand.core.identity import Caller, Principal
from deskhand.records.listing import list_records
from deskhand.storage.migrations import migrate
from deskhand.upstream.auth.tokens import known_secrets
from deskhand.upstream.channels import ChannelDirectory
from deskhand.upstream.destination import find_destination
from tests.upstream.mocks import Api, make_pack

ALLOW = {"shared": ["GET /plans"], "read": ["GET /rules"], "write": ["POST /rules"]}
READ, WRITE = Call("GET", "/rules"), Call("POST", "/rules", body={"title": "환불"})
IN_HEADER = {"id": "{tenant}", "headers": {"X-Tenant": "{tenant}"}}
IN_QUERY = {"id": "{tenant}", "query": {"account": "{tenant}"}}
KEYS = {name: {"headers": {"X-Key": f"secret-of-{name}"}} for name in ("acme", "beta")}
HOSTS = "https://{tenant}.api.invalid/v2"


def member(channel, granted=("acme", "beta", "gamma")):
    return Caller(Principal(user="mina", channels=granted), "production", channel)


async def test_a_header_names_the_customer(api, connect):
    gateway = connect(allow=ALLOW, channel=IN_HEADER)
    await gateway.read(member("acme"), READ)
    await gateway.write(member("beta"), WRITE)
    await gateway.read(member(None), Call("GET", "/plans"))
    await gateway.read(member("other"), Call("GET", "/plans"))
    assert [seen.headers.get("X-Tenant") for seen in api.seen] == ["acme", "beta", None, None]


async def test_a_query_parameter_names_the_customer_though_the_spec_requires_it(api, connect):
    required = [{"name": "account", "in": "query", "required": True, "schema": {"type": "string"}}]
    spec = {"openapi": "3.1.0", "paths": {"/rules": {"get": {"parameters": required}, "post": {}}}}
    gateway = connect(allow=ALLOW, channel=IN_QUERY, spec=spec)
    await gateway.read(member("acme"), READ)
    await gateway.read(member("acme"), Call("GET", "/rules", {"account": "acme"}))
    await gateway.write(member("a&b", None), WRITE)
    assert [seen.target for seen in api.seen] == [*["/rules?account=acme"] * 2, "/rules?account=a%26b"]


@pytest.mark.parametrize(
    ("caller", "call", "code"),
    [
        (member("acme"), Call("GET", "/rules", {"account": "beta"}), "outside_channel"),
        (member("acme"), Call("GET", "/rules", {"Account[]": ["acme", "beta"]}), "outside_channel"),
        (member("acme"), Call("POST", "/rules", body={"account": "beta"}), "outside_channel"),
        (member("acme"), Call("POST", "/rules", body={"tenant": "beta"}), "outside_channel"),
        (member(None), Call("GET", "/plans", {"account": "beta"}), "outside_channel"),
        (member(None), READ, "no_channel"),
        (member("other"), READ, "channel_forbidden"),
        (member("acme,beta", None), READ, "bad_channel"),
        (member("한글", None), READ, "bad_channel"),
    ],
)
async def test_a_call_cannot_name_another_customer(connect, caller, call, code):
    with pytest.raises(Blocked) as refused:
        connect(allow=ALLOW, channel=IN_HEADER | IN_QUERY).check(caller, call)
    assert refused.value.code == code


async def test_half_of_the_channel_is_in_the_path(api, connect):
    channel = {"id": "{org}/{site}", "headers": {"X-Org": "{org}"}}
    gateway = connect(allow={"read": ["GET /sites/{site}"]}, channel=channel)
    await gateway.read(member("acme/seoul", None), Call("GET", "/sites/seoul"))
    with pytest.raises(Blocked):
        await gateway.read(member("acme/seoul", None), Call("GET", "/sites/busan"))
    assert [seen.headers["X-Org"] for seen in api.seen] == ["acme"]


async def test_each_customer_has_a_credential_that_no_reply_shows(api, connect):
    api.answer = lambda seen: {"you": seen.headers["X-Key"]}
    gateway = connect(allow=ALLOW, auth={"channels": KEYS})
    replies = [await gateway.read(member(name), READ) for name in KEYS]
    assert [seen.headers["X-Key"] for seen in api.seen] == known_secrets(gateway.pack)
    assert [each.data for each in replies] == [{"you": "[redacted]"}] * 2
    with pytest.raises(Blocked, match="does not name channel gamma"):
        await gateway.read(member("gamma"), READ)


async def test_each_customer_has_an_oauth_client(api, connect, token_db):
    await migrate(token_db)
    api.answer = lambda seen: {"access_token": f"of-{b'=acme' in seen.body}", "token_type": "Bearer"}
    client = {"grant": "client_credentials", "token_url": f"{api.url}/token", "client_secret": "s" * 12}
    gateway = connect(
        allow=ALLOW, auth={"channels": {n: {"oauth2": client | {"client_id": n}} for n in KEYS}}
    )
    for name in ("acme", "beta", "acme"):
        await gateway.read(member(name), READ)
    sent = [seen.headers.get("Authorization") for seen in api.seen]
    assert sent == [None, "Bearer of-True", None, "Bearer of-False", "Bearer of-True"]


async def test_the_channels_of_the_pack_are_listed_by_name_within_the_grants(connect):
    named = KEYS | {"acme": KEYS["acme"] | {"name": "에이콘"}}
    directory = ChannelDirectory(connect(allow=ALLOW, auth={"channels": named}))
    assert [each.name for each in await directory.list(member(None, None))] == ["에이콘", "beta"]
    assert (await directory.find(member(None), "에이콘")).id == "acme"
    for caller, name in ((member(None, ("acme",)), "beta"), (member(None), "gamma")):
        with pytest.raises(Forbidden):
            await directory.find(caller, name)


async def test_each_customer_has_a_server(api, connect, closed_url):
    async with Api() as other:
        channels = {
            "acme": KEYS["acme"] | {"url": api.url},
            "beta": KEYS["beta"] | {"url": f"{other.url}/v2"},
        }
        resources = {
            "rules": {"list": "GET /rules", "items": "data", "paging": {"style": "url", "next": "next"}}
        }
        gateway = connect(closed_url, allow=ALLOW, auth={"channels": channels}, resources=resources)
        other.script = [{"data": [{"id": 1}], "next": f"{other.url}/v2/rules?p=2"}, {"data": [{"id": 2}]}]
        await gateway.write(member("acme"), WRITE)
        assert len((await list_records(gateway, member("beta"), "rules")).records) == 2
    assert [(seen.path, seen.headers["X-Key"]) for seen in (*api.seen, *other.seen)] == [
        ("/rules", "secret-of-acme"),
        *[("/v2/rules", "secret-of-beta")] * 2,
    ]


def test_a_subdomain_is_made_only_from_a_channel_that_a_grant_or_the_pack_names(tmp_path):
    pack = make_pack(tmp_path, HOSTS, allow=ALLOW, channel={"id": "{tenant}"})
    assert str(find_destination(pack, member("acme")).base) == "https://acme.api.invalid/v2"
    for caller in (
        member("acme", None),
        member(None),
        *(member(n, (n,)) for n in ("a.b", "a#", "a:1", "Acme")),
    ):
        with pytest.raises(Blocked):
            find_destination(pack, caller)
    pack = make_pack(
        tmp_path, HOSTS, allow=ALLOW, channel={"id": "{tenant}"}, auth={"channels": {"acme": {}}}
    )
    assert find_destination(pack, member("acme", None)).base.host == "acme.api.invalid"


TWO = {"staging": "https://a.invalid", "production": "https://b.invalid"}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "no channel scope"),
        ({"auth": {"channels": {"acme": {}}}}, "no channel scope"),
        (
            {"environments": TWO, "auth": {"environments": {"staging": {"channels": KEYS}}}},
            "no channel scope",
        ),
        ({"environments": TWO, "auth": {"channels": {"a": {"url": "https://c.invalid"}}}}, "share this url"),
        ({"url": "https://{channel_id}"}, "subdomain"),
        ({"url": "https://{channel_id}.invalid"}, "subdomain"),
        ({"url": "https://{channel_id}.api.invalid", "channel": {"list": "GET /all"}}, "no host"),
        ({"channel": IN_HEADER | {"query": {"a": "{other}"}}}, "nothing would fill"),
        ({"channel": IN_HEADER | {"query": {"a": "acme"}}}, "must hold a parameter"),
        ({"channel": {"headers": {"Host": "{channel_id}"}}}, "header name"),
        ({"channel": IN_HEADER, "auth": {"headers": {"x-tenant": "acme"}}}, "Keep one"),
    ],
)
def test_a_pack_that_would_not_keep_customers_apart_does_not_load(tmp_path, keys, cause):
    with pytest.raises(SetupError, match=cause):
        make_pack(tmp_path, allow=ALLOW, **keys)
