"""Turns the claims of a verified token into a principal. What no claim grants is denied."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict

from ...core.errors import Forbidden
from ...core.identity import Principal, Role

USER_PREFIX = "oidc:"
"""No key's user may start with it, so no name that a person picks at the issuer is a key's, or `local`."""
SESSION_SECONDS = 12 * 3600
_EVERY_CHANNEL = "*"
_ROLES: tuple[Role, ...] = get_args(Role)


class Grant(BaseModel):
    """A role with no channels holds in all that the user is given elsewhere."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    role: Role | None = None
    channels: tuple[str, ...] = ()

    @property
    def rank(self) -> int:
        return _ROLES.index(self.role) if self.role else -1


@dataclass(frozen=True)
class OidcConfig:
    """`client_id` turns on the console's sign-in, and `audience` the API's bearer tokens."""

    issuer: str
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)
    audience: str | None = None
    scopes: str = "openid profile email"
    session_seconds: int = SESSION_SECONDS
    user_claim: str = "sub"
    role_claim: str | None = None
    channels_claim: str | None = None
    groups_claim: str = "groups"
    groups: Mapping[str, Grant] = field(default_factory=dict)


def principal_of(claims: dict[str, Any], config: OidcConfig) -> Principal:
    """A principal has one role: the user's highest, and only the channels in which they hold it.

    The union of everything would make the admin of one channel an admin wherever they are a viewer.
    """
    user = _user(claims, config.user_claim)
    groups = _texts(claims, config.groups_claim)
    grants = [config.groups[name] for name in groups if name in config.groups]
    grants += [Grant(role=role) for role in _ROLES if role in _texts(claims, config.role_claim)]
    grants.append(Grant(channels=_texts(claims, config.channels_claim)))
    everywhere = max((grant.rank for grant in grants if not grant.channels), default=-1)
    held = [(max(grant.rank, everywhere), grant.channels) for grant in grants if grant.channels]
    highest = max((rank for rank, _ in held), default=-1)
    if highest < 0:
        missing = "role" if held else "channel"
        raise Forbidden("no_access", f"Your account has been given no {missing} here. Ask your admin.")
    channels = frozenset(channel for rank, each in held if rank == highest for channel in each)
    return Principal(
        user=user, channels=None if _EVERY_CHANNEL in channels else channels, role=_ROLES[highest]
    )


def _user(claims: dict[str, Any], name: str) -> str:
    user = _claim(claims, name)
    if not isinstance(user, str) or not user.strip() or not user.isprintable() or len(user) > 255:
        raise Forbidden("no_access", f"The token has no usable `{name}` claim to name you by.")
    if name == "email" and claims.get("email_verified") not in (True, "true"):
        raise Forbidden("no_access", "Your identity provider has not verified your email address.")
    return USER_PREFIX + user


def _claim(claims: dict[str, Any], name: str) -> Any:
    """A claim's name may be a URL, with dots of its own, or a path such as `realm_access.roles`."""
    if name in claims:
        return claims[name]
    value: Any = claims
    for part in name.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value


def _texts(claims: dict[str, Any], name: str | None) -> tuple[str, ...]:
    """One value or a list. A text is never split: a group's name may hold spaces and commas."""
    value = _claim(claims, name) if name else None
    texts = (
        str(each) for each in (value if isinstance(value, list) else [value]) if type(each) in (str, int)
    )
    return tuple(text for text in texts if text and text.isprintable())
