"""Routes that show the audit trail to an admin, as far as the admin's own channels go."""

import csv
import io
import re
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, StringConstraints
from starlette.responses import Response, StreamingResponse

from ..core.phrases import localize
from ..core.text import storable
from ..storage import audit
from .http.endpoint import Api, Input, Name, UserRequest

api = Api("Audit")

# Where a spreadsheet may take a cell to begin: some locales split a line at semicolons, quoted or not.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@＝＋－＠\t\r])""")


class AuditFilter(Input):
    since: datetime | None = Field(None, description="Inclusive. UTC, unless it names a zone.")
    until: datetime | None = Field(None, description="Exclusive.")
    user: Annotated[str, StringConstraints(max_length=300), AfterValidator(storable)] | None = None
    action: Name | None = None
    outcome: Literal["ok", "error", "blocked", "unknown"] | None = None
    environment: Name | None = None
    channel: Name | None = None
    chat_id: Name | None = None
    change_id: Name | None = None


class AuditSearch(AuditFilter):
    limit: int = Field(100, ge=1, le=1000)
    after: str | None = Field(None, max_length=500, description="The `next` of the page before.")


class AuditRecord(BaseModel):
    at: datetime
    user: str = Field(validation_alias="actor")
    action: str = Field(description="`call` for an upstream call, or else what the user did.")
    environment: str | None
    channel: str | None
    chat_id: str | None
    run_id: str | None
    change_id: str | None
    method: str | None
    path: str | None
    outcome: str | None
    status: int | None
    reason: str | None


class AuditPage(BaseModel):
    items: list[AuditRecord]
    next: str | None


@api.route("GET /v1/audit")
async def list_audit(request: UserRequest, query: AuditSearch) -> AuditPage:
    """Who asked, who decided, and each upstream call, the last recorded first. For admins."""
    rows, following = await request.services.reports.audit_page(
        _search(request, query), query.after, query.limit
    )
    return AuditPage(items=[_record(request, row) for row in rows], next=following)


@api.route("GET /v1/audit/export.csv", media="text/csv")
async def export_audit(request: UserRequest, query: AuditFilter) -> Response:
    """Every record that matches, as CSV. Text that a spreadsheet would run gets a leading apostrophe."""
    batches = await request.services.reports.audit_export(_search(request, query))

    async def lines() -> AsyncIterator[str]:
        # Without the byte order mark, Excel garbles Korean.
        yield "\ufeff" + _csv([AuditRecord.model_fields])
        async for rows in batches:
            yield _csv(_record(request, row).model_dump(mode="json").values() for row in rows)

    headers = {"Content-Disposition": 'attachment; filename="audit.csv"', "X-Content-Type-Options": "nosniff"}
    return StreamingResponse(lines(), headers=headers, media_type="text/csv")


def _search(request: UserRequest, query: AuditFilter) -> audit.Search:
    since, until = (
        moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None
        for moment in (query.since, query.until)
    )
    equal = query.model_dump(exclude={"since", "until", "limit", "after", "user"}) | {"actor": query.user}
    return audit.Search(request.principal, since, until, {name: each for name, each in equal.items() if each})


def _record(request: UserRequest, row: audit.Row) -> AuditRecord:
    reason = row["reason"] and localize(row["reason"], request.language)
    return AuditRecord.model_validate(row | {"at": datetime.fromtimestamp(row["at"], UTC), "reason": reason})


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()
