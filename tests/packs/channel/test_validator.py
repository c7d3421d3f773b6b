"""The task validator: exact errors, and agreement with walking every path."""

import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.packs.builtin.channel.tasks.validator import validate_task
from tests.packs.channel.graphs import (
    SAMPLES,
    SEEDED,
    acyclic_tasks,
    ask,
    branch,
    comparisons,
    refund,
    say,
    task,
)

ASK, LOOK, RECENT, OK, PERSON = (("nodes", place) for place in range(5))
CASE = (*RECENT, "cases", 0)


def changed(place, value):
    whole = parent = refund()
    for key in place[:-1]:
        parent = parent[key]
    parent[place[-1]] = value
    return whole


def test_the_example_is_sound():
    assert validate_task(refund(), ["support"]) == []


@pytest.mark.parametrize(
    ("place", "value", "error"),
    [
        (
            (*OK, "next"),
            "bye",
            'Node "ok": next leads to "bye", which does not exist. The nodes are: ask, look',
        ),
        (("start",), "begin", 'start is "begin", which does not exist'),
        ((*OK, "next"), "ok", "cycle: ok → ok"),
        ((*OK, "next"), "look", "cycle: look → recent → ok → look"),
        ((*CASE, "next"), "person", 'Node "ok" is unreachable'),
        ((*RECENT, "default"), None, 'Node "recent" has no default'),
        ((*OK, "text"), "Hi {name}", 'Node "ok" uses the undeclared variable "name"'),
        ((*CASE, "variable"), "age", 'Node "recent" uses the undeclared variable "age"'),
        ((*LOOK, "on_error"), "recent", '"days", which is unset on the path ask → look (on_error) → recent'),
        ((*ASK, "prompt"), "Is it {order_id}?", '"order_id", which is unset on the path ask.'),
        ((*LOOK, "body"), {"a": ["{days}"]}, 'Node "look" reads "days"'),
        ((*CASE, "value"), "7", 'has the type number, but "7" is a string'),
        ((*CASE, "value"), True, "but true is a boolean"),
        ((*CASE, "op"), "contains", "op must be one of ==, !=, <, <=, >, >=, not contains"),
        ((*CASE, "op"), "=<", 'Node "recent", case 1: op must be one of'),
        (("memory", "days"), "int", 'must be one of string, number, boolean, not "int"'),
        ((*PERSON, "team"), "vip", 'the team "vip", which does not exist. The teams are: support.'),
        ((*PERSON, "next"), "ok", "a hand-off ends the task"),
        ((*PERSON, "id"), "ok", 'Node "ok" appears twice'),
        ((*OK, "nxet"), "ask", 'unknown field "nxet"'),
        ((*LOOK, "url"), "https://{order_id}/x", "no variable in its host"),
        (OK, {"id": "ok", "type": "agent", "instruction": "Help", "until": " "}, "no end condition"),
        (("name",), "가" * 51, "51 characters; the limit is 50"),
        (("trigger",), "x" * 5001, "5001 characters; the limit is 5000"),
        (("nodes",), [say(str(n)) for n in range(101)], "101 nodes; the limit is 100"),
        (("memory",), {f"v{n}": "string" for n in range(51)}, "51 variables; the limit is 50"),
    ],
    ids=itertools.count(),
)
def test_one_fault_gives_one_exact_error(place, value, error):
    [found] = validate_task(changed(place, value), ["support"])
    assert error in found


def test_an_earlier_branch_can_rule_a_case_out_until_the_variable_is_set_again():
    first = [ask("a", "n", "b"), branch("b", "end", ("n", "<=", 7, "c"))]
    last = [branch("d", "end", ("n", ">", 14, "end")), say("end")]
    [error] = validate_task(task([*first, say("c", next="d"), *last], n="number"))
    assert 'Node "d", case 1 (n > 14) can never match' in error
    assert validate_task(task([*first, ask("c", "n", "d"), *last], n="number")) == []


