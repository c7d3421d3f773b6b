"""`/fix`, and the second diagnosis that follows once its change set is applied."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from ..changes import ledger
from ..changes.model import Basis, ChangeSet, DesiredRecord
from ..changes.parts import whole as wholes
from ..changes.service import ChannelJob
from ..core.calls import Record
from ..core.errors import NotFound, Problem, UpstreamError
from ..core.events import Activity
from ..core.identity import Caller
from ..core.phrases import Phrase, joined, reworded
from ..core.text import plain
from ..records.across import named, read_each
from ..sessions import log
from ..upstream.channels import ChannelInfo
from ..upstream.gateway import Gateway
from .command import command
from .context import RunContext
from .diagnose import Diagnosis, diagnose, render
from .diagnose.fleet import diagnose_many, means_all
from .diagnose.recheck import Recheck, listed
from .diagnose.report import ProposedFix, ReportedFinding
from .replies import escape, propose_in, say_preview, unread_warning

_TITLE = Phrase("Fixes from the diagnosis", "진단 결과 수정")
_NOTHING = Phrase("There is nothing to fix automatically.", "자동으로 고칠 항목이 없습니다.")
_INCOMPLETE = Phrase(
    "The diagnosis was incomplete, so there may be more to fix.",
    "진단이 완전하지 않아 고칠 것이 더 있을 수 있습니다.",
)


class Fixes(Activity):
    """Every finding of the diagnosis, and the IDs of those whose fixes are proposed."""

    type = "fixes"
    findings: list[ReportedFinding]
    chosen: list[str]


@command(
    "fix",
    "[FINDING…]",
    Phrase("Preview the diagnosis's fixes", "진단 결과의 자동 수정을 미리 봅니다"),
    "proposes",
)
async def propose_fixes(context: RunContext, names: str) -> None:
    """Proposes the fixes of a fresh diagnosis, since the findings that the user saw may be stale."""
    journal, chat, channel = context.journal, context.journal.chat, context.require_editor()
    wanted = [] if means_all(names) else names.replace(",", " ").split()
    if chat.more_channels:
        await _propose_in_each(context, wanted)
        return
    found = await diagnose(
        context.services.gateway, context.caller, chat.channel_name or channel, chat.language
    )
    chosen, notes = _chosen(found, wanted)
    if not (job := _job(found, chosen, notes)).records:
        rest = listed(chosen) if found.complete else render(found, chat.language)
        await journal.say(joined([_NOTHING, rest], "\n\n"))
        return
    shown = Fixes(findings=found.findings, chosen=[each.id for each in chosen if each.fix])
    await journal.show(f"fixes_{journal.run.id}", shown)
    await say_preview(context, await propose_in(context, "fix", _TITLE, {channel: job}))


async def _propose_in_each(context: RunContext, names: Sequence[str]) -> None:
    """Proposes each selected channel's own fixes. A name need only be found in one of them."""
    gateway, chat, selection = context.services.gateway, context.journal.chat, context.require_channels()
    seen: set[str] = set()
    incomplete: list[str] = []

    async def job_in(channel: str) -> ChannelJob:
        found = await diagnose(gateway, context.caller.in_channel(channel), selection[channel], chat.language)
        if found.unread and not found.resources:
            raise UpstreamError("upstream_error", joined([found.unread[0].reason]))
        seen.update(name for each in found.findings for name in (each.id, each.check))
        incomplete.extend([] if found.complete else [channel])
        return _job(found, [each for each in found.findings if not names or {each.id, each.check} & {*names}])

    jobs, unread = await read_each(gateway, selection, job_in)
    notes = [_not_found(unmatched)] if (unmatched := set(names) - seen) else []
    if not any(job.records for job in jobs.values()):
        gaps = joined([escape(named(sorted(incomplete))), _INCOMPLETE], ": ") if incomplete else ""
        said = [_NOTHING, *map(escape, notes), gaps, unread_warning(unread)]
        await context.journal.say(joined(said, "\n\n"))
        return
    jobs = {channel: replace(job, warnings=[*job.warnings, *notes]) for channel, job in jobs.items()}
    await say_preview(context, await propose_in(context, "fix", _TITLE, jobs, unread))


def _job(found: Diagnosis, chosen: Sequence[ReportedFinding], notes: Sequence[Phrase] = ()) -> ChannelJob:
    basis = Basis("checks", {"checks": sorted({each.check for each in chosen if each.fix})})
    records = _wanted([finding.fix for finding in chosen if finding.fix])
    return ChannelJob(records, [*notes, *([] if found.complete else [_INCOMPLETE])], basis)


