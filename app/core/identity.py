"""Who is acting, and on what. Nothing here ever holds a credential."""

from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from .errors import Forbidden
from .phrases import Phrase

Role = Literal["viewer", "editor", "admin"]
USER_PREFIX = "oidc:"
"""Starts each name from the identity provider. No key's user has it, so neither can pass for the other."""


class Principal(BaseModel):
    """A signed-in user. `channels` is None for a user who may reach every channel."""

    model_config = ConfigDict(frozen=True)

    user: str
    channels: frozenset[str] | None
    role: Role = "editor"
    person: str | None = Field(default=None, exclude_if=lambda person: person is None)
    """Who the user is, where an identity provider gives one person several names, or whose key this is."""
    propose_only: bool = Field(default=False, exclude_if=lambda limited: not limited)
    """Whether this is a key that can never cause a write to be sent, whatever its role."""
    mcp_key: bool = Field(default=False, exclude_if=lambda used: not used)
    """Whether this is a key that is being used over MCP. Its user may have no way into the console."""

    @property
    def is_agent(self) -> bool:
        """Whether this is a key in another agent's hands, whose proposals need a person from elsewhere."""
        return self.propose_only or self.mcp_key

    def is_same_person(self, other: "Principal") -> bool:
        return bool({self.user, self.person or self.user} & {other.user, other.person or other.user})

    def may_reach(self, channel: str) -> bool:
        return self.channels is None or channel in self.channels

    def reaches_all_of(self, other: "Principal") -> bool:
        return self.channels is None or (other.channels is not None and other.channels <= self.channels)

    def require_channel(self, channel: str) -> None:
        if not self.may_reach(channel):
            raise Forbidden(
                "channel_forbidden",
                Phrase(
                    f"You have no access to channel {channel}.", f"{channel} 채널에 접근할 권한이 없습니다."
                ),
            )

    def require_editor(self) -> None:
        if self.role == "viewer":
            raise Forbidden(
                "role_forbidden",
                Phrase(
                    "Your role is viewer: you can read, but not change anything.",
                    "조회 전용(viewer) 역할이라 읽을 수만 있고 변경할 수는 없습니다.",
                ),
            )

    def require_approver(self) -> None:
        if self.propose_only:
            raise Forbidden(
                "propose_only",
                Phrase(
                    "This key can only propose. A person must approve, resume or decide in the console.",
                    "제안만 할 수 있는 키입니다. 승인, 재개, 결정은 사람이 콘솔에서 해야 합니다.",
                ),
            )

    def require_admin(self) -> None:
        if self.role != "admin":
            raise Forbidden(
                "role_forbidden", Phrase("Only an admin can do this.", "관리자만 할 수 있습니다.")
            )


@dataclass(frozen=True, slots=True)
class Caller:
    """On whose behalf an upstream call is made, and the one channel that it must stay in."""

    principal: Principal
    environment: str
    channel: str | None = None
    chat_id: str | None = None
    run_id: str | None = None

    @property
    def reachable_channel(self) -> str | None:
        """The selected channel, unless the user has no access to it."""
        return self.channel if self.channel is not None and self.principal.may_reach(self.channel) else None

    def in_channel(self, channel: str) -> "Caller":
        """Returns the same caller in another of the user's channels. The gateway still checks the grants."""
        return replace(self, channel=channel)
