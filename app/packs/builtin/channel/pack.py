"""The channel pack's Python: checks that compare records, and the validators, tools and commands of tasks."""

from collections.abc import Iterator
from typing import Any

from . import rules
from .api import Finding, Fix, Hooks, Phrase, Resources, Text
from .tasks import authoring, importing, viewing, wording
from .tasks.lookup import obvious_team
from .tasks.validator import endless_agents, graph_errors, handoff_teams, unknown_teams, validate_task

hooks = Hooks()

hooks.tool()(authoring.read_task)
hooks.tool(corrections=3)(authoring.create_task)
hooks.tool(corrections=3)(authoring.edit_task)
hooks.tool()(authoring.publish_task)
hooks.tool()(importing.tasks_from_sheet)
hooks.command({"en": "Draw a task, and try it", "ko": "태스크를 보고 시험해 봅니다"}, usage="NAME")(
    viewing.task
)
hooks.command(
    {"en": "Preview the newest sheet as tasks and rules", "ko": "최근 시트를 태스크와 규칙으로 미리 봅니다"},
    usage="[SHEET]",
)(importing.import_tasks)
hooks.diff("tasks")(wording.task_diff)
hooks.action()(viewing.try_task)


def _team_ids(resources: Resources) -> list[str]:
    return [team["id"] for team in resources["teams"]]


@hooks.check(needs=["rules"])
def duplicate_rule(resources: Resources) -> Iterator[Finding]:
    for rule, first, is_copy in rules.duplicates(resources["rules"]):
        title = rule["title"]
        evidence: Text = {
            "en": f"same title and condition as {first['id']}",
            "ko": f"제목과 조건이 {first['id']} 규칙과 같음",
        }
        if is_copy:
            yield Finding(
                severity="warning",
                record=rule,
                message={
                    "en": f"The rule “{title}” is a duplicate.",
                    "ko": f"“{title}” 규칙이 중복되어 있습니다.",
                },
                evidence=evidence,
                advice={"en": "Keep one, so that edits reach it.", "ko": "하나만 남기세요."},
                fix=Fix(action="delete", label={"en": "Delete the copy", "ko": "중복 규칙 삭제"}),
            )
        else:
            yield Finding(
                severity="warning",
                record=rule,
                message={
                    "en": f"The rule “{title}” has a duplicate that says something else.",
                    "ko": f"“{title}” 규칙이 서로 다른 내용으로 중복되어 있습니다.",
                },
                evidence=evidence,
                advice={
                    "en": "The bot may follow either. Merge them, or give each its own condition.",
                    "ko": "봇이 어느 쪽을 따를지 알 수 없습니다. 하나로 합치거나 조건을 나누세요.",
                },
            )


@hooks.check(needs=["rules"])
def answers_and_hands_off(resources: Resources) -> Iterator[Finding]:
    for rule in rules.live(resources["rules"]):
        if rules.always_hands_off(rule) and rules.answers(rule):
            yield Finding(
                severity="warning",
                record=rule,
                message={
                    "en": f"The rule “{rule['title']}” both answers and always hands off.",
                    "ko": f"“{rule['title']}” 규칙이 답변하면서 항상 상담원에게 연결합니다.",
                },
                evidence=f"handoff = {rule.get('handoff') or 'null'}; {rule['instruction']}",
                advice={
                    "en": "The chat leaves before the answer can help. Say when to hand off, or split it.",
                    "ko": "답변이 쓰이기 전에 상담이 넘어갑니다. 연결 조건을 적거나 규칙을 둘로 나누세요.",
                },
            )


@hooks.check(needs=["rules", "teams"])
def rule_team_missing(resources: Resources) -> Iterator[Finding]:
    teams = _team_ids(resources)
    instead, known = obvious_team(teams), ", ".join(teams) or "-"
    label: Text = {"en": f"Hand off to {instead}", "ko": f"{instead} 팀으로 연결"}
    for rule in rules.live(resources["rules"]):
        if (team := rule.get("team")) and team not in teams:
            yield Finding(
                severity="critical",
                record=rule,
                message={
                    "en": f"The rule “{rule['title']}” hands off to a team that does not exist.",
                    "ko": f"“{rule['title']}” 규칙이 존재하지 않는 팀으로 연결합니다.",
                },
                evidence=f"team = {team}",
                advice={"en": f"Choose one of: {known}.", "ko": f"다음 팀 중에서 고르세요: {known}."},
                fix=Fix(action="update", values={"team": instead}, label=label) if instead else None,
            )


