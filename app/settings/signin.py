"""The address that browsers use, and the identity provider."""

from dataclasses import fields
from typing import Any
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError

from ..core.errors import SetupError
from ..routes.auth.claims import SESSION_SECONDS, Grant, OidcConfig
from .values import LOOPBACK, Env, listed, url_of

_OIDC = "DESKHAND_OIDC_"


def read_public_url(env: Env) -> str | None:
    """As a browser spells it in `Origin`."""
    if not (url := url_of(env, "DESKHAND_PUBLIC_URL", "https", "http")):
        return None
    parts = urlsplit(url.lower())
    if parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc:
        raise SetupError("DESKHAND_PUBLIC_URL must have no path, like https://deskhand.example.com.")
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def read_oidc(env: Env) -> OidcConfig | None:
    given: dict[str, Any] = {
        name.removeprefix(_OIDC).lower(): value for name, value in env.items() if name.startswith(_OIDC)
    }
    if not given:
        return None
    known = [each.name for each in fields(OidcConfig)]
    if unknown := sorted(given.keys() - known):
        raise SetupError(f"{_OIDC}{unknown[0].upper()} is no setting. There are: {', '.join(known).upper()}.")
    issuer = urlsplit(url_of(env, f"{_OIDC}ISSUER", "https", "http") or "")
    given["scopes"] = " ".join(listed(env, f"{_OIDC}SCOPES")) or OidcConfig.scopes
    seconds = given.get("session_seconds", str(SESSION_SECONDS))
    given["session_seconds"] = int(seconds) if seconds.isdecimal() and len(seconds) < 9 else 0
    try:
        given["groups"] = TypeAdapter(dict[str, Grant]).validate_json(given.get("groups", "{}"))
    except ValidationError as error:
        example = '{"support": {"role": "editor", "channels": ["1001"]}}'
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
        raise SetupError(f"{_OIDC}GROUPS must be JSON like {example}: {fault}.") from None
    if issuer.scheme != "https" and issuer.hostname not in LOOPBACK:
        raise SetupError(f"Set {_OIDC}ISSUER to the identity provider's https:// URL.")
    oidc = OidcConfig(**given)
    grants = oidc.groups.values()
    for sound, advice in (
        (oidc.client_id or oidc.audience, "{0}CLIENT_ID for the console, {0}AUDIENCE for the API, or both"),
        (oidc.client_id or not oidc.client_secret, "{0}CLIENT_ID, to which {0}CLIENT_SECRET belongs"),
        ("openid" in oidc.scopes.split(), "{0}SCOPES to a list that includes openid"),
        (oidc.session_seconds, "{0}SESSION_SECONDS to a whole number above zero"),
        (oidc.role_claim or any(g.role for g in grants), "{0}ROLE_CLAIM, or a role in {0}GROUPS"),
        (
            oidc.channels_claim or any(g.channels for g in grants),
            "{0}CHANNELS_CLAIM, or channels in {0}GROUPS",
        ),
    ):
        if not sound:
            raise SetupError(f"Nobody could sign in. Set {advice.format(_OIDC)}.")
    return oidc
