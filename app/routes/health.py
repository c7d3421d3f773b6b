"""Routes for probes."""

import asyncio

import sqlalchemy as sa
from pydantic import BaseModel

from ..core.errors import Unavailable
from .endpoint import Api, Visit

api = Api("Health")

_PROBE_SECONDS = 3


class Health(BaseModel):
    status: str = "ok"


@api.route("GET /healthz")
async def check_alive(visit: Visit) -> Health:
    """The process answers."""
    return Health()


@api.route("GET /readyz")
async def check_ready(visit: Visit) -> Health:
    """The process takes work and its stores answer. Otherwise 503, naming what fails."""
    services = visit.services
    services.runs.require_open()
    probes = {
        "database": services.kit.db.read(lambda connection: connection.execute(sa.select(1))),
        "redis": services.signals.ping(),
        "files": asyncio.to_thread(services.kit.files.blobs.ping),
    }
    timed = (asyncio.wait_for(probe, _PROBE_SECONDS) for probe in probes.values())
    results = await asyncio.gather(*timed, return_exceptions=True)
    if failing := [
        name for name, result in zip(probes, results, strict=True) if isinstance(result, Exception)
    ]:
        raise Unavailable("not_ready", f"Not answering: {', '.join(failing)}.")
    return Health()
