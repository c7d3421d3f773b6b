"""Everything that the routes are handed. `server.py` builds it once."""

from dataclasses import dataclass, field

from ..changes.approvals import Approvals
from ..core.config import Prices
from ..core.encryption import Cipher
from ..features.context import RunServices
from ..sessions.follower import RunFollower
from ..sessions.lease import Leases
from ..sessions.signals import Signals
from ..storage.audit import AuditBuffer
from ..storage.credentials import Credentials
from ..upstream.auth.tokens import TokenProvider
from .chats import Chats
from .health import Health
from .inbound import Inbound
from .intake import Intake
from .mcp.service import McpService
from .reconnecting import Reconnecting
from .reports import Reports
from .runs.manager import Runs
from .threads import Threads


@dataclass(frozen=True)
class AppServices(RunServices):
    leases: Leases
    follower: RunFollower
    signals: Signals
    runs: Runs
    intake: Intake
    chats: Chats
    threads: Threads
    inbound: Inbound
    mcp: McpService
    reconnecting: Reconnecting
    approvals: Approvals
    reports: Reports
    health: Health
    credentials: Credentials
    tokens: TokenProvider
    audit_buffer: AuditBuffer
    cipher: Cipher
    model_name: str | None
    prices: Prices | None
    metrics_token: str | None = field(default=None, repr=False, kw_only=True)