@hooks.check(needs=["rules", "tasks", "teams", "settings"])
def no_way_to_a_person(resources: Resources) -> Iterator[Finding]:
    teams = _team_ids(resources)
    handing_off = [rule for rule in rules.live(resources["rules"]) if rules.hands_off(rule)]
    published = (task for task in resources["tasks"] if task.get("state") == "published")
    if any(rule["team"] in teams if rule.get("team") else teams for rule in handing_off) or any(
        team in teams for task in published for team in handoff_teams(task)
    ):
        return
    team = obvious_team(teams)
    new = {**rules.person_rule(resources["settings"].get("language")), "team": team}
    # Where such a rule exists, paused or with a wrong team, a second one would be a duplicate.
    addable = (
        team and not handing_off and all(rules.key(rule) != rules.key(new) for rule in resources["rules"])
    )
    label: Text = {"en": f"Add a rule that hands off to {team}", "ko": f"{team} 팀으로 연결하는 규칙 추가"}
    yield Finding(
        severity="critical",
        message={
            "en": "Customers have no way to reach a person.",
            "ko": "고객이 상담원에게 연결될 방법이 없습니다.",
        },
        evidence={
            "en": "no live rule or published task hands off to a team that exists",
            "ko": "실제 팀으로 연결하는 규칙이나 게시된 태스크가 없음",
        },
        advice={
            "en": "Have a live rule hand off when the customer asks for a person.",
            "ko": "고객이 상담원을 찾을 때 연결하는 규칙을 켜 두세요.",
        },
        fix=Fix(action="create", values=new, label=label) if addable else None,
    )


@hooks.check(needs=["tasks"])
def unpublished_task(resources: Resources) -> Iterator[Finding]:
    for task in resources["tasks"]:
        if task.get("state") == "draft":
            name = task["name"]
            label: Text = {"en": f"Publish “{name}”", "ko": f"“{name}” 게시"}
            publish = Fix(action="update", values={"state": "published"}, label=label)
            yield Finding(
                severity="warning",
                record=task,
                inactive=True,
                message={
                    "en": f"The task “{name}” is saved but not published.",
                    "ko": f"“{name}” 태스크가 저장만 되고 게시되지 않았습니다.",
                },
                evidence="state = draft",
                advice={
                    "en": "The bot does not run drafts. Try it, then publish it.",
                    "ko": "봇은 초안을 실행하지 않습니다. 시험해 본 뒤 게시하세요.",
                },
                fix=None if validate_task(task) else publish,
            )


@hooks.validator(
    "tasks",
    message={"en": "the task's graph is unsound.", "ko": "태스크의 흐름에 오류가 있습니다."},
    advice={
        "en": "A customer can get stuck in it. Correct these steps.",
        "ko": "상담이 도중에 멈출 수 있습니다. 해당 단계를 고치세요.",
    },
)
def unsound_task(task: dict[str, Any], resources: Resources) -> list[Phrase]:
    return graph_errors(task)


@hooks.validator(
    "tasks",
    message={"en": "an agent step has no end condition.", "ko": "에이전트 단계에 종료 조건이 없습니다."},
    advice={
        "en": "Say when the step is done, or the task never moves on.",
        "ko": "단계가 끝나는 조건을 적어야 다음으로 넘어갑니다.",
    },
)
def endless_agent_step(task: dict[str, Any], resources: Resources) -> list[Phrase]:
    return endless_agents(task)


@hooks.validator(
    "tasks",
    needs=["teams"],
    message={
        "en": "the task hands off to a team that does not exist.",
        "ko": "태스크가 존재하지 않는 팀으로 연결합니다.",
    },
    advice={"en": "Choose one of the channel's teams.", "ko": "채널에 있는 팀 중에서 고르세요."},
)
def task_team_missing(task: dict[str, Any], resources: Resources) -> list[Phrase]:
    return unknown_teams(task, _team_ids(resources))
