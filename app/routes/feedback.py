"""Routes by which users rate answers, and admins read those ratings beside the judge's."""

from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from .http.endpoint import Api, Input, Name, UserRequest

api = Api("Feedback")

Thumb = Literal["up", "down"]


class Feedback(Input):
    run: Name = Field(description="The run that gave the answer.")
    thumb: Thumb | None = Field(description="Null takes it back.")


class Given(BaseModel):
    run: str
    thumb: Thumb


class GivenList(BaseModel):
    items: list[Given]


class RatingSearch(Input):
    channel: Name | None = None
    thumb: Thumb | None = None
    limit: int = Field(100, ge=1, le=1000)
    after: str | None = Field(None, max_length=500, description="The `next` of the page before.")


class Rating(BaseModel):
    at: datetime = Field(description="When the answer was asked for.")
    user: str
    channel: str | None
    chat_id: str
    run: str
    thumb: Thumb | None
    judge: str | None = Field(description="The model that scored it, if it was sampled.")
    scores: dict[str, float | None] = Field(description="From 0 to 1. Null is unscored.")


class RatingPage(BaseModel):
    items: list[Rating]
    next: str | None


@api.route("POST /v1/chats/{id}/feedback")
async def give_feedback(request: UserRequest, body: Feedback) -> None:
    """Give an answer a thumb up or down. It replaces any earlier one."""
    await request.services.chats.rate(request.principal, request.id, body.run, body.thumb)


@api.route("GET /v1/chats/{id}/feedback")
async def list_feedback(request: UserRequest) -> GivenList:
    """Your thumbs in this chat."""
    thumbs = await request.services.chats.thumbs(request.principal, request.id)
    return GivenList.model_validate({"items": [{"run": run, "thumb": each} for run, each in thumbs.items()]})


@api.route("GET /v1/ratings")
async def list_ratings(request: UserRequest, query: RatingSearch) -> RatingPage:
    """Thumbs and judged scores of the answers in your channels, the newest first. For admins."""
    equal = query.model_dump(include={"channel", "thumb"}, exclude_none=True)
    rows, following = await request.services.reports.ratings_page(
        request.principal, equal, query.after, query.limit
    )
    return RatingPage(items=list(map(_rating, rows)), next=following)


def _rating(row: dict[str, Any]) -> Rating:
    named = {"at": datetime.fromtimestamp(row["created_at"], UTC), "user": row["owner"], "run": row["run_id"]}
    return Rating.model_validate(row | named | {"scores": row["scores"] or {}})
