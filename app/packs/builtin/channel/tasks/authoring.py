"""The tools of the task scene. None proposes a task that is unsound, or that fails one of its cases."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ..api import Change, Context, Phrase, Refusal, Text, joined
from .card import TaskCard, named
from .edits import with_nodes, without_dropped_variables
from .examples import Example, Trial, run_examples
from .graph import Task
from .lookup import find, folded, team_ids
from .validator import validate_task
from .wording import sentence

MAX_CASES = 40
_EDITABLE = ("name", "trigger", "memory", "start", "nodes")
_AWAITING = "Nothing is written until the user approves it."


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Read(Arguments):
    name: str | None = None
    request: str = Field("", description="With no name: also gives the task that this text names")


class Create(Arguments):
    name: str
    trigger: str
    memory: dict[str, str] | None = None
    start: str
    nodes: list[dict[str, Any]]
    cases: list[Example] = Field(min_length=1, max_length=MAX_CASES)


class Edit(Arguments):
    name: str
    nodes: list[dict[str, Any]] | None = Field(None, description="New nodes; of others, id and what changes")
    remove: list[str] | None = Field(None, description="IDs of nodes")
    memory: dict[str, str] | None = Field(None, description="Variables to add")
    start: str | None = None
    trigger: str | None = None
    rename: str | None = None
    cases: list[Example] = Field(min_length=1, max_length=MAX_CASES)


class Publish(Arguments):
    name: str


async def read_task(context: Context, arguments: Read) -> str:
    """One task in full, with its errors. Without a name: the channel's tasks and teams."""
    teams = await context.read("teams")
    if arguments.name:
        return await _in_full(await find(context, arguments.name, by_part=True), teams)
    lines = [f"Teams, by ID: {_json({team['id']: team.get('name') for team in teams})}", "Tasks:"]
    tasks = await context.read("tasks")
    lines += [f"- {_json(each['name'])} ({each['state']}): {_json(each['trigger'][:120])}" for each in tasks]
    request = folded(arguments.request)
    if mentioned := [each for each in tasks if folded(each["name"]) in request]:
        task = max(mentioned, key=lambda each: len(each["name"]))
        lines += ["The one that the request may mean:", await _in_full(task, teams)]
    return "\n".join(lines if tasks else [*lines, "none"])


async def _in_full(task: Task, teams: Sequence[dict[str, Any]]) -> str:
    errors = await asyncio.to_thread(validate_task, task, [team["id"] for team in teams])
    return "\n".join([_json(task), *(f"Error: {error}" for error in errors)])


async def create_task(context: Context, arguments: Create) -> str:
    """Validate a new task, run its cases, and propose it as a draft."""
    task = arguments.model_dump(exclude={"cases"}) | {"memory": arguments.memory or {}, "state": "draft"}
    if any(folded(each["name"]) == folded(arguments.name) for each in await context.read("tasks")):
        raise Refusal(
            "task_exists",
            Phrase(
                "A task has that name already. Use edit_task, or another name.",
                "같은 이름의 태스크가 이미 있습니다. 그 태스크를 수정하거나 다른 이름을 쓰세요.",
            ),
        )
    await _require_untouched(context, task)
    card = TaskCard(task, "new", trials=await _tested(context, task, arguments.cases))
    title: Text = {"en": f"New task “{arguments.name}”", "ko": f"새 태스크 “{arguments.name}”"}
    await card.send(context)
    await context.propose(title, [Change("tasks", task)])
    return f"Proposed as a draft. {_AWAITING}\n{_report(card)}"


