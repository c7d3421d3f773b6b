"""Routes for a channel's history."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from ..changes.history.search import Filter, read_time
from ..changes.history.views import HistoryPage, HistoryRows
from ..core.identity import Caller
from ..core.text import storable
from ..features.history import history_of
from .http.endpoint import Api, Input, Name, UserRequest

api = Api("History")


class HistorySearch(Input):
    since: Name | None = Field(None, description="A date or a time, inclusive. UTC, unless it names a zone.")
    until: Name | None = Field(None, description="A date, inclusive, or a time, exclusive.")
    user: Annotated[str, StringConstraints(max_length=300), AfterValidator(storable)] | None = Field(
        None, description="The proposer or the approver."
    )
    record: Name | None = Field(None, description="A record's ID, or part of a name that it has had.")
    environment: Name | None = None
    limit: int = Field(50, ge=1, le=200)
    after: Name | None = Field(None, description="The `next` of the page before.")


class RowSearch(Input):
    record: Name | None = Field(None, description="As for the history.")
    limit: int = Field(100, ge=1, le=1000)
    after: int | None = Field(None, ge=0, lt=2**31, description="The `next` of the page before.")


@api.route("GET /v1/channels/{id}/history")
async def list_history(request: UserRequest, query: HistorySearch) -> HistoryPage:
    """The change sets that anyone applied to a channel through Deskhand, the newest first."""
    caller = Caller(request.principal, request.services.chats.environment(query.environment))
    wanted = Filter(read_time(query.since), read_time(query.until, end=True), query.user, query.record)
    return await history_of(request.services).of_channel(
        caller, request.id, wanted, query.limit, query.after, request.language
    )


@api.route("GET /v1/history/{id}/items")
async def list_history_items(request: UserRequest, query: RowSearch) -> HistoryRows:
    """What an entry of a channel's history wrote there."""
    after = -1 if query.after is None else query.after
    return await history_of(request.services).rows(
        request.principal, request.id, query.record, query.limit, after, request.language
    )
