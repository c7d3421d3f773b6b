"""Follows the job that the API started for a write that it answered with 202."""

from contextlib import suppress
from typing import Any, Literal, NamedTuple

from ...core.calls import Call, Record
from ...core.errors import BadInput, Blocked, UpstreamError
from ...core.phrases import Phrase, joined
from ...packs.config import Job
from ...records.reader import Reader
from ...upstream.replies import WriteResult, explanation, pick
from ..accepted import ACCEPTED
from ..model import Item
from . import reconcile

NOT_FINISHED = Phrase(
    "The API queued this write, and it has not been seen to finish. Resume to check again.",
    "API가 요청을 접수했지만 완료는 아직 확인되지 않았습니다. 재개하면 다시 확인합니다.",
)


class Progress(NamedTuple):
    """How a job stands. `lost` means that it cannot be read, so that only its record can tell."""

    state: Literal["running", "done", "failed", "lost"]
    reason: Phrase | None = None
    made: Any = None
    """The ID of the record that it made."""


def stored(result: WriteResult, in_batch: bool) -> Record | None:
    """Returns what an accepted item keeps as its `result`, so that any later run can follow its job."""
    job = result.job
    return {"job": job.path, "query": job.query, "batch": in_batch} if job else None


def settings_of(reader: Reader, item: Item) -> Job | None:
    """Returns the pack's `job`, if the item has a job to follow."""
    queued = item.status == "unknown" and item.code == ACCEPTED and item.result
    return reader.shape(item.resource).resource.job if queued and item.resource else None


async def poll(reader: Reader, job: Job, address: Record) -> Progress:
    try:
        call = Call("GET", address["job"], address["query"])
        reply = await reader.gateway.read(reader.caller, call, validate=False)
    except UpstreamError as error:
        # Some APIs redirect a finished job to the record that it made.
        return Progress("lost" if error.code == "upstream_redirect" else "running")
    except (Blocked, BadInput) as refusal:
        return _lost(refusal.detail)
    data = reply.data
    if reply.status < 500 and data is not None and job.failed and pick(job.failed, data):
        end = explanation(data, reader.gateway.pack.config.hide)
        return Progress("failed", Phrase(f"The API's job failed{end}", f"API의 작업이 실패했습니다{end}"))
    if not reply.ok:
        return (
            Progress("running") if reply.status >= 500 or reply.status == 429 else _lost(reply.reason or "")
        )
    return (
        Progress("done", made=job.id and pick(job.id, data)) if pick(job.done, data) else Progress("running")
    )


async def learn_record(reader: Reader, item: Item, made: Any) -> None:
    """Gives a finished create the record that its job names."""
    if item.resource is None or item.action != "create" or not isinstance(made, str | int):
        return
    shape = reader.shape(item.resource)
    item.result = {shape.resource.id: made}
    item.record_id = shape.id_of(item.body | item.result)
    with suppress(UpstreamError, Blocked):
        if record := await reader.current(shape.name, item.record_id or ""):
            reconcile.learn(shape, item, record)


def _lost(why: str) -> Progress:
    unread = Phrase("Its job cannot be read.", "작업 상태를 조회할 수 없습니다.")
    return Progress("lost", joined([NOT_FINISHED, unread, why]))
