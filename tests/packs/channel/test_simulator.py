"""Walking a task with example answers."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deskhand.packs.builtin.channel.tasks.simulator import coverage, simulate
from deskhand.packs.builtin.channel.tasks.validator import validate_task
from tests.packs.channel.graphs import SAMPLES, SEEDED, acyclic_tasks, ask, refund, say, task


def delivered(days):
    return {"answers": {"order_id": "A/1"}, "replies": {"look": {"days_since_delivery": days}}}


def test_a_recent_order_is_refunded():
    walk = simulate(refund(), delivered(7))
    assert (walk.path, walk.outcome) == (["ask", "look", "recent", "ok"], "ended")
    assert [(line.speaker, line.text) for line in walk.transcript] == [
        ("bot", "What is your order number?"),
        ("customer", "A/1"),
        ("system", "GET https://shop.example/orders/A%2F1 (stubbed)"),
        ("bot", "Order A/1 will be refunded."),
    ]


def test_an_old_order_goes_to_a_person():
    walk = simulate(refund(), delivered(8))
    assert (walk.path[-2:], walk.outcome, walk.team) == (["recent", "person"], "handoff", "support")


@pytest.mark.parametrize("case", [delivered(None), delivered("soon"), delivered(1) | {"failing": ["look"]}])
def test_a_failed_call_saves_nothing(case):
    walk = simulate(refund(), case)
    assert (walk.path, walk.memory) == (["ask", "look", "person"], {"order_id": "A/1"})


def test_a_failed_call_with_nowhere_to_go_fails_the_task():
    graph = refund()
    del graph["nodes"][1]["on_error"]
    assert simulate(graph, delivered(None)).outcome == "failed"


def test_a_field_can_lie_deep_in_the_reply():
    graph = refund()
    graph["nodes"][1]["save"] = {"days": "parcels.1.days"}
    case = {"answers": {"ask": "1"}, "replies": {"look": {"parcels": [{"days": 9}, {"days": 2}]}}}
    assert simulate(graph, case).memory["days"] == 2


def test_it_waits_for_what_the_case_does_not_give():
    assert simulate(refund(), {}).summary == "waiting for an answer at node ask"
    assert simulate(refund(), {"answers": {"ask": "1"}}).summary == "waiting for a reply at node look"


@pytest.mark.parametrize(
    ("kind", "answer", "value"),
    [
        ("number", " 50,000 ", 50000),
        ("number", "７", 7),
        ("number", 0, 0),
        ("number", "1,5", None),
        ("number", "nan", None),
        ("number", True, None),
        ("boolean", "네", True),
        ("boolean", "No", False),
        ("boolean", "maybe", None),
        ("string", 123, "123"),
    ],
)
def test_an_answer_is_read_as_its_type_or_asked_again(kind, answer, value):
    walk = simulate(task([ask("a", "v", "b"), say("b")], v=kind), {"answers": {"v": answer}})
    assert (walk.memory.get("v"), walk.outcome) == (value, "waiting" if value is None else "ended")


def test_an_unsound_task_and_a_misspelt_case_are_refused():
    with pytest.raises(ValueError, match="cycle"):
        simulate(task([say("a", next="a")]), {})
    with pytest.raises(ValueError, match='names "order", but can only name: ask, order_id'):
        simulate(refund(), {"answers": {"order": "1"}})


def test_coverage_names_the_branches_that_no_case_took():
    walks = [simulate(refund(), delivered(1))]
    missed = [(edge.node, edge.label) for edge in coverage(refund(), walks).uncovered]
    assert missed == [("look", "on_error"), ("recent", "default")]
    walks += [simulate(refund(), delivered(days)) for days in (30, None)]
    assert coverage(refund(), walks).uncovered == []


@settings(SEEDED, max_examples=100, suppress_health_check=[HealthCheck.filter_too_much, HealthCheck.too_slow])
@given(acyclic_tasks().filter(lambda graph: not validate_task(graph)), st.data())
def test_a_sound_task_always_runs_to_its_end(graph, data):
    case = {"answers": {}, "replies": {}, "failing": []}
    for node in graph["nodes"]:
        if node["type"] == "remember":
            case["answers"][node["id"]] = data.draw(st.sampled_from(SAMPLES[node["into"]]))
        for name in node.get("save", ()):
            case["replies"][node["id"]] = {"value": data.draw(st.sampled_from([*SAMPLES[name], None]))}
    walk = simulate(graph, case)
    assert (walk.outcome, walk.path[-1]) == ("ended", graph["nodes"][-1]["id"])
    assert [edge.target for edge in walk.edges] == [*walk.path[1:], None]
    assert not any("{" in line.text for line in walk.transcript)
