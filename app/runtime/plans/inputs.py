"""What a step is given: its declared reads and the output of its `before` calls, each within a bound."""

import asyncio
import re
from dataclasses import dataclass, replace
from typing import Any

import yaml

from ...core.errors import BadInput, Problem
from ...core.events import MAIN, Call, Draft, Entry
from ...core.phrases import Phrase
from ...core.text import clip, compact_json, new_id
from ...features.context import RunContext
from ...files import view
from ...files.quotes import Place
from ...packs.scenes import MAX_PARTS, Before, Scene
from ...sessions import log
from ...sessions.workspace import UNKNOWN, Claim, Plan
from ...tools.registry import tools_of
from ...tools.tool import invoke
from ..model.prompts import NOTE_MARK, as_data
from .job import Job

INPUT_BYTES = 28 * 1024
_FILES_NAMED = 50
_UNREAD_BYTES = 1024 * 1024
_PLACEHOLDER = re.compile(r"\{(task|part|message)\}")


@dataclass(frozen=True)
class Input:
    name: str
    text: str
    file_id: str | None = None
    """Where the whole of it can be read again, and quoted from."""
    evidence: bool = False
    """It came from a person or a tool, not from a model."""


async def gather(job: Job, context: RunContext, scene: Scene, task: str, part: str | None) -> list[Input]:
    found = [each for name in scene.reads for each in await _read(job, name, part)]
    values = {"task": task, "part": part or "", "message": job.plan.message}
    return found + [await _call(context, scene, before, values) for before in scene.before]


