"""What can be told about a rule from its fields."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

Rule = dict[str, Any]

# Sheets fill the hand-off column with words like these as often as they leave it empty.
_NEVER = {
    "",
    "-",
    "–",
    "—",
    "x",
    "n",
    "no",
    "none",
    "never",
    "n/a",
    "false",
    "없음",
    "해당 없음",
    "안 함",
    "아니오",
    "아니요",
}
_ALWAYS = {"o", "y", "yes", "true", "always", "immediately", "항상", "즉시", "무조건", "바로", "예"}
_ABOUT_HANDING_OFF = re.compile(
    r"\b(connect|transfer|hand(s|ing)?[ -]?(off|over)|escalat|person\b|human|agent|team|wait|sorry|apolog)"
    r"|상담원|상담사|담당|연결|이관|기다려|죄송"
)


def _plain(text: str | None) -> str:
    return " ".join(unicodedata.normalize("NFKC", text or "").casefold().split())


def live(rules: Iterable[Rule]) -> Iterator[Rule]:
    return (rule for rule in rules if rule.get("state") == "live")


def key(rule: Rule) -> tuple[str, str]:
    return _plain(rule["title"]), _plain(rule.get("condition"))


def duplicates(rules: Iterable[Rule]) -> Iterator[tuple[Rule, Rule, bool]]:
    """Each live rule with the key of an earlier one, that one, and whether the two say the same."""
    by_key: dict[object, Rule] = {}
    by_content: dict[object, Rule] = {}
    for rule in live(rules):
        content = (key(rule), rule["instruction"].strip(), _plain(rule.get("handoff")), rule.get("team"))
        first, twin = by_key.setdefault(key(rule), rule), by_content.setdefault(content, rule)
        if twin is not rule:
            yield rule, twin, True
        elif first is not rule:
            yield rule, first, False


def hands_off(rule: Rule) -> bool:
    return always_hands_off(rule) or _plain(rule.get("handoff")).rstrip(".") not in _NEVER


def always_hands_off(rule: Rule) -> bool:
    """Its hand-off has no condition: it says "always", or names a team and nothing else."""
    when = _plain(rule.get("handoff")).rstrip(".")
    return when in _ALWAYS if when else bool(rule.get("team"))


def answers(rule: Rule) -> bool:
    """A guess from its words: some sentence of the instruction is not about the hand-off."""
    sentences = re.split(r"(?<=[.!?]) ", _plain(rule["instruction"]))
    return any(not _ABOUT_HANDING_OFF.search(sentence) for sentence in sentences)


def person_rule(language: str | None) -> Rule:
    if language == "ko":
        return {
            "title": "상담원 연결",
            "condition": "고객이 상담원을 찾을 때",
            "instruction": "상담원에게 연결해 드린다고 안내하세요.",
            "handoff": "항상",
        }
    return {
        "title": "Talk to a person",
        "condition": "The customer asks for a person",
        "instruction": "Tell the customer that you are connecting them to the team.",
        "handoff": "Always",
    }
