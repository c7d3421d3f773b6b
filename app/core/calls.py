"""The shape of an upstream call, shared by the guardrails, the gateway and the ledger."""

from dataclasses import dataclass, field
from typing import Any, Literal

Record = dict[str, Any]
Outcome = Literal["ok", "error", "blocked", "unknown"]


@dataclass(frozen=True, slots=True)
class Call:
    """`path` is concrete, percent-encoded and relative to the environment's base URL."""

    method: str
    path: str
    query: dict[str, Any] = field(default_factory=dict)
    body: Any = None


@dataclass(frozen=True, slots=True)
class CallOutcome:
    """What the audit trail keeps of one call. It never holds a body or a header."""

    method: str
    path: str
    outcome: Outcome
    status: int | None = None
    reason: str | None = None
