"""The settings that the layers below the wiring are handed."""

from dataclasses import dataclass, field
from typing import Literal

MESSAGE_BYTES = 100 * 1024
UPLOAD_BYTES = 50 * 1024 * 1024
FILES_PER_CHAT = 500


@dataclass(frozen=True)
class Prices:
    """Of a million tokens, in any one currency."""

    input: float
    cached: float
    output: float


@dataclass(frozen=True)
class ModelConfig:
    name: str | None
    """None stands for the SDK's default model."""
    api: Literal["responses", "chat_completions"]
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    proxy: str | None = field(default=None, repr=False)
    reasoning_effort: str | None = None
    """None leaves it to the SDK on Responses, and to the provider on Chat Completions."""
    max_output_tokens: int | None = None
    images: bool = True


@dataclass(frozen=True)
class Limits:
    lease_seconds: float = 15
    model_timeout: float = 120
    drain_seconds: float = 25
    ping_seconds: float = 15
    mcp_wait_seconds: float = 45
    """How long an MCP call waits for its result. Most clients give up after 60 seconds."""
    turns: int = 20
    context_bytes: int = 56_000
    run_tokens: int = 500_000
    day_tokens: int | None = None
    capacity: int = 300
    """The most runs that one process holds. Past a fifth of it, the process must also be keeping up."""
    running_chats: int = 10
    requests_per_minute: int = 6000
    sql_seconds: float = 10
    sql_megabytes: int = 256
    retention_days: int | None = None
    audit_retention_days: int | None = None
    judged_chats: int | None = None
    schedules: int = 20
    """How many schedules one user may have."""
    schedule_minutes: int = 15
    """The least time between two runs of a schedule."""
    schedule_sign_in_days: int = 30
    """For how long after an identity provider's user was last seen their schedules keep running."""
