"""Adapts `Approvals` to the routes that do not call it yet."""

import asyncio
from types import SimpleNamespace
from typing import Any, Literal

from ..sessions.lease import Leases
from ..upstream.gateway import Gateway
from .approvals import Approvals

Decision = Literal["done", "resend", "skip"]


class Decisions:
    def __init__(self, leases: Leases, gateway: Gateway) -> None:
        self._new = Approvals(leases, gateway, lambda _: asyncio.sleep(0))

    def __getattr__(self, name: str) -> Any:
        async def call(*given: Any, **named: Any) -> Any:
            result = await getattr(self._new, name)(*given, **named)
            if name in ("approve", "resume"):
                return result.__class__.__base__(**dict(result)), result.run
            if name == "undo":
                return SimpleNamespace(view=result)
            return (result.items, result.total) if name == "page" else result

        return call
