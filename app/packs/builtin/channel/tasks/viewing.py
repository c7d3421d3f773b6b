"""Looking at a task and trying it, with no model."""

import asyncio
from typing import Any

from pydantic import BaseModel, ConfigDict

from ..api import Context, Refusal
from .card import TaskCard
from .lookup import NO_TASKS, find, team_ids
from .simulator import Case, simulate
from .validator import validate_task

_LISTED = 50


class Attempt(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task: dict[str, Any]
    case: Case = Case()


async def task(context: Context, name: str) -> None:
    if name:
        found = await find(context, name.strip('"“”'), by_part=True)
        errors = await asyncio.to_thread(validate_task, found, await team_ids(context))
        await TaskCard(found, "saved", errors=errors).send(context)
    elif tasks := await context.read("tasks"):
        lines = [f"- {context.escape(each['name'])} ({context.escape(each['state'])})" for each in tasks]
        listed = "\n".join(lines[:_LISTED] + ([f"- … +{len(lines) - _LISTED}"] if lines[_LISTED:] else []))
        await context.say(
            {"en": f"Name one: `/task NAME`.\n\n{listed}", "ko": f"`/task 이름` 으로 고르세요.\n\n{listed}"}
        )
    else:
        await context.say(NO_TASKS)


def try_task(attempt: Attempt) -> dict[str, Any]:
    """Walks as far as the answers so far allow. The client keeps them, and sends one more each time."""
    try:
        return simulate(attempt.task, attempt.case).model_dump(mode="json")
    except ValueError as error:
        raise Refusal("cannot_simulate", error.args[0]) from None