async def edit_task(context: Context, arguments: Edit) -> str:
    """Change part of an existing task, run the cases, and propose only the difference. With no change, it
    only runs the cases."""
    before = await find(context, arguments.name)
    await _require_untouched(context, before)
    task = _edited(before, arguments)
    trials = await _tested(context, task, arguments.cases)
    card = TaskCard(task, "edit", before, trials)
    if not card.changes:
        await TaskCard(before, "saved", trials=trials).send(context)
        return f"The task is already so: nothing is proposed.\n{_report(card)}"
    live: Text = {
        "en": f"“{before['name']}” is published, so customers get this edit as soon as it is approved.",
        "ko": f"“{before['name']}” 태스크는 게시 중이므로 승인하는 즉시 고객에게 적용됩니다.",
    }
    notes = [live] if before["state"] == "published" else []
    values = {name: task[name] for name in _EDITABLE if task.get(name) != before.get(name)}
    title: Text = {"en": f"Edit the task “{before['name']}”", "ko": f"“{before['name']}” 태스크 수정"}
    await card.send(context)
    await context.propose(title, [Change("tasks", values, before["id"])], notes=notes)
    if all(each.get("id") != before["id"] for each in await context.proposed("tasks")):
        return "The API would see no difference, as with spacing alone: nothing is proposed."
    changes = "; ".join(sentence(line)[:300] for line in card.lines[:20])
    return " ".join([f"Proposed: {changes}.", *map(context.words, notes), f"{_AWAITING}\n{_report(card)}"])


async def publish_task(context: Context, arguments: Publish) -> str:
    """Propose publishing a saved draft. Only when the user asks for it."""
    own_change = Phrase(
        "Publishing is a change of its own: the user first approves the draft, then asks to publish.",
        "게시는 별도의 변경입니다. 먼저 초안을 승인한 뒤 게시를 요청하세요.",
    )
    if any(folded(each["name"]) == folded(arguments.name) for each in await context.proposed("tasks")):
        raise Refusal("task_not_saved", own_change)
    task = await find(context, arguments.name)
    await _require_untouched(context, task)
    if task["state"] == "published":
        return "It is published already: nothing is proposed."
    await _tested(context, task, [])
    title: Text = {"en": f"Publish the task “{task['name']}”", "ko": f"“{task['name']}” 태스크 게시"}
    await context.propose(title, [Change("tasks", {"state": "published"}, task["id"])])
    return f"Publishing is proposed. {_AWAITING}"


def _edited(before: Task, edit: Edit) -> Task:
    nodes, remove = edit.nodes or [], edit.remove or []
    ids, known = [str(node.get("id")) for node in nodes], [node["id"] for node in before["nodes"]]
    if len({*ids, *remove}) < len(ids) + len(remove):
        raise Refusal(
            "bad_edit",
            Phrase(
                "Name each node once, by its id, in either nodes or remove.",
                "각 단계는 nodes나 remove 중 한 곳에 id로 한 번만 적으세요.",
            ),
        )
    if strays := [id for id in remove if id not in known]:
        raise Refusal(
            "bad_edit",
            Phrase(
                f"There is no node {_json(strays[0])} to remove. There are: {_json(known)}.",
                f"삭제할 {_json(strays[0])} 단계가 없습니다. 있는 단계: {_json(known)}.",
            ),
        )
    given = {"name": edit.rename, "trigger": edit.trigger, "start": edit.start}
    task = with_nodes(before, nodes, remove) | {name: text for name, text in given.items() if text}
    if edit.memory:
        task["memory"] = (before.get("memory") or {}) | edit.memory
    return without_dropped_variables(before, task)


async def _require_untouched(context: Context, task: Task) -> None:
    """Refuses a second change, which would be built on the saved task and so undo the first."""
    for each in await context.proposed("tasks"):
        if folded(each["name"]) == folded(task["name"]) or ("id" in task and each.get("id") == task["id"]):
            detail = Phrase(
                "This task has a proposal already. It can change again once the user has decided on it.",
                "이 태스크에는 이미 제안이 있습니다. 그 제안을 결정한 뒤에 다시 바꿀 수 있습니다.",
            )
            raise Refusal("already_proposed", detail)


async def _tested(context: Context, task: Task, cases: Sequence[Example]) -> list[Trial]:
    if errors := await asyncio.to_thread(validate_task, task, await team_ids(context)):
        unsound = Phrase("Not proposed. The task is unsound:", "태스크에 오류가 있어 제안하지 않았습니다:")
        raise Refusal("unsound_task", joined([unsound, *errors], "\n- "))
    return await asyncio.to_thread(run_examples, task, cases)


def _report(card: TaskCard) -> str:
    untried = "; ".join(named(card.task, edge) for edge in card.uncovered[:20])
    covered = f"No case covers: {untried}." if untried else "They cover every branch."
    return f"Cases passed: {len(card.trials)}. {covered} The user sees the graph and each case's path."


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
