"""Routes for change sets."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator
from starlette.responses import Response

from ..changes.approvals import Groups, Quarantined
from ..changes.decisions import Choice, Decision
from ..changes.model import Status
from ..changes.parts.pages import Page
from ..changes.parts.revising import ChannelChoice
from ..changes.plan.revising import Revision
from ..changes.summary.views import Summary
from ..changes.views import ChangeView, ItemPage, Reason, Started
from ..core.errors import BadInput
from ..core.phrases import Language, Phrase
from .http.endpoint import Api, Input, Name, Text, UserRequest, download

api = Api("Change sets")

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
Index = Annotated[int, Field(ge=0, lt=2**31)]


class Review(Input):
    status: Literal["proposed"] = "proposed"


class ItemSearch(Input):
    status: Status | None = None
    offset: Index = 0
    after: Index | None = Field(None, description="The `next` of the page before.")
    limit: int = Field(100, ge=1, le=1000)
    since: Name | None = Field(None, description="An earlier digest. Only the items that differ from it.")
    channel: Name | None = Field(None, description="Only the items of this channel's part.")
    group: Name | None = Field(None, description="The ID of a group in the summary.")
    q: str = Field("", max_length=200, description="Words that an item's label or values must all hold.")


class ReasonSearch(Input):
    status: Literal["unknown", "quarantined"]


class Approval(Input):
    digest: Name


class Correction(Input):
    index: Index
    values: dict[Name, Text] = Field(
        min_length=1, description="Each field's text, as it would stand in a cell."
    )


class AllQuarantined(Input):
    decision: Literal["skip", "include"]
    reason: Name | None = Field(None, description="The ID of a reason. Without it, every quarantined item.")


class Revise(Approval):
    skip: list[Index] = Field(default=[])
    include: list[Index] = Field(default=[])
    correct: list[Correction] = Field(default=[])
    quarantined: AllQuarantined | None = None
    skip_groups: list[Name] = Field(default=[], description="The IDs of groups in the summary.")
    include_groups: list[Name] = Field(default=[])
    skip_channels: list[Name] = Field(default=[], description="The IDs of channels to leave out.")
    include_channels: list[Name] = Field(default=[])


class Decide(Input):
    items: list[Index] | None = Field(None, min_length=1, max_length=10_000)
    all: bool = Field(False, description="Instead of `items`: every unknown item, or those with `reason`.")
    reason: Name | None = Field(None, description="The ID of a reason.")
    decision: Decision

    @model_validator(mode="after")
    def _chooses_one_way(self) -> Self:
        if self.all == bool(self.items) or (self.reason and not self.all):
            detail = Phrase(
                "Give either `items`, or `all` with an optional `reason`.",
                "`items` 또는 `all` 중 하나만 지정하세요. `reason`은 `all`과 함께 씁니다.",
            )
            raise BadInput("invalid_request", detail)
        return self


class Resume(Input):
    retry_failed: bool = False


class ChangeList(BaseModel):
    items: list[ChangeView]


class ReasonList(BaseModel):
    items: list[Reason]


@api.route("GET /v1/chats/{id}/changes")
async def list_chat_changes(request: UserRequest) -> ChangeList:
    """A chat's change sets, the newest first."""
    return ChangeList(
        items=await request.services.approvals.of_chat(request.principal, request.id, _language(request))
    )


@api.route("GET /v1/changes")
async def list_changes_to_review(request: UserRequest, query: Review) -> ChangeList:
    """The proposals of others that you can approve, where the pack asks for a second approver."""
    return ChangeList(items=await request.services.approvals.to_review(request.principal, _language(request)))


@api.route("GET /v1/changes/{id}")
async def get_change(request: UserRequest) -> ChangeView:
    """A change set with its counts."""
    return await request.services.approvals.view(request.principal, request.id, _language(request))


@api.route("GET /v1/changes/{id}/items")
async def list_items(request: UserRequest, query: ItemSearch) -> ItemPage:
    """A change set's items, in order."""
    page = Page(**dict(query))
    return await request.services.approvals.page(request.principal, request.id, page, _language(request))


@api.route("GET /v1/changes/{id}/summary")
async def get_summary(request: UserRequest) -> Summary:
    """A change set's writes, in a few groups that each get the same change."""
    return await request.services.approvals.summary(request.principal, request.id, _language(request))


@api.route("GET /v1/changes/{id}/reasons")
async def list_reasons(request: UserRequest, query: ReasonSearch) -> ReasonList:
    """Why items are unknown or quarantined, the commonest reason first."""
    found = await request.services.approvals.reasons(
        request.principal, request.id, query.status, _language(request)
    )
    return ReasonList(items=found)


@api.route("GET /v1/changes/{id}/report.xlsx", media=XLSX, new_work=True)
async def get_report(request: UserRequest) -> Response:
    """Each row's outcome, as a workbook that can be corrected and imported again."""
    report = await request.services.approvals.report(request.principal, request.id, _language(request))
    return download(report, f"report-{request.id}.xlsx", XLSX)


@api.route("POST /v1/changes/{id}/approve", status=202, new_work=True)
async def approve_change(request: UserRequest, body: Approval) -> Started:
    """Approve exactly what the digest covers. A run then applies it."""
    return await request.services.approvals.approve(
        request.principal, request.id, body.digest, _language(request)
    )


@api.route("POST /v1/changes/{id}/reject")
async def reject_change(request: UserRequest) -> ChangeView:
    """Reject a proposal."""
    return await request.services.approvals.reject(request.principal, request.id, _language(request))


@api.route("POST /v1/changes/{id}/revise", new_work=True)
async def revise_change(request: UserRequest, body: Revise) -> ChangeView:
    """Leave items or channels out, take them in, or correct items. The proposal gets a new digest."""
    revision = Revision(body.skip, body.include, {each.index: each.values for each in body.correct})
    rest = Quarantined(**dict(body.quarantined)) if body.quarantined else None
    channels = ChannelChoice({*body.skip_channels}, {*body.include_channels})
    groups = (
        Groups(body.skip_groups, body.include_groups) if body.skip_groups or body.include_groups else None
    )
    return await request.services.approvals.revise(
        request.principal, request.id, body.digest, revision, rest, _language(request), groups, channels
    )


@api.route("POST /v1/changes/{id}/decide")
async def decide_items(request: UserRequest, body: Decide) -> ChangeView:
    """Say what to do about unknown items. Those to resend go with the next resume."""
    choice = Choice(body.decision, body.items, body.reason)
    return await request.services.approvals.decide(request.principal, request.id, choice, _language(request))


@api.route("POST /v1/changes/{id}/stop")
async def stop_change(request: UserRequest) -> ChangeView:
    """Stop a change set that is applying or waiting. It answers once the writes in flight are recorded."""
    return await request.services.approvals.stop(request.principal, request.id, _language(request))


@api.route("POST /v1/changes/{id}/resume", status=202, new_work=True)
async def resume_change(request: UserRequest, body: Resume) -> Started:
    """Carry on with a partial change set."""
    return await request.services.approvals.resume(
        request.principal, request.id, body.retry_failed, _language(request)
    )


@api.route("POST /v1/changes/{id}/undo", status=201, new_work=True)
async def undo_change(request: UserRequest) -> ChangeView:
    """Propose a new change set that takes back what this one wrote."""
    return await request.services.approvals.undo(request.principal, request.id, _language(request))


def _language(request: UserRequest) -> Language | None:
    """Returns the language that the request asks for. With none, a change set is told in its chat's."""
    asks = "accept-language" in request.http.headers or "language" in request.http.query_params
    return request.language if asks else None
