"""A task's differences and errors, as a person reads them in each language."""

from copy import deepcopy

import pytest

from deskhand.core.phrases import localize
from deskhand.packs.builtin.channel.tasks.validator import validate_task
from deskhand.packs.builtin.channel.tasks.wording import sentence, task_diff
from deskhand.packs.checks import as_phrase
from deskhand.packs.context import Refusal
from deskhand.packs.hooks import Hooks
from tests.packs.channel.graphs import shown_to_the_model

BEFORE = {name: value for name, value in shown_to_the_model().items() if name != "cases"} | {"state": "draft"}


def both(text):
    return localize(text, "en"), localize(text, "ko")


def case(task):
    return task["nodes"][2]["cases"][0]


@pytest.mark.parametrize(
    ("edit", "english", "korean"),
    [
        (
            lambda task: case(task).update(value=14),
            "Days since delivery: at most 7 → at most 14",
            "Days since delivery: 7 이하 → 14 이하",
        ),
        (
            lambda task: case(task).update(op="<", value=3),
            "Days since delivery: at most 7 → less than 3",
            "Days since delivery: 7 이하 → 3 미만",
        ),
        (
            lambda task: case(task).update(next=None),
            "Step “recent”, condition 1, next step: ok → the end",
            "“recent” 단계, 조건 1, 다음 단계: ok → 종료",
        ),
        (
            lambda task: task["nodes"][2]["cases"].append(case(task) | {"value": 30}),
            "Step “recent”, condition 2 (added): Days since delivery at most 30 (then ok)",
            "“recent” 단계, 조건 2 (추가): Days since delivery 30 이하 (다음: ok)",
        ),
        (
            lambda task: task["nodes"].pop(),
            "Step “person” (removed): kind: hand off · team: support",
            "“person” 단계 (삭제): 종류: 상담원 연결 · 담당 팀: support",
        ),
        (lambda task: task.update(state="published"), "State: draft → published", "상태: 초안 → 게시됨"),
        (lambda task: task.update(owner="kim"), "owner (added): kim", "owner (추가): kim"),
    ],
)
def test_a_difference_is_one_line_of_plain_words(edit, english, korean):
    edit(after := deepcopy(BEFORE))
    assert [both(sentence(line)) for line in task_diff(BEFORE, after)] == [(english, korean)]


def test_a_malformed_task_gets_no_words_and_its_error_has_both_languages():
    broken = BEFORE | {"nodes": [[]]}
    assert task_diff(BEFORE, broken) == []
    assert list(map(both, validate_task(broken))) == [
        ("Node 1 must be an object, not a list.", "1 단계: 객체여야 합니다(입력: 목록).")
    ]


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ({"en": "No.", "ko": "안 됩니다."}, ("No.", "안 됩니다.")),
        ({"ko": "안 됩니다."}, ("안 됩니다.",) * 2),
        ("No.", ("No.",) * 2),
    ],
)
def test_a_pack_may_give_one_language_or_both(given, read):
    hooks = Hooks()
    hooks.validator("rules")(lambda record, resources: [given])
    [error] = hooks.validators["rules"][0].run({}, {})
    assert both(error) == both(Refusal("no", given).detail) == both(as_phrase(given)) == read
