"""Puts the difference between two tasks into plain words: "Days since delivery: at most 7 → at most 14"."""

import json
from typing import Any

from ..api import Phrase, joined
from .edits import Difference, differences
from .graph import TYPES, Node, Task
from .shape import structure_errors

Line = tuple[Phrase, str, str]
"""What differs, and its old and new value. An empty value means that it is absent on that side."""

_FIELDS = {
    "name": Phrase("Name", "이름"),
    "trigger": Phrase("When the task starts", "시작 조건"),
    "state": Phrase("State", "상태"),
    "start": Phrase("First step", "첫 단계"),
    "memory": Phrase("Variable", "변수"),
    "type": Phrase("kind", "종류"),
    "text": Phrase("message", "안내 문구"),
    "prompt": Phrase("question", "질문"),
    "into": Phrase("answer kept as", "답변을 담는 변수"),
    "method": Phrase("HTTP method", "HTTP 메서드"),
    "url": Phrase("address", "주소"),
    "headers": Phrase("header", "헤더"),
    "body": Phrase("request body", "요청 본문"),
    "save": Phrase("kept from the reply", "응답에서 가져오는 값"),
    "instruction": Phrase("instruction", "지침"),
    "until": Phrase("done when", "종료 조건"),
    "team": Phrase("team", "담당 팀"),
    "cases": Phrase("conditions", "조건"),
    "next": Phrase("next step", "다음 단계"),
    "on_error": Phrase("step after an error", "오류 시 단계"),
    "default": Phrase("step otherwise", "그 외의 경우 단계"),
}
STATES = {"draft": Phrase("draft", "초안"), "published": Phrase("published", "게시됨")}
_KINDS = {
    "message": Phrase("say", "안내"),
    "remember": Phrase("ask", "질문"),
    "api": Phrase("call an API", "API 호출"),
    "branch": Phrase("decide", "분기"),
    "agent": Phrase("converse", "자유 대화"),
    "handoff": Phrase("hand off", "상담원 연결"),
}
_COMPARISONS = {
    "==": Phrase("is {}", "{}일 때"),
    "!=": Phrase("is not {}", "{} 아닐 때"),
    "<": Phrase("less than {}", "{} 미만"),
    "<=": Phrase("at most {}", "{} 이하"),
    ">": Phrase("more than {}", "{} 초과"),
    ">=": Phrase("at least {}", "{} 이상"),
    "contains": Phrase("contains {}", "{} 포함"),
}
_END = Phrase("the end", "종료")


def task_diff(before: Task, after: Task) -> list[Line]:
    """Describes any two saved tasks. One that is malformed gets no words, and so is shown as it is."""
    return [] if any(structure_errors(before)) or any(structure_errors(after)) else described(before, after)


def described(before: Task, after: Task) -> list[Line]:
    # A condition whose operator and value both change is one line.
    return list(dict.fromkeys(_line(change, before, after) for change in differences(before, after)))


def sentence(line: Line) -> Phrase:
    what, old, new = line
    if old and new:
        return joined([what, joined([old, new], " → ")], ": ")
    verb = Phrase("(added)", "(추가)") if new else Phrase("(removed)", "(삭제)")
    return joined([joined([what, verb]), old or new], ": ")


def _line(change: Difference, before: Task, after: Task) -> Line:
    field, _, part = (change.field or "").partition(".")
    step = Phrase(f"Step “{change.node}”", f"“{change.node}” 단계") if change.node else ""
    if field.startswith("case "):
        number = int(field.removeprefix("case "))
        what = joined([step, Phrase(f"condition {number}", f"조건 {number}")], ", ")
        if part == "next":
            return joined([what, _FIELDS[part]], ", "), change.before or _END, change.after or _END
        old, new = (_case(task, change.node, number) for task in (before, after))
        if part and old.get("variable") == new.get("variable"):
            return joined([_variable(after, new.get("variable"))]), _comparison(old), _comparison(new)
        return what, _condition(before, old), _condition(after, new)
    what = joined([step, joined([_FIELDS.get(field, field), part and f"“{part}”"])], ", ")
    if not field:
        return what, _node(before, change.before), _node(after, change.after)
    return what, _value(before, field, change.before), _value(after, field, change.after)


def _case(task: Task, id: str | None, number: int) -> dict[str, Any]:
    cases = next(node["cases"] for node in task["nodes"] if node["id"] == id)
    return cases[number - 1] if number <= len(cases) else {}


def _variable(task: Task, name: object) -> str:
    """Names a variable by the field of the API's reply that fills it, where that says more."""
    saves = (node["save"] for node in task["nodes"] if isinstance(node.get("save"), dict))
    fields = (str(save.get(str(name), "")) for save in saves)
    label = max([str(name), *fields], key=len).replace("_", " ").replace(".", " ")
    return label[:1].upper() + label[1:]


def _comparison(case: dict[str, Any]) -> Phrase:
    template = _COMPARISONS.get(str(case.get("op")), Phrase("? {}", "? {}"))
    value = json.dumps(case.get("value"), ensure_ascii=False)
    return Phrase(template.format(value), template.ko.format(value))


def _condition(task: Task, case: Any) -> str:
    if not case or not isinstance(case, dict):
        return ""
    test, target = (
        joined([_variable(task, case.get("variable")), _comparison(case)]),
        joined([case.get("next") or _END]),
    )
    return Phrase(f"{test} (then {target})", f"{test.ko} (다음: {target.ko})")


def _node(task: Task, node: Node | None) -> str:
    given = {name: value for name, value in (node or {}).items() if name != "id"}
    return joined((joined([_FIELDS.get(n, n), _value(task, n, v)], ": ") for n, v in given.items()), " · ")


def _value(task: Task, field: str, value: Any) -> str:
    if value is None:
        return _END if field in ("next", "on_error") else ""
    if field == "cases" and isinstance(value, list):
        return joined((_condition(task, case) for case in value), "; ")
    if isinstance(value, str) and value:
        return {"state": STATES, "type": _KINDS, "memory": TYPES}.get(field, {}).get(value, value)
    return json.dumps(value, ensure_ascii=False)
