"""Routes by which users rate answers, and admins read those ratings beside the judge's."""

from datetime import UTC, datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from ..core.errors import BadInput
from ..sessions import chats, ratings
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

    def work(connection: sa.Connection) -> None:
        chat = chats.get(connection, request.id, request.principal.user, lock=True)
        ratings.rate(connection, chat.id, body.run, thumb=body.thumb)

    await request.services.db.write(work)


@api.route("GET /v1/chats/{id}/feedback")
async def list_feedback(request: UserRequest) -> GivenList:
    """Your thumbs in this chat."""
    rows = await request.services.db.read(
        lambda connection: ratings.thumbs(
            connection, chats.get(connection, request.id, request.principal.user).id
        )
    )
    return GivenList(items=[Given(run=row.run_id, thumb=row.thumb) for row in rows])


@api.route("GET /v1/ratings")
async def list_ratings(request: UserRequest, query: RatingSearch) -> RatingPage:
    """Thumbs and judged scores of the answers in your channels, the newest first. For admins."""
    request.principal.require_admin()
    if query.channel:
        request.principal.require_channel(query.channel)
    cipher, before = request.services.cipher, None
    if query.after:
        if not (cursor := cipher.decrypt(query.after)) or "rated_before" not in cursor:
            raise BadInput("bad_cursor", "`after` must be the `next` of an earlier page.")
        before = (cursor["rated_before"], cursor["run"])
    equal = query.model_dump(include={"channel", "thumb"}, exclude_none=True)
    rows = await request.services.db.read(
        lambda connection: ratings.page(connection, request.principal, equal, before, query.limit + 1)
    )
    shown, following = rows[: query.limit], None
    if len(rows) > query.limit:
        following = cipher.encrypt({"rated_before": shown[-1].created_at, "run": shown[-1].run_id})
    items = [
        Rating(
            at=datetime.fromtimestamp(row.created_at, UTC),
            user=row.owner,
            channel=row.channel,
            chat_id=row.chat_id,
            run=row.run_id,
            thumb=row.thumb,
            judge=row.judge,
            scores=row.scores or {},
        )
        for row in shown
    ]
    return RatingPage(items=items, next=following)
