"""Builds a task from rules that share a title: it asks which branch applies, replies, and may hand off."""

import re
from collections.abc import Callable, Iterator, Sequence

from ..api import Text
from ..rules import Rule, always_hands_off, hands_off
from .examples import Example
from .graph import Node, Task

Words = Callable[[Text], str]
_HANGUL = re.compile("[가-힣]")


def menu_task(branches: Sequence[Rule], team: str | None) -> Task:
    """Builds the task. Its questions are in the language of the rows' replies, which customers read too."""
    korean = sum(bool(_HANGUL.search(str(rule["instruction"]))) for rule in branches) * 2 >= len(branches)

    def words(text: Text) -> str:
        return text if isinstance(text, str) else text["ko" if korean else "en"]

    title = branches[0]["title"]
    options = "\n".join(f"{number}. {rule['condition']}" for number, rule in enumerate(branches, 1))
    question: Text = {
        "en": f"Which of these fits? Reply with its number, or 0 for none.\n{options}",
        "ko": f"어느 경우인가요? 번호로 답해 주세요. 해당하는 것이 없으면 0입니다.\n{options}",
    }
    numbers = range(1, len(branches) + 1)
    cases = [{"variable": "choice", "op": "==", "value": n, "next": f"reply_{n}"} for n in numbers]
    nodes: list[Node] = [
        {"id": "ask", "type": "remember", "prompt": words(question), "into": "choice", "next": "which"},
        {"id": "which", "type": "branch", "cases": cases, "default": "person"},
    ]
    people = {"person": team}
    for number, rule in enumerate(branches, 1):
        person = "person" if rule.get("team") in (None, team) else f"person_{rule['team']}"
        if hands_off(rule):
            people.setdefault(person, rule.get("team"))
        nodes += _branch(number, rule, person, words)
    nodes += [{"id": id, "type": "handoff", "team": each} for id, each in people.items()]
    return {
        "name": title,
        "trigger": words(
            {"en": f"The customer asks about: {title}", "ko": f"고객이 {title} 관련 문의를 할 때"}
        ),
        "memory": {"choice": "number"} | ({"needs_person": "boolean"} if any(map(_asks, branches)) else {}),
        "start": "ask",
        "nodes": nodes,
    }


def menu_examples(branches: Sequence[Rule], words: Words) -> Iterator[Example]:
    """What each row says should happen."""
    for number, rule in enumerate(branches, 1):
        name, reply = str(rule["condition"])[:95], f"reply_{number}"
        answers: dict[str, str | bool | int | float] = {"choice": number}
        if _asks(rule):
            both = f"{name} + {rule['handoff'][:95]}"
            yield Example(
                name=name, answers=answers | {"needs_person": False}, outcome="ended", reaches=reply
            )
            yield Example(
                name=both, answers=answers | {"needs_person": True}, outcome="handoff", reaches=reply
            )
        else:
            yield Example(
                name=name, answers=answers, outcome="handoff" if hands_off(rule) else "ended", reaches=reply
            )
    none = words({"en": "None of these", "ko": "해당 없음"})
    yield Example(name=none, answers={"choice": 0}, outcome="handoff", reaches=None)


def _asks(rule: Rule) -> bool:
    return hands_off(rule) and not always_hands_off(rule)


def _branch(number: int, rule: Rule, person: str, words: Words) -> list[Node]:
    reply = {"id": f"reply_{number}", "type": "message", "text": rule.get("instruction")}
    if not _asks(rule):
        return [reply | {"next": person if hands_off(rule) else None}]
    check, decide, when = f"check_{number}", f"decide_{number}", rule["handoff"]
    prompt = words(
        {"en": f"Does this apply? (yes/no)\n{when}", "ko": f"다음에 해당하나요? (네/아니요)\n{when}"}
    )
    no = {"variable": "needs_person", "op": "==", "value": False, "next": None}
    return [
        reply | {"next": check},
        {"id": check, "type": "remember", "prompt": prompt, "into": "needs_person", "next": decide},
        {"id": decide, "type": "branch", "cases": [no], "default": person},
    ]
