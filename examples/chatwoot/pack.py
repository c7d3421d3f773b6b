"""The checks that span two resources, and the rules for records that Chatwoot's spec leaves out."""

import re
from collections.abc import Iterator

from deskhand.core.calls import Record
from deskhand.packs.checks import Finding, Fix, Resources
from deskhand.packs.hooks import Hooks

hooks = Hooks()

# How a rule says "take it off its team".
_NO_TEAM = {"nil", "0"}


def _targets(resources: Resources, action_name: str) -> Iterator[tuple[Record, str]]:
    """Each active rule with each thing that it gives to that action."""
    for rule in resources["automation_rules"]:
        for action in (rule.get("actions") or []) if rule.get("active") else []:
            if action.get("action_name") == action_name:
                yield from ((rule, str(target)) for target in action.get("action_params") or [])


@hooks.check(needs=["automation_rules", "teams"])
def rule_team_missing(resources: Resources) -> Iterator[Finding]:
    known = {str(team["id"]) for team in resources["teams"]} | _NO_TEAM
    for rule, team in _targets(resources, "assign_team"):
        if team not in known:
            yield Finding(
                severity="critical",
                record=rule,
                message={
                    "en": f"The rule “{rule['name']}” assigns to team {team}, which does not exist.",
                    "ko": f"“{rule['name']}” 규칙이 없는 팀({team})에 배정합니다.",
                },
                advice={"en": "Choose another team in the rule.", "ko": "규칙에서 다른 팀을 선택하세요."},
            )


@hooks.check(needs=["automation_rules", "labels"])
def rule_label_missing(resources: Resources) -> Iterator[Finding]:
    known = {label["title"] for label in resources["labels"]}
    for rule, title in _targets(resources, "add_label"):
        if title.lower() not in known:
            yield Finding(
                severity="warning",
                record=rule,
                message={
                    "en": f"The rule “{rule['name']}” adds the label “{title}”, which does not exist.",
                    "ko": f"“{rule['name']}” 규칙이 없는 라벨 “{title}”을(를) 붙입니다.",
                },
                fix=Fix(
                    action="create",
                    resource="labels",
                    values={"title": title},
                    label={"en": f"Create the label “{title}”", "ko": f"“{title}” 라벨 만들기"},
                ),
            )


@hooks.validator("labels")
def label_title(label: Record, _: Resources) -> list[str]:
    if re.fullmatch(r"[^\W_][\w-]+", label.get("title") or ""):
        return []
    return ["title must be two or more letters, digits, - or _, with no space, and not start with - or _."]


@hooks.validator("canned_responses")
def whole_canned_response(response: Record, _: Resources) -> list[str]:
    return [f"{name} is required." for name in ("short_code", "content") if not response.get(name)]
