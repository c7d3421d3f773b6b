"""Talks to the OpenID Connect issuer that signs users in: its metadata, its keys and its token endpoint."""

import asyncio
import base64
import json
import logging
import math
import time
from dataclasses import dataclass
from typing import Any

from joserfc import jws, jwt
from joserfc.errors import BadSignatureError, ExpiredTokenError, InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet
from yarl import URL

from ...core.errors import SetupError, Unauthenticated, Unavailable
from ...core.phrases import Phrase, joined
from ...packs.access import OAuth2
from ..http_client import HttpClient, Request, SendError
from ..replies import read_reply
from .oauth2 import authorization_url, code_grant, token_request
from .vendors import Claims, token_advice

logger = logging.getLogger(__name__)

_LOOPBACK = ("127.0.0.1", "localhost", "::1")

# Public-key algorithms only: with HS256, anyone who has the public key could sign.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ALGORITHMS += ["EdDSA", "Ed25519"]
_LEEWAY_SECONDS = 30
# How long a key that the issuer has withdrawn is still trusted: normally, and while the issuer is down.
_FRESH_SECONDS, _STALE_SECONDS = 300.0, 3600.0
# Made-up key IDs, or an outage, cost the issuer no more than one fetch in this time.
_COOLDOWN_SECONDS = 5.0


@dataclass(frozen=True)
class _Metadata:
    client: OAuth2
    keys: KeySet
    fetched_at: float


