"""Finds a task by the name that a person or a model gives."""

import unicodedata
from collections.abc import Sequence

from ..api import Context, Phrase, Refusal
from .graph import Task

NO_TASKS = Phrase("This channel has no tasks.", "이 채널에는 태스크가 없습니다.")


def folded(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


async def find(context: Context, name: str, *, by_part: bool = False) -> Task:
    tasks, wanted = await context.read("tasks"), folded(name)
    found = (
        [task for task in tasks if task["id"] == name]
        or [task for task in tasks if folded(task["name"]) == wanted]
        or [task for task in tasks if by_part and wanted in folded(task["name"])]
    )
    if len(found) == 1:
        return found[0]
    asked, known = context.escape(name[:80]), _names(context, found or tasks)
    if not tasks:
        raise Refusal("task_not_found", NO_TASKS)
    if found:
        raise Refusal(
            "ambiguous_task",
            Phrase(
                f"Several tasks match “{asked}”. Give the ID of one: {known}.",
                f"“{asked}”에 해당하는 태스크가 여럿입니다. ID를 적어 주세요: {known}.",
            ),
        )
    raise Refusal(
        "task_not_found",
        Phrase(
            f"There is no task “{asked}”. The channel has: {known}.",
            f"“{asked}” 태스크가 없습니다. 채널의 태스크: {known}.",
        ),
    )


async def team_ids(context: Context) -> list[str]:
    return [team["id"] for team in await context.read("teams")]


def obvious_team(teams: Sequence[str]) -> str | None:
    """Returns the team that may be chosen without asking."""
    return "support" if "support" in teams else teams[0] if len(teams) == 1 else None


def _names(context: Context, tasks: Sequence[Task]) -> str:
    names = ", ".join(context.escape(f"{task['name']} ({task['id']})") for task in tasks[:20])
    return f"{names}, …" if tasks[20:] else names or "-"