def test_a_graph_at_the_limits_with_2_to_the_97_paths_is_checked():
    nodes = [ask("0", "v0", "1")]
    for n in range(1, 99):
        nodes.append(branch(str(n), str(n + 1), *(("v0", "==", to, str(to)) for to in range(n + 1, 100))))
    memory = {f"v{n}": "number" for n in range(50)}
    assert validate_task(task([*nodes, say("99", "{v0}")], **memory)) == []
    [error] = validate_task(task([*nodes, say("99", "{v49}")], **memory))
    assert "unset on the path 0 → 1 (case 98) → 99" in error


def test_a_flood_of_errors_is_cut_short():
    errors = validate_task(task([say(str(n), next="gone") for n in range(100)]))
    assert len(errors) == 21
    assert "more errors" in errors[-1]


def places(value, above=()):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield (*above, key)
        if isinstance(child, dict | list):
            yield from places(child, (*above, key))


def test_no_json_in_any_place_crashes_it():
    junk = [None, True, 0, 10**400, float("nan"), "", "ok", "branch", "{x}", [], [[]], [{}], {}, {"id": []}]
    for value in junk:
        assert validate_task(value, ["support"])
        for place in places(refund()):
            errors = validate_task(changed(place, value), ["support"])
            assert all(isinstance(error, str) and len(error) < 400 for error in errors)


def holds(case, memory):
    have, value = memory[case["variable"]], case["value"]
    return value in have if case["op"] == "contains" else eval(f"{have!r} {case['op']} {value!r}")


def dead_cases(graph):
    found = (
        re.match(r'Node "(\w+)", case (\d+) .* can never match', error) for error in validate_task(graph)
    )
    return {(match[1], int(match[2])) for match in found if match}


@SEEDED
@given(st.lists(comparisons, min_size=1, max_size=6))
def test_in_one_branch_the_dead_cases_are_exactly_those_that_no_values_reach(tests):
    fork = branch("fork", "end", *((*test, "end") for test in tests))
    nodes = [ask("1", "n", "2"), ask("2", "s", "3"), ask("3", "b", "fork"), fork, say("end")]
    unreached = {("fork", number) for number in range(1, len(tests) + 1)}
    for values in itertools.product(*SAMPLES.values()):
        results = [holds(case, dict(zip(SAMPLES, values, strict=True))) for case in fork["cases"]]
        unreached.discard(("fork", [*results, True].index(True) + 1))
    assert dead_cases(task(nodes, n="number", s="string", b="boolean")) == unreached


@SEEDED
@given(acyclic_tasks())
def test_no_case_that_some_values_reach_is_called_dead(graph):
    states = {node["id"]: set() for node in graph["nodes"]}
    states[graph["start"]], reached = set(itertools.product(*SAMPLES.values())), set()
    for node in graph["nodes"][:-1]:
        for state in states[node["id"]]:
            memory = dict(zip(SAMPLES, state, strict=True))
            if node["type"] == "branch":
                place = next((n for n, case in enumerate(node["cases"], 1) if holds(case, memory)), 0)
                reached.add((node["id"], place))
                states[node["cases"][place - 1]["next"] if place else node["default"]].add(state)
                continue
            states[node["next"]].add(state)
            for name in node.get("save") or node.get("into", ""):
                states[node["next"]] |= {tuple((memory | {name: v}).values()) for v in SAMPLES[name]}
            if "on_error" in node:
                states[node["on_error"]].add(state)
    assert not dead_cases(graph) & reached


@SEEDED
@given(acyclic_tasks())
def test_unset_variables_are_exactly_those_found_by_walking_every_path(graph):
    nodes = {node["id"]: node for node in graph["nodes"]}

    def unset(id, known):
        node = nodes[id]
        read = [case["variable"] for case in node.get("cases", [])] + re.findall(
            r"{(\w)}", node.get("text", "")
        )
        yield from ((id, name) for name in read if name not in known)
        if node.get("next"):
            yield from unset(node["next"], {*known, *node.get("save", ()), node.get("into")})
        others = {
            node.get("on_error"),
            node.get("default"),
            *(case["next"] for case in node.get("cases", [])),
        }
        for other in others - {None}:
            yield from unset(other, known)

    found = re.findall(r'Node "(\w+)" reads "(\w+)"', " ".join(validate_task(graph)))
    assert set(found) == set(unset(graph["start"], set()))
