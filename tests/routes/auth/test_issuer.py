"""Which tokens pass, and how the issuer's keys are kept."""

import asyncio
import base64
import hashlib
import hmac
import json
import time

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey

from deskhand.core.errors import SetupError, Unauthenticated, Unavailable
from deskhand.upstream.auth import issuer as module
from deskhand.upstream.auth.issuer import Issuer
from tests.routes.auth.providers import OwnIssuer, new_key, query_of
from tests.support.json_server import json_server

KEY, NEXT_KEY = new_key("first"), new_key("second")


@pytest.fixture
def own():
    with json_server(OwnIssuer(KEY)) as running:
        yield running


@pytest.fixture
async def issuer(own):
    client = Issuer(own.url, "console", "s3cret")
    yield client
    await client.aclose()


def encoded(value):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


async def refusal(issuer, token):
    with pytest.raises(Unauthenticated) as caught:
        await issuer.verify(token, "api")
    return caught.value


async def test_many_tokens_at_once_cost_one_fetch(own, issuer):
    token = own.sign(aud=["other", "api"])
    verified = await asyncio.gather(*(issuer.verify(token, "api") for _ in range(20)))
    assert {claims["sub"] for claims in verified} == {"mina"}
    assert own.fetches == 1


async def test_an_elliptic_key_and_unknown_headers_pass(own, issuer):
    own.keys.append(key := ECKey.generate_key("P-256", {"kid": "curve"}))
    token = jwt.encode({"alg": "ES256", "kid": "curve", "x5c": ["A" * 2000]}, own.claims(), key)
    assert (await issuer.verify(token, "api"))["sub"] == "mina"


async def test_a_wrong_or_missing_claim_is_named(own, issuer):
    wrong = [
        ("iss", f"{own.url}/"),
        ("aud", "api2"),
        ("aud", []),
        ("nbf", time.time() + 600),
        ("exp", "never"),
    ]
    for name, value in [*wrong, ("iss", None), ("aud", None), ("exp", None)]:
        assert f"`{name}`" in (await refusal(issuer, own.sign(**{name: value}))).detail
    assert (await refusal(issuer, own.sign(exp=time.time() - 60))).code == "token_expired"


async def test_what_the_issuer_did_not_sign_is_refused(own, issuer):
    claims = encoded(own.claims())
    by_public_key = f"{encoded({'alg': 'HS256', 'kid': 'first'})}.{claims}"
    keyed_hash = hmac.digest(KEY.as_pem(private=False), by_public_key.encode(), "sha256")
    header, _, signature = own.sign().split(".")
    odd_headers = [[], 7, {}, {"alg": []}, {"alg": "RS256", "kid": {}}, {"alg": "RS256", "crit": 1}]
    tokens = [
        f"{encoded({'alg': 'none'})}.{claims}.",
        f"{by_public_key}.{encoded(keyed_hash)}",
        f"{header}.{encoded(own.claims(sub='root'))}.{signature}",
        jwt.encode({"alg": "RS256", "kid": "first"}, own.claims(), NEXT_KEY),
        jwt.encode({"alg": "RS256", "jwk": NEXT_KEY.as_dict(private=False)}, own.claims(), NEXT_KEY),
        *(f"{encoded(odd)}.{claims}.{signature}" for odd in [*odd_headers, ["alg"], "alg", b"[" * 5000]),
        f"{encoded({'alg': 'ES256', 'kid': 'first'})}.{claims}.{signature}",
        "..",
        "é.é.é",
    ]
    for token in tokens:
        assert (await refusal(issuer, token)).code == "invalid_token"


async def test_a_new_key_works_at_once_and_the_withdrawn_one_stops(own, issuer):
    old = own.sign()
    await issuer.verify(old, "api")
    own.keys = [NEXT_KEY]
    await issuer.verify(own.sign(), "api")
    await refusal(issuer, old)


async def test_unknown_keys_do_not_flood_the_issuer(own, issuer, monkeypatch):
    monkeypatch.setattr(module, "_COOLDOWN_SECONDS", 600)
    for _ in range(20):
        await refusal(issuer, own.sign(NEXT_KEY))
    assert own.fetches == 2


async def test_keys_outlast_a_short_outage_but_not_a_long_one(own, issuer, monkeypatch):
    await issuer.check()
    own.status = 503
    monkeypatch.setattr(module, "_FRESH_SECONDS", 0)
    await issuer.verify(own.sign(), "api")
    assert own.fetches == 2
    monkeypatch.setattr(module, "_STALE_SECONDS", 0)
    with pytest.raises(Unavailable):
        await issuer.verify(own.sign(), "api")


async def test_an_outage_does_not_stop_the_start_but_a_wrong_issuer_does(own, issuer):
    own.status = 503
    await issuer.check()
    own.status, own.configuration = 200, {"issuer": f"{own.url}/"}
    with pytest.raises(SetupError, match="calls itself"):
        await issuer.check()
    own.configuration = {"token_endpoint": "http://login.invalid/token"}
    with pytest.raises(SetupError, match="token_endpoint"):
        await issuer.check()


async def test_the_verifier_that_is_sent_fits_the_challenge(own, issuer):
    asked = query_of(await issuer.authorize_url("http://localhost/back", "openid", "s", "n", "v" * 43))
    own.id_token = own.sign(aud="console", nonce="n")
    await issuer.redeem("code", "http://localhost/back", "n", "v" * 43)
    assert asked["code_challenge"] == encoded(hashlib.sha256(own.asked["code_verifier"].encode()).digest())
    assert base64.b64decode(own.asked["authorization"].split()[1]) == b"console:s3cret"


async def test_the_secret_goes_in_the_body_where_the_issuer_wants_it_there(own, issuer):
    own.configuration = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    own.id_token = own.sign(aud="console", nonce="n")
    await issuer.redeem("code", "http://localhost/back", "n", "v")
    assert (own.asked["client_secret"], own.asked["authorization"]) == ("s3cret", None)


@pytest.mark.parametrize("change", [{"nonce": "other"}, {"nonce": None}, {"aud": "api"}, {"azp": "other"}])
async def test_an_id_token_of_another_sign_in_is_refused(own, issuer, change):
    own.id_token = own.sign(**{"aud": "console", "nonce": "n"} | change)
    with pytest.raises(Unauthenticated):
        await issuer.redeem("code", "http://localhost/back", "n", "v")
