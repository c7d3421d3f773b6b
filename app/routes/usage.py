"""The route that reports tokens and their cost."""

from datetime import UTC, date, datetime, timedelta

from pydantic import BaseModel, Field

from ..core.config import Prices
from ..core.errors import BadInput
from ..core.events import Usage
from ..core.phrases import Phrase
from .http.endpoint import Api, Input, Name, UserRequest

api = Api("Usage")

_EPOCH = date(1970, 1, 1)


class UsageView(BaseModel):
    model_calls: int
    input_tokens: int
    cached_tokens: int = Field(description="The part of the input that the provider had cached.")
    output_tokens: int
    estimated_tokens: int = Field(description="For calls that reported no usage, such as stopped ones.")
    cost: float | None = Field(description="At the configured prices, if there are any.")

    @classmethod
    def of(cls, usage: Usage, prices: Prices | None) -> "UsageView":
        cost = None
        if prices:
            fresh = usage.input_tokens - usage.cached_tokens
            cost = (
                fresh * prices.input
                + usage.cached_tokens * prices.cached
                + usage.output_tokens * prices.output
            )
            cost = round(cost / 1e6, 6)
        return cls(cost=cost, **usage.as_dict())


class UsageRow(UsageView):
    day: date
    user: str
    channel: str | None
    runs: int


class UsageReport(BaseModel):
    items: list[UsageRow]
    total: UsageView


class UsageFilter(Input):
    since: date | None = Field(None, description="The first day, in UTC. By default 30 before the last.")
    until: date | None = Field(None, description="The last day. By default today.")
    user: Name | None = None
    channel: Name | None = None


@api.route("GET /v1/usage")
async def report_usage(request: UserRequest, query: UsageFilter) -> UsageReport:
    """Tokens by day, user and channel: your own, or for an admin, everyone's in the admin's channels."""
    today, prices = datetime.now(UTC).date(), request.services.prices
    last = ((query.until or today) - _EPOCH).days
    first = (query.since - _EPOCH).days if query.since else last - 30
    if first > last:
        raise BadInput(
            "invalid_request",
            Phrase(
                "since: It must not be later than `until`, which is today by default.",
                "since: `until`(기본값은 오늘)보다 늦을 수 없습니다.",
            ),
        )
    rows = await request.services.reports.usage(request.principal, first, last, query.user, query.channel)
    items = [
        UsageRow(
            day=_EPOCH + timedelta(day),
            user=user,
            channel=channel,
            runs=count,
            **dict(UsageView.of(usage, prices)),
        )
        for day, user, channel, count, usage in rows
    ]
    total = Usage(**{name: sum(getattr(item, name) for item in items) for name in Usage().as_dict()})
    return UsageReport(items=items, total=UsageView.of(total, prices))
