"""Routes that show the audit trail to an admin, as far as the admin's own channels go."""

import csv
import io
import re
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field
from starlette.responses import Response, StreamingResponse

from ..core.errors import BadInput
from ..storage import audit
from .http.endpoint import Api, Input, Name, Text, UserRequest

api = Api("Audit")

_EXPORT_BATCH = 1000
# Where a spreadsheet may take a cell to begin: some locales split a line at semicolons, quoted or not.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@＝＋－＠\t\r])""")


class AuditFilter(Input):
    since: datetime | None = Field(None, description="Inclusive. UTC, unless it names a zone.")
    until: datetime | None = Field(None, description="Exclusive.")
    user: Text | None = Field(None, max_length=300)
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
    search, cipher = await _search(request, query), request.services.cipher
    # Row IDs count every tenant's records, so they stay sealed.
    cursor = cipher.decrypt(query.after) if query.after else {"audit_before": None}
    if cursor is None or "audit_before" not in cursor:
        raise BadInput("bad_cursor", "`after` must be the `next` of an earlier page.")
    rows = await _page(request, search, cursor["audit_before"], query.limit + 1)
    shown = rows[: query.limit]
    following = cipher.encrypt({"audit_before": shown[-1]["id"]}) if len(rows) > query.limit else None
    return AuditPage(items=[_record(request, row) for row in shown], next=following)


@api.route("GET /v1/audit/export.csv", media="text/csv")
async def export_audit(request: UserRequest, query: AuditFilter) -> Response:
    """Every record that matches, as CSV. Text that a spreadsheet would run gets a leading apostrophe."""
    search = await _search(request, query)

    async def lines() -> AsyncIterator[str]:
        # Without the byte order mark, Excel garbles Korean.
        yield "\ufeff" + _csv([AuditRecord.model_fields])
        before = None
        while rows := await _page(request, search, before, _EXPORT_BATCH):
            yield _csv(_record(request, row).model_dump(mode="json").values() for row in rows)
            before = rows[-1]["id"]

    headers = {"Content-Disposition": 'attachment; filename="audit.csv"', "X-Content-Type-Options": "nosniff"}
    return StreamingResponse(lines(), headers=headers, media_type="text/csv")


async def _search(request: UserRequest, query: AuditFilter) -> audit.Search:
    request.principal.require_admin()
    if query.channel:
        request.principal.require_channel(query.channel)
    await request.services.audit_buffer.flush()
    since, until = (
        moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None
        for moment in (query.since, query.until)
    )
    equal = query.model_dump(exclude={"since", "until", "limit", "after", "user"}) | {"actor": query.user}
    return audit.Search(request.principal, since, until, {name: each for name, each in equal.items() if each})


async def _page(
    request: UserRequest, search: audit.Search, before: int | None, limit: int
) -> list[audit.Row]:
    return await request.services.db.read(lambda connection: audit.page(connection, search, before, limit))


def _record(request: UserRequest, row: audit.Row) -> AuditRecord:
    if row["outcome"] == "blocked" and row["actor"] != request.principal.user:
        # Staff who serve many tenants may have aimed a call at one of them from a chat about another.
        named = request.services.pack.channels_named_by(row["path"])
        if not all(map(request.principal.may_reach, named)):
            row = row | {"path": None, "reason": "The call named a channel that you cannot reach."}
    return AuditRecord.model_validate(row | {"at": datetime.fromtimestamp(row["at"], UTC)})


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()
