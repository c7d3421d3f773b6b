"""Everything that the routes are handed. `server.py` builds it once."""

from dataclasses import dataclass, field

from ..core.config import Prices
from ..core.sealing import Sealer
from ..sessions.audit import ReadTrail
from ..sessions.credentials import Credentials
from ..sessions.live import Live
from ..sessions.lock import Locks
from ..sessions.signals import Signals
from ..tools.context import Toolkit
from ..upstream.tokens import TokenProvider
from .intake import Intake
from .runs import Runs


@dataclass(frozen=True)
class Services:
    kit: Toolkit
    locks: Locks
    live: Live
    signals: Signals
    runs: Runs
    intake: Intake
    credentials: Credentials
    tokens: TokenProvider
    trail: ReadTrail
    sealer: Sealer
    model_name: str | None
    prices: Prices | None
    metrics_token: str | None = field(default=None, repr=False, kw_only=True)