class Issuer:
    def __init__(self, url: str, client_id: str | None, client_secret: str | None) -> None:
        self._url = url
        self._client_id = client_id or ""
        self._client_secret = client_secret
        self._http = HttpClient(timeout=10, max_bytes=1 << 20)
        self._registry = jws.JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        # A header may carry a chain of certificates. It is never used, but must not fail the token.
        self._registry.max_header_length = 16_384
        self._metadata: _Metadata | None = None
        self._fetching = asyncio.Lock()
        self._quiet_until = -math.inf

    async def aclose(self) -> None:
        await self._http.aclose()

    async def check(self) -> None:
        """Stops the start if the address is wrong, but not in an outage: API keys must go on working."""
        try:
            self._metadata = await self._fetch()
        except SetupError as error:
            raise SetupError(f"DESKHAND_OIDC_ISSUER is wrong. {error}") from None
        except Unavailable as error:
            logger.warning("%s", error)

    async def authorize_url(self, redirect: str, scopes: str, state: str, nonce: str, verifier: str) -> str:
        client = (await self._current()).client
        return authorization_url(client, redirect, state, verifier, scope=scopes, nonce=nonce)

    async def redeem(self, code: str, redirect: str, nonce: str, verifier: str) -> Claims:
        """Trades a callback's code for the claims of an ID token. No token is kept."""
        client = (await self._current()).client
        status, reply = await self._send(token_request(client, code_grant(code, redirect, verifier)))
        if not isinstance(token := reply.get("id_token"), str):
            cause = f"{reply.get('error', f'HTTP {status}')!s:.60}"
            raise Unauthenticated(
                "signin_refused",
                Phrase(
                    f"The identity provider gave no ID token ({cause}).",
                    f"ID 공급자가 ID 토큰을 주지 않았습니다({cause}).",
                ),
            )
        claims = await self.verify(token, self._client_id)
        if claims.get("nonce") != nonce or claims.get("azp", self._client_id) != self._client_id:
            raise Unauthenticated(
                "invalid_token",
                Phrase("The ID token was issued for another sign-in.", "다른 로그인에 발급된 ID 토큰입니다."),
            )
        return claims

    async def verify(self, token: str, *audiences: str) -> Claims:
        """Returns the claims of a token that this issuer signed for one of `audiences`, if it is in date."""
        expected = jwt.JWTClaimsRegistry(
            leeway=_LEEWAY_SECONDS,
            iss={"essential": True, "value": self._url},
            aud={"essential": True, "values": list(audiences)},
            exp={"essential": True},
        )
        metadata = await self._current()
        try:
            try:
                claims = jwt.decode(token, metadata.keys, registry=self._registry).claims
            except (InvalidKeyIdError, BadSignatureError):
                keys = (await self._current(suspect=metadata)).keys
                claims = jwt.decode(token, keys, registry=self._registry).claims
            expected.validate(claims)
        except ExpiredTokenError:
            raise Unauthenticated(
                "token_expired",
                Phrase(
                    "The token has expired. Get a new one.", "토큰이 만료되었습니다. 새로 발급받아 주세요."
                ),
            ) from None
        except (JoseError, ValueError, TypeError, KeyError, RecursionError) as error:
            claim = getattr(error, "claim", None)
            fault = (
                Phrase(
                    f"its `{claim}` claim is missing or wrong", f"`{claim}` 클레임이 없거나 잘못되었습니다"
                )
                if claim
                else Phrase("the issuer did not sign it", "발급자가 서명한 토큰이 아닙니다")
            )
            detail = Phrase(
                f"The token is not valid here: {fault}.", f"여기서 쓸 수 없는 토큰입니다. {fault.ko}."
            )
            advice = token_advice(_unverified(token), claim)
            raise Unauthenticated("invalid_token", joined([detail, advice or ""])) from None
        return claims

    async def _current(self, suspect: _Metadata | None = None) -> _Metadata:
        """Returns fresh metadata. `suspect` has just failed to verify a token: there may be a new key."""
        held = self._younger_than(_FRESH_SECONDS)
        if held and held is not suspect:
            return held
        if self._fetching.locked() and not suspect and (held := self._younger_than(_STALE_SECONDS)):
            return held
        before = self._metadata
        async with self._fetching:
            if self._metadata is before and time.monotonic() >= self._quiet_until:
                try:
                    self._metadata = await self._fetch()
                except (Unavailable, SetupError) as error:
                    logger.warning("%s", error)
                if suspect or self._metadata is before:
                    self._quiet_until = time.monotonic() + _COOLDOWN_SECONDS
        if held := self._younger_than(_STALE_SECONDS):
            return held
        raise Unavailable(
            "issuer_unavailable",
            Phrase(
                "The identity provider is not answering. Try again soon.",
                "ID 공급자가 응답하지 않습니다. 잠시 후 다시 시도해 주세요.",
            ),
        )

    def _younger_than(self, seconds: float) -> _Metadata | None:
        held = self._metadata
        return held if held and time.monotonic() - held.fetched_at < seconds else None

    async def _fetch(self) -> _Metadata:
        address = URL(f"{self._url.rstrip('/')}/.well-known/openid-configuration")
        status, found = await self._send(Request("GET", address, {}))
        if "issuer" not in found:
            raise SetupError(f"{address} is no OpenID configuration (HTTP {status}).")
        if found["issuer"] != self._url:
            raise SetupError(
                f"The issuer calls itself {found['issuer']!r:.200}, which must match to the letter."
            )
        _, published = await self._send(Request("GET", _endpoint(found, "jwks_uri"), {}))
        try:
            keys = KeySet.import_key_set({"keys": published["keys"]})
        except (JoseError, ValueError, TypeError, KeyError):
            raise Unavailable(
                "issuer_unavailable",
                Phrase(
                    "The issuer's jwks_uri has no usable keys.",
                    "발급자의 jwks_uri에 쓸 수 있는 키가 없습니다.",
                ),
            ) from None
        methods = found.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        # An issuer that only signs API tokens need not offer a sign-in.
        client = OAuth2.model_construct(
            grant="authorization_code",
            authorize_url=self._client_id and str(_endpoint(found, "authorization_endpoint")),
            token_url=self._client_id and str(_endpoint(found, "token_endpoint")),
            client_id=self._client_id,
            client_secret=self._client_secret,
            client_auth="basic" if "client_secret_basic" in methods else "body",
        )
        return _Metadata(client, keys, time.monotonic())

    async def _send(self, request: Request) -> tuple[int, dict[str, Any]]:
        try:
            response = await self._http.send(request, {})
        except SendError as error:
            raise Unavailable(
                "issuer_unavailable",
                Phrase(
                    f"The identity provider failed: {error}.",
                    f"ID 공급자에 문제가 있습니다. {error.cause.ko}.",
                ),
            ) from None
        if response.status >= 500 or response.status == 429:
            raise Unavailable(
                "issuer_unavailable",
                Phrase(
                    f"The identity provider answered {response.status}.",
                    f"ID 공급자가 {response.status} 응답을 보냈습니다.",
                ),
            )
        data = read_reply(response, ()).data
        return response.status, data if isinstance(data, dict) else {}


def _unverified(token: str) -> Claims:
    """Reads the claims of a token that was refused, only to choose the advice."""
    try:
        return dict(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "==")))
    except (ValueError, TypeError, IndexError, RecursionError):
        return {}


def _endpoint(configuration: dict[str, Any], name: str) -> URL:
    """Reads an endpoint's URL. Keys and codes travel over TLS, or do not leave the machine."""
    try:
        url = URL(configuration[name]).with_fragment(None)
    except (KeyError, TypeError, ValueError):
        url = URL()
    if not url.host or url.scheme not in (("https", "http") if url.host in _LOOPBACK else ("https",)):
        raise SetupError(f"The issuer's {name} is missing, or is not an https:// URL.")
    return url
