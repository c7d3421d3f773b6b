"""`/fix`, and the second diagnosis that follows once its change set is applied."""

import asyncio
from collections.abc import Sequence

import sqlalchemy as sa

from ..changes import ledger, wording
from ..changes.model import ChangeSet, DesiredRecord
from ..core.errors import NotFound, Problem
from ..core.phrases import Phrase
from ..core.text import plain
from ..sessions import log
from .command import Command
from .context import RunContext
from .diagnose import Diagnosis, diagnose, render
from .diagnose.fleet_activity import means_all
from .diagnose.recheck import Recheck, listed
from .diagnose.report import ProposedFix, ReportedFinding


async def _fix(context: RunContext, names: str) -> None:
    """It diagnoses afresh, since the findings that the user saw may be stale."""
    journal, chat = context.journal, context.journal.chat
    channel = context.require_channel()
    context.caller.principal.require_editor()
    found = await diagnose(
        context.services.gateway, context.caller, chat.channel_name or channel, chat.language
    )
    chosen, notes = _chosen(context, found, [] if means_all(names) else names.replace(",", " ").split())
    fixes = [finding.fix for finding in chosen if finding.fix]
    if not found.complete:
        notes.append(
            context.words(
                "The diagnosis was incomplete, so there may be more to fix.",
                "진단이 완전하지 않아 고칠 것이 더 있을 수 있습니다.",
            )
        )
    if not fixes:
        none = context.words("There is nothing to fix automatically.", "자동으로 고칠 항목이 없습니다.")
        rest = listed(chosen, chat.language) if found.complete else render(found, chat.language)
        await journal.say("\n\n".join(filter(None, [none, rest])))
        return
    findings = [each.model_dump(mode="json") for each in found.findings]
    content = {"findings": findings, "chosen": [each.id for each in chosen if each.fix]}
    await journal.show(f"fixes_{journal.run.id}", "fixes", content)
    title = context.words("Fixes from the diagnosis", "진단 결과 수정")
    proposal = await context.services.changes.propose(
        journal, context.caller, kind="fix", title=title, records=_wanted(fixes), warnings=notes
    )
    text = wording.preview(proposal.change, proposal.view, proposal.items)
    await journal.say(text, covers=proposal.change.id)


def _chosen(
    context: RunContext, found: Diagnosis, names: Sequence[str]
) -> tuple[list[ReportedFinding], list[str]]:
    """A name is a finding's ID or a check's. Those that match nothing are noted."""
    wanted = set(names)
    chosen = [each for each in found.findings if not names or {each.id, each.check} & wanted]
    unmatched = wanted - {name for each in chosen for name in (each.id, each.check)}
    if not unmatched:
        return chosen, []
    missing = ", ".join(sorted(unmatched))[:200]
    note = context.words(f"The diagnosis does not find {missing}.", f"진단 결과에 없습니다: {missing}.")
    if chosen:
        return chosen, [note]
    if fixable := ", ".join(dict.fromkeys(each.check for each in found.findings if each.fix)):
        note += context.words(f" These have a fix: {fixable}.", f" 고칠 수 있는 항목: {fixable}.")
    raise NotFound("finding_not_found", plain(note))


def _wanted(fixes: Sequence[ProposedFix]) -> list[DesiredRecord]:
    """One write to a record: its updates are merged, and a delete makes them needless."""
    writes: dict[object, DesiredRecord] = {}
    for fix in fixes:
        creates = fix.action == "create"
        target = (fix.resource, fix.record_id, repr(fix.values) if creates else None)
        write = writes.setdefault(target, DesiredRecord(fix.resource, {}, fix.record_id, create_only=creates))
        write.delete |= fix.action == "delete"
        write.values = {} if write.delete else write.values | fix.values
    return list(writes.values())


async def recheck(context: RunContext) -> None:
    """Does nothing unless the run has applied fixes. A Stop ends it at once."""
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
                return change, [ReportedFinding(**each) for each in entry.data["content"]["findings"]]
        return None

    loaded = await context.services.db.read(load)
    if loaded is None or any(entry.data.get("covers") == activity for entry in journal.entries):
        return
    change, before = loaded
    caller = context.caller.in_channel(change.channel)
    try:
        after = await diagnose(context.services.gateway, caller, change.channel_name, language)
    except Problem as problem:
        failed = context.words(
            "The channel could not be diagnosed again.", "채널을 다시 진단하지 못했습니다."
        )
        await journal.say(f"{failed} {plain(problem.detail)}")
        return
    outcome = Recheck.of(before, after)
    await journal.show(activity, "recheck", outcome.model_dump(mode="json"))
    await journal.say(outcome.render(language), covers=activity)


COMMANDS = [
    Command(
        "fix",
        "[FINDING…]",
        Phrase("Preview the diagnosis's fixes", "진단 결과의 자동 수정을 미리 봅니다"),
        _fix,
    )
]
