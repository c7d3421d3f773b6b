"""Asks an OAuth 2.0 token endpoint for a token (RFC 6749)."""

import base64
import time
from dataclasses import dataclass, field
from urllib.parse import quote_plus, urlencode

from yarl import URL

from ...core.errors import UpstreamError
from ...packs.access import OAuth2
from ..replies import read_reply
from ..wire import NoAnswer, NotSent, Request, Wire

_REFRESH_MARGIN = 60.0
_NEVER = 1e12
_NOT_THE_GRANT = (None, "invalid_client", "temporarily_unavailable", "server_error", "slow_down")


@dataclass(frozen=True, slots=True)
class Token:
    """Times are epoch seconds. `version` is that of the row which holds it."""

    access: str = field(repr=False)
    refresh: str | None = field(repr=False)
    expires_at: float
    refresh_at: float
    version: int = 0


class GrantRefused(UpstreamError):
    """The code or the refresh token is no longer good: only the user can get another."""


def basic_token(username: str, password: str) -> str:
    return base64.b64encode(f"{username}:{password}".encode()).decode()


def client_token(oauth: OAuth2) -> str:
    return basic_token(quote_plus(oauth.client_id), quote_plus(oauth.client_secret or ""))


def scope_parameters(oauth: OAuth2) -> dict[str, str]:
    return {**oauth.params, **({"scope": " ".join(oauth.scopes)} if oauth.scopes else {})}


async def request_token(wire: Wire, oauth: OAuth2, grant: dict[str, str]) -> Token:
    form, credentials = dict(grant), {}
    if oauth.client_secret and oauth.client_auth == "basic":
        credentials["Authorization"] = f"Basic {client_token(oauth)}"
    else:
        form["client_id"] = oauth.client_id
        if oauth.client_secret:
            form["client_secret"] = oauth.client_secret
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    request = Request("POST", URL(oauth.token_url).with_fragment(None), headers, urlencode(form).encode())
    asked_at = time.time()
    try:
        response = await wire.send(request, credentials)
    except (NotSent, NoAnswer) as error:
        raise UpstreamError("token_unavailable", f"The API's token endpoint failed: {error}.") from None

    data = read_reply(response, ()).data
    fields = data if isinstance(data, dict) else {}
    access, refresh = fields.get("access_token"), fields.get("refresh_token")
    if (
        response.status < 300
        and isinstance(access, str)
        and access
        and access.isascii()
        and access.isprintable()
    ):
        lifetime = _lifetime(fields.get("expires_in"))
        return Token(
            access,
            # A server that does not rotate refresh tokens leaves them out of its reply.
            refresh if isinstance(refresh, str) and refresh else grant.get("refresh_token"),
            expires_at=asked_at + lifetime,
            refresh_at=asked_at + lifetime - min(_REFRESH_MARGIN, lifetime / 5),
        )

    sent = [grant.get(name, "") for name in ("code", "code_verifier", "refresh_token")]
    reason = read_reply(response, [*sent, oauth.client_secret or "", client_token(oauth)]).reason
    # Servers word a dead grant in many ways, and some send it with a 200.
    refused = response.status in (200, 400, 401, 403) and fields.get("error") not in _NOT_THE_GRANT
    kind = GrantRefused if refused else UpstreamError
    raise kind(
        "token_unavailable", f"No token was given. {reason or 'The reply has no usable access_token.'}"
    )


def _lifetime(expires_in: object) -> float:
    """A token of unknown lifetime is used until the API refuses it."""
    try:
        seconds = float(str(expires_in))
    except ValueError:
        return _NEVER
    return seconds if 0 < seconds < _NEVER else _NEVER
