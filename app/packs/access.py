"""The parts of `pack.yaml` that say how to talk to the API: auth, paging and rate limits."""

from .section import Section


class Auth(Section):
    headers: dict[str, str] = {}


class Paging(Section):
    pass


class RateLimit(Section):
    per_minute: float | None = None
