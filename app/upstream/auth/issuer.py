"""Talks to the OpenID Connect issuer that signs users in: its metadata, its keys and its token endpoint."""

import asyncio
import base64
import hashlib
import json
import logging
import math
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus, urlencode

from joserfc import jws, jwt
from joserfc.errors import BadSignatureError, ExpiredTokenError, InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet
from yarl import URL

from ...core.errors import SetupError, Unauthenticated, Unavailable
from ..wire import NoAnswer, NotSent, Request, Wire
from .oauth import basic_token

logger = logging.getLogger(__name__)

Claims = dict[str, Any]

# Public-key algorithms only: with HS256, anyone who has the public key could sign.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ALGORITHMS += ["EdDSA", "Ed25519"]
_LEEWAY_SECONDS = 30
# How long a key that the issuer has withdrawn is still trusted: normally, and while the issuer is down.
_FRESH_SECONDS, _STALE_SECONDS = 300.0, 3600.0
# Made-up key IDs, or an outage, cost the issuer no more than one fetch in this time.
_COOLDOWN_SECONDS = 5.0


class WrongIssuer(Unavailable):
    """The address answered, and not as the issuer that the settings name."""


@dataclass(frozen=True)
class _Metadata:
    authorize_url: URL
    token_url: URL
    secret_in_body: bool
    keys: KeySet
    fetched_at: float


def _is_protected(url: URL) -> bool:
    """Keys and codes travel over TLS, or do not leave the machine."""
    local = url.host in ("127.0.0.1", "localhost", "::1")
    return bool(url.host) and (url.scheme == "https" or (url.scheme == "http" and local))


