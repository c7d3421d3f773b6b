"""The keys of `pack.yaml` that filter a list, and that say what the chatbot's conversations are."""

from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from .section import Section
from .values import Expression, Name, RouteText

Role = Literal["customer", "bot", "staff"]
Outcome = Literal["resolved", "handed_off", "abandoned"]


class ListFilter(Section):
    """The query parameters that narrow a list, so that a job reads only the records that it is about."""

    time: Name | None = Field(None, description="The top-level field that holds a record's time.")
    since: Name | None = Field(None, description="The parameter that takes the earliest time.")
    until: Name | None = Field(None, description="The parameter that takes the latest time.")
    format: Literal["date-time", "date", "seconds", "milliseconds"] = Field(
        "date-time", description="How times are written: in ISO 8601, or counted from 1970."
    )
    newest_first: bool = Field(
        False, description="The list is sorted by `time`, so reading stops at the first older record."
    )
    days: int | None = Field(
        None, ge=1, le=3660, description="A job that names no period reads only so many days, and says so."
    )
    equals: dict[Name, Name] = Field(
        {}, description="For each field, the parameter that keeps the records with one value of it."
    )

    @model_validator(mode="after")
    def _has_a_time(self) -> Self:
        if not self.time and (self.since or self.until or self.newest_first or self.days):
            raise ValueError("since, until, newest_first and days need time, the field with a record's time")
        return self


class Answers(Section):
    """A resource that the chatbot answers from."""

    type: Name | None = Field(None, description="Its `type` in `sources`. By default, the resource's name.")
    text: Name | None = Field(None, description="The field that a correction edits.")
    title: Name | None = Field(
        None, description="The field for a title. A missing answer is added to the first resource with one."
    )

    @model_validator(mode="after")
    def _title_needs_text(self) -> Self:
        if self.title and not self.text:
            raise ValueError("title needs text, the field that holds the answer")
        return self


class Conversations(Section):
    """Where the chatbot's conversations are, and what their fields mean. Expressions are JMESPath."""

    resource: Name = Field(description="The resource that holds them. It needs `filter.time`.")
    outcomes: dict[Outcome, Expression] = Field(
        min_length=1,
        description="A test for each of resolved, handed_off and abandoned. The first that is true counts.",
    )
    rating: Expression | None = Field(None, description="Gives the customer's rating, as a number.")
    poor_rating: float | None = Field(
        None, description="A conversation with this rating or less has failed, whatever its outcome."
    )
    messages: Expression = Field(description="Gives the messages in order, each as `{role, text}`.")
    roles: dict[Role, list[str | int]] = Field(
        {}, description="The API's own names for the roles customer, bot and staff, where they differ."
    )
    transcript: RouteText | None = Field(
        None, description="The route whose reply `messages` reads, if the list does not hold every message."
    )
    transcript_query: dict[Name, JsonValue] = Field({}, description="The query to send to `transcript`.")
    sources: Expression | None = Field(
        None,
        description="Gives the records that answered, in order, each as `{type, id, failed_step, error}`.",
    )
    answers: dict[Name, Answers] = Field({}, description="The resources that the chatbot answers from.")
    mask: list[RouteText] = Field(
        [], description="More routes whose replies are masked. Those under the list's path always are."
    )
