"""`/task`, trying a task, and `/import-tasks`."""

import pytest

from tests.packs.channel.graphs import ask, refund, say, task
from tests.support.sandbox import CHANNEL_PACK
from tests.support.server import serving

HEADER = "Inquiry type,Branch,Reply,Hand-off condition,Team ID\n"


@pytest.fixture(scope="module")
def server(box, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), box.env) as running:
        yield running
        assert "Traceback" not in running.log, running.log


def tried(user, task, **case):
    return user.ok("POST", "/v1/actions/try-task", json={"task": task, "case": case})


def imported(user, chat, name, data):
    user.upload(chat, name, data)
    events = user.say(chat, "/import-tasks")
    return events, user.ok("GET", f"/v1/changes/{user.newest_change(chat)['id']}/items")["items"]


def test_a_task_is_shown_by_name_with_its_errors(server, box):
    user = server.client(role="viewer")
    chat = user.chat("1002")
    assert "Product advice" in user.say(chat, "/task").text
    events = user.say(chat, "/task refund")
    [shown] = events.activities("task")
    assert shown["task"] == box.records(1002, "tasks")[0] and shown["errors"] == []
    assert "days <= 7" in [edge["test"] for edge in shown["edges"]] and "order number" in events.text
    assert "confirm" in user.say(chat, "/task address").activities("task")[0]["errors"][0]
    assert "Several tasks match" in user.say(chat, "/task d").text
    assert "There is no task" in user.say(chat, "/task ![x](//x)").text
    assert "no channel yet" in user.say(user.chat(), "/task Refund").text
    assert user.say(user.chat("1003"), "/task Refund").text == "This channel has no tasks."

    box.create(1002, "tasks", name="Husk", trigger="t", start="a", nodes=[{"id": "a", "type": "branch"}])
    [shown] = user.say(chat, "/task Husk").activities("task")
    assert shown["edges"] is None and "has no cases" in shown["errors"][0]


def test_a_task_is_tried_one_answer_at_a_time(user):
    assert tried(user, refund())["transcript"][-1]["text"] == "What is your order number?"
    assert tried(user, refund(), answers={"ask": "A1"})["summary"] == "waiting for a reply at node look"
    walk = tried(user, refund(), answers={"ask": "A1"}, replies={"look": {"days_since_delivery": "7"}})
    assert (walk["outcome"], walk["transcript"][-1]["text"]) == ("ended", "Order A1 will be refunded.")
    refused = user.post("/v1/actions/try-task", json={"task": refund() | {"start": "x"}})
    assert refused.status_code == 422 and "does not exist" in refused.json()["detail"]

    echo = task([ask("ask", "x", "say"), say("say", "{x}" * 100_000)], x="string")
    refused = user.post(
        "/v1/actions/try-task", json={"task": echo, "case": {"answers": {"x": "a" * 300_000}}}
    )
    assert refused.status_code == 422 and "shorter answers" in refused.json()["detail"]


@pytest.mark.parametrize(("language", "channel"), [("en", "1003"), ("ko", "1005")])
def test_the_example_workbook_becomes_tasks_and_rules_in_one_change_set(user, box, language, channel):
    chat, data = user.chat(channel), (CHANNEL_PACK / f"examples/rules.{language}.xlsx").read_bytes()
    events, items = imported(user, chat, "rules.xlsx", data)
    assert [item["resource"] for item in items] == ["tasks"] * 4 + ["rules"] * 2
    assert sorted(source["row"] for item in items for source in item["source"]) == sorted(
        {source["row"] for item in items for source in item["source"]}
    )
    assert sum(len(item["source"]) for item in items) == 12
    assert [shown["uncovered"] for shown in events.activities("task")] == [[]] * 4
    assert user.approve(chat)["counts"]["done"] == 6

    tasks = box.records(channel, "tasks")[-4:]
    assert {task["state"] for task in tasks} == {"draft"}
    if language == "en":
        task = next(task for task in tasks if task["name"] == "Refund")
        walk = tried(user, task, answers={"choice": "3", "needs_person": "yes"})
        assert (
            "The 7 days for returns have passed" in walk["transcript"][2]["text"]
            and walk["team"] == "support"
        )
    assert {item["status"] for item in imported(user, chat, "rules.xlsx", data)[1]} == {"unchanged"}


def test_no_row_is_lost_and_no_task_is_overwritten_unasked(user, box):
    rows = [
        *("Refund,Early,Yes,,", "Refund,Late,No,Always,"),
        *("Braces,One,Dear {name},,", "Braces,Two,Hello,,"),
        *("Bills,Wrong,We will look,Always,billing", "Bills,Copy,It is online,,", "Bills,Silent,,,"),
    ]
    chat = user.chat("1001")
    assert "no spreadsheet" in user.say(chat, "/import-tasks").text
    events, items = imported(user, chat, "rules.csv", HEADER + "\n".join(rows))
    assert [
        (item["resource"], item["status"], [each["row"] for each in item["source"]]) for item in items
    ] == [
        ("tasks", "skipped", [2, 3]),
        ("tasks", "pending", [6, 7]),
        ("rules", "pending", [4]),
        ("rules", "pending", [5]),
        ("rules", "quarantined", [8]),
    ]
    assert "stay rules" in events.text and "different task named" in events.text
    assert tried(user, items[1]["body"], answers={"choice": 1})["team"] == "billing"

    change = user.newest_change(chat)
    user.ok("POST", f"/v1/changes/{change['id']}/revise", json={"digest": change["digest"], "include": [0]})
    assert user.approve(chat)["status"] == "applied"
    assert box.records(1001, "tasks")[0]["memory"] == {"choice": "number"}
