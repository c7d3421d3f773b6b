"""The client's side of OAuth 2.0 (RFC 6749) with PKCE, for the company's API and for the sign-in.

`docs/contribute/architecture.md` says why an OAuth library does not build these requests.
"""

import base64
import hashlib
import re
import time
from dataclasses import dataclass, field
from urllib.parse import quote_plus, urlencode

from yarl import URL

from ...core.errors import UpstreamError
from ...core.phrases import Phrase
from ...packs.access import OAuth2
from ..http_client import HttpClient, Request, SendError
from ..replies import read_reply

_REFRESH_MARGIN = 60.0
_NEVER = 1e12
_NOT_THE_GRANT = (None, "invalid_client", "temporarily_unavailable", "server_error", "slow_down")


@dataclass(frozen=True, slots=True)
class Token:
    """An access token. Times are epoch seconds. `version` is that of the row which holds it."""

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


def authorization_url(oauth: OAuth2, redirect_uri: str, state: str, verifier: str, **extra: str) -> str:
    """Returns where to send the user's browser for a code that only `verifier` can redeem."""
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    query = {"response_type": "code", "client_id": oauth.client_id, "redirect_uri": redirect_uri}
    proof = {"state": state, "code_challenge": challenge, "code_challenge_method": "S256"}
    return str(URL(oauth.authorize_url or "").update_query(scope_parameters(oauth) | extra | query | proof))


def code_grant(code: str, redirect_uri: str, verifier: str) -> dict[str, str]:
    grant = {"grant_type": "authorization_code", "code": code}
    return grant | {"redirect_uri": redirect_uri, "code_verifier": verifier}


def token_request(oauth: OAuth2, grant: dict[str, str]) -> Request:
    """Builds the request that trades `grant` for tokens, with the client's credentials."""
    form, headers = dict(grant), {"Content-Type": "application/x-www-form-urlencoded"}
    if oauth.client_secret and oauth.client_auth == "basic":
        headers["Authorization"] = f"Basic {client_token(oauth)}"
    else:
        form["client_id"] = oauth.client_id
        form |= {"client_secret": oauth.client_secret} if oauth.client_secret else {}
    return Request("POST", URL(oauth.token_url).with_fragment(None), headers, urlencode(form).encode())


async def request_token(http: HttpClient, oauth: OAuth2, grant: dict[str, str]) -> Token:
    asked_at = time.time()
    try:
        response = await http.send(token_request(oauth, grant), {})
    except SendError as error:
        raise UpstreamError(
            "token_unavailable",
            Phrase(
                f"The API's token endpoint failed: {error}.",
                f"API의 토큰 발급 서버에 문제가 있습니다. {error.cause.ko}.",
            ),
        ) from None

    data = read_reply(response, ()).data
    fields = data if isinstance(data, dict) else {}
    access, refresh = fields.get("access_token"), fields.get("refresh_token")
    if response.status < 300 and isinstance(access, str) and re.fullmatch("[ -~]+", access):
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
    reason = reason or Phrase(
        "The reply has no usable access_token.", "응답에 쓸 수 있는 access_token이 없습니다."
    )
    raise kind(
        "token_unavailable", Phrase(f"No token was given. {reason}", f"토큰을 받지 못했습니다. {reason.ko}")
    )


def _lifetime(expires_in: object) -> float:
    """Reads `expires_in`. A token of unknown lifetime is used until the API refuses it."""
    try:
        seconds = float(str(expires_in))
    except ValueError:
        return _NEVER
    return seconds if 0 < seconds < _NEVER else _NEVER