class Issuer:
    def __init__(self, url: str, client_id: str | None, client_secret: str | None) -> None:
        self._url = url
        self._client_id = client_id or ""
        self._client_secret = client_secret
        self._wire = Wire(timeout=10, max_bytes=1 << 20)
        self._registry = jws.JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        # A header may carry a chain of certificates. It is never used, but must not fail the token.
        self._registry.max_header_length = 16_384
        self._metadata: _Metadata | None = None
        self._fetching = asyncio.Lock()
        self._quiet_until = -math.inf

    async def aclose(self) -> None:
        await self._wire.aclose()

    async def check(self) -> None:
        """A wrong address stops the start. An outage does not: API keys must go on working."""
        try:
            self._metadata = await self._fetch()
        except WrongIssuer as error:
            raise SetupError(f"DESKHAND_OIDC_ISSUER is wrong. {error.detail}") from None
        except Unavailable as error:
            logger.warning("%s", error.detail)

    async def authorize_url(
        self, redirect_uri: str, scopes: str, state: str, nonce: str, verifier: str
    ) -> str:
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
        query = {
            "response_type": "code",
            "client_id": self._client_id,
            "redirect_uri": redirect_uri,
            "scope": scopes,
            "state": state,
            "nonce": nonce,
            "code_challenge": challenge.decode(),
            "code_challenge_method": "S256",
        }
        return str((await self._current()).authorize_url.update_query(query))

    async def redeem(self, code: str, redirect_uri: str, nonce: str, verifier: str) -> Claims:
        """Trades a callback's code for the claims of an ID token. No token is kept."""
        metadata = await self._current()
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": redirect_uri,
            "code_verifier": verifier,
        }
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        if self._client_secret and not metadata.secret_in_body:
            pair = basic_token(quote_plus(self._client_id), quote_plus(self._client_secret))
            headers["Authorization"] = f"Basic {pair}"
        else:
            form["client_id"] = self._client_id
            form |= {"client_secret": self._client_secret} if self._client_secret else {}
        status, reply = await self._ask(
            Request("POST", metadata.token_url, headers, urlencode(form).encode())
        )
        if not isinstance(token := reply.get("id_token"), str):
            cause = f"{reply.get('error', f'HTTP {status}')!s:.60}"
            raise Unauthenticated("signin_refused", f"The identity provider gave no ID token ({cause}).")
        claims = await self.verify(token, self._client_id)
        if claims.get("nonce") != nonce or claims.get("azp", self._client_id) != self._client_id:
            raise Unauthenticated("invalid_token", "The ID token was issued for another sign-in.")
        return claims

    async def verify(self, token: str, audience: str) -> Claims:
        """The claims of a token that this issuer signed for `audience`, and that is in date."""
        expected = jwt.JWTClaimsRegistry(
            leeway=_LEEWAY_SECONDS,
            iss={"essential": True, "value": self._url},
            aud={"essential": True, "value": audience},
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
            raise Unauthenticated("token_expired", "The token has expired. Get a new one.") from None
        except (JoseError, ValueError, TypeError, KeyError, RecursionError) as error:
            claim = getattr(error, "claim", None)
            fault = f"its `{claim}` claim is missing or wrong" if claim else "the issuer did not sign it"
            raise Unauthenticated("invalid_token", f"The token is not valid here: {fault}.") from None
        return claims

    async def _current(self, suspect: _Metadata | None = None) -> _Metadata:
        """`suspect` has just failed to verify a token: the issuer may have a new key."""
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
                except Unavailable as error:
                    logger.warning("%s", error.detail)
                if suspect or self._metadata is before:
                    self._quiet_until = time.monotonic() + _COOLDOWN_SECONDS
        if held := self._younger_than(_STALE_SECONDS):
            return held
        raise Unavailable("issuer_unavailable", "The identity provider is not answering. Try again soon.")

    def _younger_than(self, seconds: float) -> _Metadata | None:
        held = self._metadata
        return held if held and time.monotonic() - held.fetched_at < seconds else None

    async def _fetch(self) -> _Metadata:
        address = URL(f"{self._url.rstrip('/')}/.well-known/openid-configuration")
        status, found = await self._ask(Request("GET", address, {}))
        if "issuer" not in found:
            raise _wrong(f"{address} is no OpenID configuration (HTTP {status}).")
        if found["issuer"] != self._url:
            raise _wrong(f"The issuer calls itself {found['issuer']!r:.200}, which must match to the letter.")
        _, published = await self._ask(Request("GET", _endpoint(found, "jwks_uri"), {}))
        try:
            keys = KeySet.import_key_set({"keys": published["keys"]})
        except (JoseError, ValueError, TypeError, KeyError):
            raise Unavailable("issuer_unavailable", "The issuer's jwks_uri has no usable keys.") from None
        methods = found.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        # An issuer that only signs API tokens need not offer a sign-in.
        authorize_url, token_url = (
            _endpoint(found, name) if self._client_id else URL()
            for name in ("authorization_endpoint", "token_endpoint")
        )
        return _Metadata(
            authorize_url, token_url, "client_secret_basic" not in methods, keys, time.monotonic()
        )

    async def _ask(self, request: Request) -> tuple[int, dict[str, Any]]:
        try:
            response = await self._wire.send(request, {})
        except (NotSent, NoAnswer) as error:
            raise Unavailable("issuer_unavailable", f"The identity provider failed: {error}.") from None
        if response.status >= 500 or response.status == 429:
            raise Unavailable("issuer_unavailable", f"The identity provider answered {response.status}.")
        try:
            data = json.loads(response.body or b"")
        except (ValueError, RecursionError):
            data = None
        return response.status, data if isinstance(data, dict) else {}


def _endpoint(configuration: dict[str, Any], name: str) -> URL:
    try:
        url = URL(configuration[name]).with_fragment(None)
    except (KeyError, TypeError, ValueError):
        url = URL()
    if not _is_protected(url):
        raise _wrong(f"The issuer's {name} is missing, or is not an https:// URL.")
    return url


def _wrong(detail: str) -> WrongIssuer:
    return WrongIssuer("issuer_unavailable", detail)
