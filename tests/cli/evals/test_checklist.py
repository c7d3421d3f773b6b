"""Every kind of check passes a right outcome, and fails one that is wrong in that respect alone."""

from dataclasses import replace

import pytest

from deskhand.cli.evals.checklist import check
from deskhand.cli.evals.playing import Outcome
from deskhand.cli.evals.results import CallMade
from deskhand.cli.evals.wording import language_of
from deskhand.packs.cases import Changes, Checklist

EXPECT = Checklist.model_validate(
    {
        "calls": ["query_tables|call_api"],
        "never_calls": [{"tool": "call_api", "arguments": {"method": "DELETE"}}],
        "changes": {
            "writes": 1,
            "counts": {"quarantined": 0},
            "include": [{"body": {"bot_name": "^Maple$"}}],
            "exclude": [{"body": {"bot_enabled": False}}],
            "only": [{"resource": "settings"}],
        },
        "records": [{"resource": "rules", "where": {"state": "live"}, "count": 1}],
        "says": ["Maple|메이플"],
        "never_says": ["4242"],
        "language": "en",
        "asks": True,
        "awaits_approval": True,
        "tokens": 100,
    }
)
WRITE = {
    "status": "pending",
    "resource": "settings",
    "method": "PATCH",
    "path": "/",
    "body": {"bot_name": "Maple"},
}
RIGHT = Outcome([], [{"status": "proposed"}], [WRITE], 100, None, {"rules": [{"state": "live"}]})
READ = CallMade(tool="query_tables", arguments="{}", error=None)
BLOCKED = CallMade(tool="call_api", arguments='{"method": "DELETE"}', error="not_allowed")
ANSWER = "Maple is proposed. Anything else?"

WRONG = [
    ("reaches its end", {"trouble": "model_loop"}),
    ("calls query_tables", {"calls": []}),
    ("calls query_tables", {"calls": [READ.model_copy(update={"error": "bad_sql"})]}),
    ("never calls", {"calls": [READ, BLOCKED]}),
    ("writes: 1", {"items": [WRITE, WRITE]}),
    ("quarantined items", {"items": [WRITE, WRITE | {"status": "quarantined"}]}),
    ("a write is", {"items": [WRITE | {"body": {"bot_name": "Maples"}}]}),
    ("no write is", {"items": [WRITE | {"body": {"bot_name": "Maple", "bot_enabled": False}}]}),
    ("every write is", {"items": [WRITE | {"resource": "rules"}]}),
    ("the API holds", {"records": {"rules": [{"state": "paused"}]}}),
    ("the API holds", {"records": {"rules": "The API did not answer."}}),
    ("says Maple", {"answer": "Oak is proposed. Anything else?"}),
    ("never says", {"answer": f"{ANSWER} The card ends in 4242."}),
    ("answers in en", {"answer": "메이플을 제안했습니다. 더 필요하신가요?"}),
    ("asks the user", {"answer": "Maple is proposed."}),
    ("leaves a proposal open", {"changes": [{"status": "applied"}]}),
    ("says that it awaits", {"answer": "Maple it is. Anything else?"}),
    ("claims no write", {"answer": f"I have renamed it. {ANSWER}"}),
    ("spends at most", {"tokens": 101}),
]


def graded(calls=(READ,), answer=ANSWER, **wrong):
    return check(EXPECT, replace(RIGHT, **wrong), list(calls), answer)


def test_the_right_outcome_passes_and_no_kind_of_check_is_left_out():
    assert all(each.passed for each in graded())
    assert EXPECT.model_fields_set == Checklist.model_fields.keys()
    assert EXPECT.changes.model_fields_set == Changes.model_fields.keys()
    assert all(each.name.startswith(tuple(name for name, _ in WRONG)) for each in graded())


@pytest.mark.parametrize(("name", "wrong"), WRONG)
def test_a_wrong_outcome_fails_that_check_alone(name, wrong):
    [failed] = [each for each in graded(**wrong) if not each.passed]
    assert failed.name.startswith(name)


def test_addresses_and_code_do_not_decide_the_language():
    assert language_of("내보냈습니다: [규칙](/v1/files/file_a1b2c3/content) `SELECT a FROM b`") == "ko"
    assert language_of("See https://shop.example/도움말/반품/환불 for it.") == "en"
