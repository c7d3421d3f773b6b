"""The keys of `pack.yaml`. A route is written `METHOD /path/{parameter}`."""

from typing import Literal

from pydantic import Field

from .access import Auth, Paging, RateLimit
from .section import Section


class Channel(Section):
    id: str = "{channel_id}"
    list: str | None = None
    items: str | None = None
    id_from: str = "id"
    name_from: str = "name"
    paging: Paging | None = None


class Allow(Section):
    shared: list[str] = []
    read: list[str] = []
    write: list[str] = []


class Resource(Section):
    key: list[str] = []
    columns: dict[str, list[str]] = {}
    read_only: list[str] = []
    list: str
    items: str | None = None
    get: str | None = None
    create: str | None = None
    update: str | None = None
    delete: str | None = None
    record: str | None = None
    id: str = "id"
    single: bool = False
    paging: Paging | None = None


class Writes(Section):
    concurrency: int = Field(default=4, ge=1, le=64)
    idempotency_header: str | None = None


class PackConfig(Section):
    name: str
    instructions: str = ""
    openapi: str | None = None
    schema_errors: Literal["refuse", "warn"] = "refuse"
    environments: dict[str, str] = Field(min_length=1)
    auth: Auth = Auth()
    channel: Channel = Channel()
    allow: Allow = Allow()
    resources: dict[str, Resource] = {}
    paging: Paging | None = None
    rate_limit: RateLimit = RateLimit()
    writes: Writes = Writes()
    hide: list[str] = []
    second_approver: bool | list[str] = False
