"""Turns the claims of a verified token into a principal. What no claim grants is denied."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict

from ...core.errors import Forbidden
from ...core.identity import USER_PREFIX, Principal, Role
from ...core.phrases import Phrase, joined
from ...upstream.auth import vendors

SESSION_SECONDS = 12 * 3600
_ROLES: tuple[Role, ...] = get_args(Role)
_NEVER_VERIFIED = Phrase(
    "The token has no `email_verified` claim, which Entra ID never sends. Unset DESKHAND_OIDC_USER_CLAIM.",
    "토큰에 `email_verified` 클레임이 없습니다. Entra ID는 이 클레임을 보내지 않으니 "
    "DESKHAND_OIDC_USER_CLAIM 설정을 지워 주세요.",
)


class Grant(BaseModel):
    """What a group is given. A role with no channels holds in all that the user is given elsewhere."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    role: Role | None = None
    channels: tuple[str, ...] = ()

    @property
    def rank(self) -> int:
        return _ROLES.index(self.role) if self.role else -1


@dataclass(frozen=True)
class OidcConfig:
    """The provider's settings. `client_id` turns on the console's sign-in, and `audience` bearer tokens."""

    issuer: str
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)
    audience: str | None = None
    scopes: str = "openid profile email"
    mcp_scopes: str | None = None
    """The scopes that MCP clients are told to ask for, if they differ from `scopes`."""
    session_seconds: int = SESSION_SECONDS
    user_claim: str = "sub"
    role_claim: str | None = None
    channels_claim: str | None = None
    groups_claim: str = "groups"
    groups: Mapping[str, Grant] = field(default_factory=dict)


def principal_of(claims: dict[str, Any], config: OidcConfig) -> Principal:
    """Returns the user with their highest role, and only the channels in which they hold it.

    The union of everything would make the admin of one channel an admin wherever they are a viewer.
    """
    user, person = names_of(claims, config)
    groups = _texts(claims, config.groups_claim)
    grants = [config.groups[name] for name in groups if name in config.groups]
    grants += [Grant(role=role) for role in _ROLES if role in _texts(claims, config.role_claim)]
    grants.append(Grant(channels=_texts(claims, config.channels_claim)))
    everywhere = max((grant.rank for grant in grants if not grant.channels), default=-1)
    held = [(max(grant.rank, everywhere), grant.channels) for grant in grants if grant.channels]
    highest = max((rank for rank, _ in held), default=-1)
    if highest < 0:
        missing = Phrase("role", "역할") if held else Phrase("channel", "채널")
        detail = Phrase(
            f"Your account has been given no {missing} here. Ask your admin.",
            f"계정에 부여된 {missing.ko}이 없습니다. 관리자에게 문의해 주세요.",
        )
        raise Forbidden("no_access", joined([detail, *_causes(claims, config)]))
    channels = frozenset(channel for rank, each in held if rank == highest for channel in each)
    return Principal(
        user=user, person=person, role=_ROLES[highest], channels=None if "*" in channels else channels
    )


def names_of(claims: dict[str, Any], config: OidcConfig) -> tuple[str, str | None]:
    """Returns the user that a token names, and the person behind that name if the provider tells."""
    return _user(claims, config.user_claim), _person(claims, config)


def _causes(claims: dict[str, Any], config: OidcConfig) -> Iterator[str]:
    """Tells the admin why the claims grant nothing, and what to configure."""
    groups_claim = config.groups_claim if config.groups else None
    for name in dict.fromkeys((groups_claim, config.role_claim, config.channels_claim)):
        if name and _claim(claims, name) is None:
            yield Phrase(f"The token has no `{name}` claim.", f"토큰에 `{name}` 클레임이 없습니다.")
            yield vendors.missing_claim_advice(claims, name) or ""
        elif name and name == groups_claim and config.groups.keys().isdisjoint(_texts(claims, name)):
            yield Phrase(
                f"Nothing in the token's `{name}` claim is listed in DESKHAND_OIDC_GROUPS.",
                f"토큰의 `{name}` 클레임에 DESKHAND_OIDC_GROUPS에 등록된 값이 없습니다.",
            )
            yield vendors.unknown_groups_advice(claims, name) or ""


def _person(claims: dict[str, Any], config: OidcConfig) -> str | None:
    """Returns who is behind the name. With two ways in, Entra ID's `sub` alone could hide one person."""
    if person := vendors.person_id(claims):
        return USER_PREFIX + person
    if (
        vendors.vendor_of(claims) == "entra"
        and config.user_claim == "sub"
        and config.client_id
        and config.audience
    ):
        detail = Phrase(
            "The token has no `oid` claim to recognise you by. Ask Entra ID for the scope `profile`: for the "
            "console, in DESKHAND_OIDC_SCOPES.",
            "토큰에 사용자를 식별할 `oid` 클레임이 없습니다. Entra ID에 `profile` 범위를 요청해 주세요. "
            "콘솔은 DESKHAND_OIDC_SCOPES에서 설정합니다.",
        )
        raise Forbidden("no_access", detail)
    return None


def _user(claims: dict[str, Any], name: str) -> str:
    user = _claim(claims, name)
    if not isinstance(user, str) or not user.strip() or not user.isprintable() or len(user) > 255:
        raise Forbidden(
            "no_access",
            Phrase(
                f"The token has no usable `{name}` claim to name you by.",
                f"토큰에 사용자를 식별할 `{name}` 클레임이 없습니다.",
            ),
        )
    if name == "email" and claims.get("email_verified") not in (True, "true"):
        detail = Phrase(
            "Your identity provider has not verified your email address.",
            "ID 공급자가 이메일 주소를 인증하지 않았습니다.",
        )
        raise Forbidden("no_access", joined([detail, "" if "email_verified" in claims else _NEVER_VERIFIED]))
    return USER_PREFIX + user


def _claim(claims: dict[str, Any], name: str) -> Any:
    """Reads a claim. Its name may be a URL, with dots of its own, or a path like `realm_access.roles`."""
    if name in claims:
        return claims[name]
    value: Any = claims
    for part in name.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value


def _texts(claims: dict[str, Any], name: str | None) -> tuple[str, ...]:
    """Reads one value or a list. A text is never split: a group's name may hold spaces and commas."""
    value = _claim(claims, name) if name else None
    values = value if isinstance(value, list) else [value]
    return tuple(str(v) for v in values if type(v) in (str, int) and v != "" and str(v).isprintable())
