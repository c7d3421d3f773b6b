"""Who is acting, and on what. Nothing here ever holds a credential."""

from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, ConfigDict

from .errors import Forbidden

Role = Literal["viewer", "editor", "admin"]


class Principal(BaseModel):
    """A signed-in user. `channels` is None for a user who may reach every channel."""

    model_config = ConfigDict(frozen=True)

    user: str
    channels: frozenset[str] | None
    role: Role = "editor"

    def may_reach(self, channel: str) -> bool:
        return self.channels is None or channel in self.channels

    def require_channel(self, channel: str) -> None:
        if not self.may_reach(channel):
            raise Forbidden("channel_forbidden", f"You have no access to channel {channel}.")

    def require_editor(self) -> None:
        if self.role == "viewer":
            raise Forbidden("role_forbidden", "Your role is viewer: you can read, but not change anything.")

    def require_admin(self) -> None:
        if self.role != "admin":
            raise Forbidden("role_forbidden", "Only an admin can do this.")


@dataclass(frozen=True, slots=True)
class Caller:
    """On whose behalf an upstream call is made, and the one channel that it must stay in."""

    principal: Principal
    environment: str
    channel: str | None = None
    chat_id: str | None = None
    run_id: str | None = None

    def in_channel(self, channel: str) -> "Caller":
        """For code that may read the user's other channels. The gateway still checks the grants."""
        return replace(self, channel=channel)