async def brief(job: Job, scene: Scene, inputs: list[Input]) -> str:
    """Fits the inputs into a task's text. An input that is cut, or may be quoted, is also saved."""
    room, shares = INPUT_BYTES, {}
    # The shortest first, so that short inputs leave their room to long ones.
    for placed, at in enumerate(sorted(range(len(inputs)), key=lambda i: len(inputs[i].text))):
        shares[at] = clip(inputs[at].text, room // (len(inputs) - placed))
        room -= len(shares[at].encode())
    blocks = []
    for at, each in enumerate(inputs):
        cut, file_id = shares[at] != each.text, each.file_id
        if file_id is None and each.evidence and (cut or scene.claims):
            file_id = (await job.save(f"{each.name}.md", each.text, "output")).id
        where = f" (file_id {file_id})" if file_id else ""
        blocks.append(f"{NOTE_MARK} {each.name}{where}:\n{as_data(shares[at])}" + "\n[Cut here.]" * cut)
    return "\n\n".join(blocks)


async def parts_of(job: Job, each: list[str] | str) -> list[str]:
    if isinstance(each, list):
        return each
    if each == "channels":
        parts = [channel.id for channel in await job.context.services.channels.list(job.context.caller)]
    else:
        lists = [yaml.safe_load(await job.text(result.file_id)) for result in job.workspace.results(each)]
        parts = list(dict.fromkeys(part[:200] for found in lists for part in found))
    if len(parts) > MAX_PARTS:
        raise BadInput(
            "too_many_parts",
            Phrase(
                f"{each} has {len(parts)} parts, and a step takes {MAX_PARTS}.",
                f"{each}의 대상이 {len(parts)}개인데, 한 단계는 {MAX_PARTS}개까지만 처리합니다.",
            ),
        )
    return parts


def thread_text(entries: list[Entry]) -> str:
    """Returns what people and events have said, the newest first, so that a cut loses the oldest."""
    said = (entry.data for entry in entries[::-1] if entry.kind == "user")
    return "\n\n".join(
        f"## From {data.get('source', 'the user')}\n{data['text']}"
        + "".join(f"\nAttached: {file['name']}" for file in data.get("files", ()))
        for data in said
        if "source" in data or not data["text"].startswith("/")
    )


def _claim_line(claim: Claim) -> str:
    if claim.source == UNKNOWN:
        return f"[{claim.key}] {claim.claim} Source: {UNKNOWN}"
    place = Place(claim.line, claim.page, claim.sheet, claim.row)
    return f"[{claim.key}] {claim.claim} Source: {claim.file_name}, {place}: {compact_json(claim.quote)}"


async def _read(job: Job, name: str, part: str | None) -> list[Input]:
    """Returns the inputs of that name, or none for an optional input that is absent."""
    text = await _builtin(job, name)
    if text is not None:
        return [Input(name, text, evidence=name not in ("claims", "files"))] if text else []
    results = job.workspace.results(name)
    # A worker gets its own part of what other workers wrote, where there is one.
    results = [each for each in results if part is not None and each.part == part] or results
    texts = await asyncio.gather(*(job.text(result.file_id) for result in results))
    found = [Input(each.key, text, each.file_id) for each, text in zip(results, texts, strict=True)]
    return found + (_missing_parts(job, name) if part is None else [])


def _missing_parts(job: Job, name: str) -> list[Input]:
    """Lists the parts that gave no result, so that none passes for a part with nothing to report."""
    for plan in reversed(job.workspace.all(Plan)):
        scenes = job.context.services.pack.scenes
        for number in range(len(plan.steps), 0, -1):
            scene = scenes.get(plan.steps[number - 1].scene)
            workers = job.workspace.workers(plan, number)
            if scene and name in scene.writes and (workers or job.workspace.marker(plan, number)):
                return [
                    Input(
                        f"{name}/{each.part}",
                        f"No result ({each.status}): {' '.join(each.blockers) or each.note}",
                    )
                    for each in workers
                    if each.status != "done"
                ]
    return []


async def _builtin(job: Job, name: str) -> str | None:
    services, chat = job.context.services, job.context.journal.chat
    match name:
        case "message":
            return job.plan.message
        case "thread":
            said = thread_text(await services.db.read(lambda c: log.read_step(c, chat.id, MAIN, 0)))
            earlier = [await job.text(each.file_id) for each in job.workspace.results(name)]
            return "\n\n".join(filter(None, [said, *earlier]))
        case "channel" if chat.more_channels:
            first = f"{chat.channel}, {compact_json(chat.channel_name)}"
            return f"{len(chat.channels)} channels, which one statement covers. The first is {first}"
        case "channel":
            return f"{chat.channel}, {compact_json(chat.channel_name)}" if chat.channel else ""
        case "channels":
            return "\n".join(
                f"{each.id}: {each.name}" for each in await services.channels.list(job.context.caller)
            )
        case "claims":
            return "\n".join(map(_claim_line, reversed(job.workspace.all(Claim))))
        case "files":
            uploads = await services.files.of_chat(chat.id, chat.owner, "upload")
            more = [f"And {len(uploads) - _FILES_NAMED} older ones."] if uploads[_FILES_NAMED:] else []
            return "\n".join([*(file.describe() for file in uploads[:_FILES_NAMED]), *more])
        case "sheet":
            for file in await services.files.of_chat(chat.id, chat.owner, "upload"):
                if file.kind == "sheet":
                    head = await asyncio.to_thread(view.read, await services.files.opened(file), 1, 8)
                    return f"{file.describe()}\n{head}"
            return ""
    return None


async def _call(context: RunContext, scene: Scene, before: Before, values: dict[str, str]) -> Input:
    """Makes a `before` call. It is logged apart from the model's history, and its output is an input."""
    filled = {name: _fill(value, values) for name, value in before.arguments.items()}
    arguments = compact_json({name: value for name, value in filled.items() if value != ""})
    call: Call = {"id": new_id("call"), "name": before.tool, "arguments": arguments}
    await context.journal.append(Draft("call", call, context.step))
    tool = tools_of(context.services.pack)[before.tool]
    details: list[str] = []

    async def run(context: RunContext, arguments: Any) -> str:
        try:
            return await tool.run(context, arguments)
        except Problem as problem:
            details.append(problem.detail)  # The log keeps only the English, and a person reads this.
            raise

    # A tool's cap spares a model's context. With no model, the output is the step's result.
    limit = tool.output_bytes if scene.model else _UNREAD_BYTES
    text = await invoke(context, replace(tool, run=run, output_bytes=limit), call["id"], arguments)
    results = (entry.data for entry in context.journal.entries[::-1] if entry.kind == "result")
    if code := next(each for each in results if each["id"] == call["id"]).get("error"):
        raise context.journal.failure or Problem(code, details[0] if details else text.partition("): ")[2])
    return Input(before.tool, text, evidence=True)


def _fill(value: Any, values: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _fill(each, values) for name, each in value.items()}
    return _PLACEHOLDER.sub(lambda found: values[found[1]], value) if isinstance(value, str) else value
