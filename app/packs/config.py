"""The keys of `pack.yaml`. A route is written `METHOD /path/{parameter}`."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from .access import Auth, BaseUrl, HeaderName, Paging, RateLimit
from .conversations import Conversations, ListFilter
from .routes import Template
from .section import Section
from .values import Expression, Name, RouteText

TemplateText = Annotated[str, AfterValidator(lambda text: Template(text).text)]
FieldType = Literal[
    "string", "integer", "number", "decimal", "boolean", "date", "date-time", "array", "object"
]


class Channel(Section):
    """An `id` with no parameter in it names the one channel of an API that has no tenant in its paths."""

    id: Annotated[Name, AfterValidator(lambda text: Template(text).text)] = "{channel_id}"
    headers: dict[HeaderName, Annotated[TemplateText, Field(pattern=r"^[ -~]+$")]] = Field(default={})
    query: dict[Name, TemplateText] = Field(default={})
    list: RouteText | None = None
    items: Expression | None = None
    id_from: Expression = "id"
    name_from: Expression = "name"
    paging: Paging | None = None


class Allow(Section):
    shared: list[RouteText] = Field(default=[])
    read: list[RouteText] = Field(default=[])
    write: list[RouteText] = Field(default=[])


class FieldRule(Section):
    """What the spec does not say about one field, or says wrongly."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    ref: Name | None = None
    by: Name | None = None
    missing: Literal["refuse", "create", "warn"] = "refuse"
    write_as: Name | None = None
    labels: dict[str, Name] = Field(default={})
    type: FieldType | None = None
    empty: Any = None

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if not self.ref and (self.by or self.missing != "refuse"):
            raise ValueError("by and missing need a ref")
        if self.ref and self.labels:
            raise ValueError("a field has a ref or labels, not both")
        if len({label.casefold() for label in self.labels.values()}) < len(self.labels):
            raise ValueError("two values have the same label")
        return self


class Job(Section):
    """How to follow a write that was answered with 202. The expressions read the job's reply."""

    poll: HeaderName = "Location"
    done: Expression
    failed: Expression | None = None
    id: Expression | None = None
    wait: float = Field(default=120, ge=0, le=3600)


class Bulk(Section):
    """A route that creates many records at once. `results` reads the outcome of each from its reply."""

    create: RouteText
    size: int = Field(default=100, ge=2, le=1000)
    wrap: Name | None = None
    results: Expression | None = None


class Resource(Section):
    # A column may well be headed 2024.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    key: list[Name] = Field(default=[])
    columns: dict[str, list[Name]] = Field(default={})
    words: list[Name] = Field(default=[])
    search: list[Name] = Field(default=[])
    read_only: list[Name] = Field(default=[])
    fields: dict[str, FieldRule] = Field(default={})
    find: dict[str, TemplateText | bool] = Field(default={})
    filter: ListFilter | None = Field(None, description="The query parameters that narrow the list.")
    wrap: Name | None = None
    list: RouteText
    items: Expression | None = None
    get: RouteText | None = None
    create: RouteText | None = None
    update: RouteText | None = None
    delete: RouteText | None = None
    record: Expression | None = None
    id: Name = "id"
    single: bool = False
    success: Expression | None = None
    job: Job | None = None
    if_match: bool = False
    bulk: Bulk | None = None
    paging: Paging | None = None

    @model_validator(mode="after")
    def _one_field_to_a_header(self) -> Self:
        fields: dict[str, str] = {}
        for field, headers in self.columns.items():
            for header in headers:
                if (other := fields.setdefault(header.casefold(), field)) != field:
                    raise ValueError(f"the column {header} maps to both {other} and {field}")
        return self


class Writes(Section):
    concurrency: int = Field(default=4, ge=1, le=64)
    idempotency_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")] | None = None
    success: Expression | None = None
    accepted_wait: float = Field(default=10, ge=0, le=3600)


class PackConfig(Section):
    model_config = ConfigDict(hide_input_in_errors=True)

    name: Name
    instructions: str = ""
    openapi: Name | None = None
    schema_errors: Literal["refuse", "warn"] = "refuse"
    environments: dict[str, BaseUrl] = Field(min_length=1)
    auth: Auth = Auth()
    channel: Channel = Channel()
    allow: Allow = Allow()
    resources: dict[str, Resource] = Field(default={})
    conversations: Conversations | None = Field(
        None, description="Where the chatbot's conversations are, for `/diagnose`, `/causes` and masking."
    )
    paging: Paging | None = None
    rate_limit: RateLimit = RateLimit()
    writes: Writes = Writes()
    hide: list[Name] = Field(default=[])
    words: dict[str, list[Name]] = Field(default={})
    second_approver: bool | list[str] = False