async def current_fixes(gateway: Gateway, caller: Caller, basis: Record) -> list[DesiredRecord]:
    """Returns the writes that the checks behind a proposal of fixes call for now."""
    found = await diagnose(gateway, caller, "")
    fixes = [each for each in found.findings if each.check in basis["checks"]]
    # A check that saw only part of a list may still give fixes, as it did for the preview.
    silent = set(basis["checks"]) - {each.check for each in fixes}
    if names := ", ".join(each.check for each in found.skipped if each.check in silent):
        unsure = Phrase(
            f"These checks could not be run again, so their fixes were not sent: {names}.",
            f"다음 검사를 다시 실행하지 못해 수정을 보내지 않았습니다: {names}.",
        )
        raise UpstreamError("upstream_error", joined([unsure, *(each.reason for each in found.unread[:1])]))
    return [write for each in fixes if each.fix for write in _wanted([each.fix])]


def _chosen(found: Diagnosis, names: Sequence[str]) -> tuple[list[ReportedFinding], list[Phrase]]:
    """Returns the findings that have one of `names` as their ID or check, and a note of the other names."""
    wanted = set(names)
    chosen = [each for each in found.findings if not names or {each.id, each.check} & wanted]
    unmatched = wanted - {name for each in chosen for name in (each.id, each.check)}
    if not unmatched:
        return chosen, []
    note = _not_found(unmatched)
    if chosen:
        return chosen, [note]
    if fixable := ", ".join(dict.fromkeys(each.check for each in found.findings if each.fix)):
        note = joined([note, Phrase(f"These have a fix: {fixable}.", f"고칠 수 있는 항목: {fixable}.")])
    raise NotFound("finding_not_found", reworded(note, plain))


def _not_found(names: set[str]) -> Phrase:
    missing = ", ".join(sorted(names))[:200]
    return Phrase(f"The diagnosis does not find {missing}.", f"진단 결과에 없습니다: {missing}.")


def _wanted(fixes: Sequence[ProposedFix]) -> list[DesiredRecord]:
    """Makes one write for each record: its updates are merged, and a delete replaces them."""
    writes: dict[object, DesiredRecord] = {}
    for fix in fixes:
        creates = fix.action == "create"
        target = (fix.resource, fix.record_id, repr(fix.values) if creates else None)
        write = writes.setdefault(target, DesiredRecord(fix.resource, {}, fix.record_id, create_only=creates))
        write.delete |= fix.action == "delete"
        write.values = {} if write.delete else write.values | fix.values
    return list(writes.values())


async def recheck(context: RunContext) -> None:
    """Diagnoses the channel again if the run has applied fixes. A Stop ends it at once."""
    if context.journal.stop.is_set():
        return
    work = asyncio.ensure_future(_recheck(context))
    stop = asyncio.ensure_future(context.journal.stop.wait())
    stop.add_done_callback(lambda _: work.cancel())
    try:
        await asyncio.wait([work])
    finally:
        stop.cancel()
    if not work.cancelled():
        work.result()


async def _recheck(context: RunContext) -> None:
    journal, language = context.journal, context.journal.chat.language
    activity = f"recheck_{journal.run.id}"

    def load(connection: sa.Connection) -> tuple[ChangeSet, list[ReportedFinding]] | None:
        change = ledger.get(connection, journal.run.input["change"])
        if not (change and change.kind == "fix" and change.run_id and change.apply_run == journal.run.id):
            return None
        for entry in log.read_run(connection, change.chat_id, change.run_id, 0):
            if entry.kind == "activity" and entry.data["id"] == f"fixes_{change.run_id}":
                return change, Fixes.model_validate(entry.data["content"]).findings
        return None

    loaded = await context.services.db.read(load)
    if loaded is None:
        await _recheck_each(context)
        return
    if any(entry.data.get("covers") == activity for entry in journal.entries):
        return
    change, before = loaded
    caller = context.caller.in_channel(change.channel)
    try:
        after = await diagnose(context.services.gateway, caller, change.channel_name, language)
    except Problem as problem:
        failed = Phrase("The channel could not be diagnosed again.", "채널을 다시 진단하지 못했습니다.")
        await journal.say(joined([failed, escape(problem.detail)]))
        return
    outcome = Recheck.of(before, after)
    await journal.show(activity, outcome)
    await journal.say(outcome.render(), covers=activity)


async def _recheck_each(context: RunContext) -> None:
    """Diagnoses again the channels that a set with parts has fixed something in."""
    run = context.journal.run
    if "first" not in run.input:
        return
    whole = await context.services.db.read(partial(wholes.load, change_id=run.input["change"]))
    if whole and whole.first.kind == "fix" and whole.first.apply_run == run.id:
        fixed = [
            ChannelInfo(p.channel, p.channel_name) for p in whole.parts if whole.tallies[p.id].count("done")
        ]
        if fixed:
            summary, activity = await diagnose_many(
                context, fixed, Phrase("After the fixes", "수정 후 재진단")
            )
            await context.journal.say(summary, covers=activity)
