"""A sheet of rules, with each title that branches made a task and every other row a rule."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..api import Change, Context, Phrase, Refusal, Row, Text
from .authoring import Arguments
from .card import TaskCard
from .examples import run_examples
from .graph import Task
from .lookup import folded, obvious_team, team_ids
from .menus import menu_examples, menu_task
from .validator import validate_task

_DRAWN = 10


class FromSheet(Arguments):
    file_id: str
    sheet: str | None = None


async def tasks_from_sheet(context: Context, arguments: FromSheet) -> str:
    """Propose a sheet of rules: rows that branch under one title become a draft task, the rest rules."""
    return (await _propose(context, arguments.file_id, arguments.sheet))[0]


async def import_tasks(context: Context, sheet: str) -> None:
    sheets = [file for file in await context.files() if file.kind == "sheet"]
    if not sheets:
        none: Text = {
            "en": "This chat has no spreadsheet yet. Attach one, then send /import-tasks.",
            "ko": "이 대화에는 아직 스프레드시트가 없습니다. 파일을 첨부한 뒤 /import-tasks 를 보내세요.",
        }
        raise Refusal("no_sheet", none)
    only = Phrase(
        f"Only the newest spreadsheet is read: {sheets[0].name}.",
        f"가장 최근 스프레드시트만 읽었습니다: {sheets[0].name}.",
    )
    preview, change_set = await _propose(context, sheets[0].id, sheet or None, [only] if sheets[1:] else [])
    await context.say(preview, covers=change_set)


async def _propose(
    context: Context, file_id: str, sheet: str | None, notes: Sequence[Text] = ()
) -> tuple[str, str]:
    rows = await context.rows(file_id, "rules", sheet)
    saved = {folded(task["name"]): task for task in await context.read("tasks")}
    plan = _Plan(context, await team_ids(context), saved, notes=[*notes])
    await asyncio.to_thread(plan.add, rows)
    title: Text = {"en": "Tasks and rules from the sheet", "ko": "시트에서 만든 태스크와 규칙"}
    for card in plan.drawn:
        await card.send(context)
    proposed = await context.propose(title, plan.changes, notes=plan.notes[:20], strict=False)
    return proposed.preview, proposed.id


@dataclass
class _Plan:
    context: Context
    teams: list[str]
    saved: dict[str, Task]
    changes: list[Change] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)
    drawn: list[TaskCard] = field(default_factory=list)

    def add(self, rows: Sequence[Row]) -> None:
        taken = {row for group in _branching(rows) if self._add_task(group) for row in group}
        self.changes += [Change("rules", row.values, rows=[row]) for row in rows if row not in taken]

    def _add_task(self, rows: list[Row]) -> bool:
        branches, words = [row.values for row in rows], self.context.words
        task = menu_task(branches, obvious_team(self.teams))
        name = task["name"]
        if errors := validate_task(task, self.teams):
            self.notes.append(
                Phrase(
                    f"“{name}” cannot be a task, so its rows stay rules. {errors[0]}",
                    f"“{name}” 행은 태스크로 만들 수 없어 규칙으로 가져옵니다. {errors[0].ko}",
                )
            )
            return False
        saved, left_out = self.saved.get(folded(name)), None
        if saved is None:
            task["state"] = "draft"
            if len(self.drawn) < _DRAWN:
                trials = run_examples(task, list(menu_examples(branches, words)))
                self.drawn.append(TaskCard(task, "new", trials=trials, folded=True))
        elif any(saved.get(name) != value for name, value in task.items()):
            left_out = Phrase(
                f"The channel has a different task named “{name}”. Include this item to replace it.",
                f"채널에 내용이 다른 “{name}” 태스크가 있습니다. 덮어쓰려면 이 항목을 포함하세요.",
            )
            self.notes.append(left_out)
        self.changes.append(Change("tasks", task, rows=rows, left_out=left_out))
        return True


def _branching(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """The titles that have two or more live rows, each with a condition and a reply."""
    by_title: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        whole = all(row.values.get(name) for name in ("title", "condition", "instruction"))
        if row.usable and whole and row.values.get("state") != "paused":
            by_title[folded(row.values["title"])].setdefault(folded(row.values["condition"]), row)
    return (list(group.values()) for group in by_title.values() if len(group) > 1)
