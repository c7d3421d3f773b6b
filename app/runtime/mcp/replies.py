"""Writes a client's reply, from the log of a call's run or from a change set."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...changes.summary.views import Summary
from ...changes.views import ChangeView, ItemPage, ItemView
from ...core.errors import Problem
from ...core.events import Entry
from ...core.text import clip, compact_json
from ...sessions.runs import Run
from .catalog import NEW_CHAT

_FACTS = {"id", "status", "title", "counts", "actions", "environment", "approver", "expires_at"}
_LISTED = 20
_ROW_BYTES = 1000
_NO_CHANNEL = "Error (no_channel): Pass `channels`, a list of IDs. list_channels gives them."


@dataclass
class Reply:
    text: str
    facts: dict[str, Any] = field(default_factory=dict)
    """What a program needs of the text, such as IDs. `error` is a problem's code."""
    image: tuple[bytes, str] | None = None
    """With its media type."""

    @classmethod
    def of_problem(cls, problem: Problem) -> "Reply":
        return cls(f"Error ({problem.code}): {problem.detail}", {"error": problem.code})


def of_run(run: Run, entries: Sequence[Entry], address: str) -> Reply:
    """Returns the tool's result, what a plan went on to say, and a link to each proposal."""
    facts: dict[str, Any] = {"chat_id": run.chat_id, "run_id": run.id}
    if not entries or (last := entries[-1]).kind != "finished":
        text = (
            f"This call is {'still working' if entries else 'waiting for other work in its chat'}. Do not "
            f"repeat it: call get_result with run_id {run.id}. Later calls wait behind it, unless they pass "
            f'chat="{NEW_CHAT}".'
        )
        return Reply(text, facts | {"working": True})
    parts: list[str] = []
    changes: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if entry.kind == "activity" and entry.data["type"] == ChangeView.type:
            changes[entry.data["id"]] = entry.data["content"]
        elif entry.step:
            continue
        elif entry.kind == "result":
            parts.append(_NO_CHANNEL if entry.data.get("error") == "no_channel" else entry.data["text"])
            facts |= {"error": entry.data["error"]} if "error" in entry.data else {}
        elif parts and (entry.kind == "text" or entry.kind == "note"):
            parts.append(entry.data["text"])
    if last.data["status"] != "finished":
        facts["error"] = code = last.data.get("code", "stopped")
        why = last.data.get("message", "A person stopped this call.")
        parts.append(f"Error ({code}): {why} The chat is at {address}/?chat={run.chat_id}")
    elif "code" in last.data:
        facts["error"] = last.data["code"]
    for content in changes.values():
        facts["change"] = _change_facts(content, address)
        parts.append(_link(content, address))
    if run.input["files"]:
        facts["file_id"] = run.input["files"][0]
    if run.input["apart"]:
        parts.append(f"To go on in this chat, pass chat={compact_json(run.chat_id)}.")
    return Reply("\n".join(filter(None, parts)), facts)


def of_change(view: ChangeView, summary: Summary | None, page: ItemPage | None, address: str) -> Reply:
    counts = ", ".join(f"{count} {status}" for status, count in view.counts.items() if count)
    lines = [f"Change set {view.id} ({compact_json(view.title)}) is {view.status}: {counts}."]
    if view.status in ("proposed", "rejected", "expired"):
        lines.append("Nothing was written.")
    if view.approver:
        lines.append(f"Approved by {view.approver}.")
    lines += [each.detail for each in (view.pause, view.waiting) if each]
    if view.counts["unknown"]:
        lines.append("Unknown items may have been written: do not propose them again.")
    lines += [f"- {group.text}" for group in summary.groups[:_LISTED]] if summary else []
    apart = [part for part in view.parts if part.status not in (view.status, "unchanged")]
    lines += [
        f"Channel {part.channel} is {part.status}. {part.detail or ''}".strip() for part in apart[:_LISTED]
    ]
    if more := len(apart[_LISTED:]):
        lines.append(f"{more} more channels differ from the set's status.")
    if page:
        lines += [f"{len(page.items)} of {page.total} rows:", *map(_row, page.items)]
    content = view.content()
    return Reply("\n".join([*lines, _link(content, address)]), {"change": _change_facts(content, address)})


def _row(item: ItemView) -> str:
    row = item.model_dump(
        include={"channel", "status", "action", "resource", "label", "reason"}, exclude_none=True
    )
    before, after = item.before or {}, item.after or {}
    if item.action == "update":
        row["changes"] = {name: [before.get(name), after.get(name)] for name in item.changed}
    elif after:
        row["values"] = after
    return clip(compact_json(row), _ROW_BYTES)


def _url(change: dict[str, Any], address: str) -> str:
    return f"{address}/?change={change['id']}"


def _change_facts(change: dict[str, Any], address: str) -> dict[str, Any]:
    return {name: value for name, value in change.items() if name in _FACTS} | {"url": _url(change, address)}


def _link(change: dict[str, Any], address: str) -> str:
    url = _url(change, address)
    if change["status"] == "partial":
        return f"Only a person can resume it or decide on its rows, at {url}"
    if change["status"] != "proposed" or not change["counts"]["pending"]:
        return f"Details: {url}"
    who = "Someone other than the proposer" if change["needs_second_approver"] else "A person"
    return f"Give the user this link. {who} reviews and approves the change there: {url}"
