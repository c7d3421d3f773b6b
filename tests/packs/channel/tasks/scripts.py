"""A scripted model that goes through the task scene. It tests our code, not what a model would write."""

import json

from tests.packs.channel.graphs import shown_to_the_model
from tests.support.model import calls, says


def returns(name="Returns", **changes):
    """The arguments that the scene shows the model. Their cases leave the branch's default uncovered."""
    return shown_to_the_model() | {"name": name} | changes


def delivered(days, outcome):
    replies = {"look": {"days_since_delivery": days}}
    return {
        "name": f"After {days} days",
        "answers": {"order_id": "A1"},
        "replies": replies,
        "outcome": outcome,
    }


def fourteen_days(name="Refund"):
    branch = {"id": "recent", "cases": [{"variable": "days", "op": "<=", "value": 14, "next": "ok"}]}
    cases = [delivered(14, "ended"), delivered(15, "handoff")]
    return calls("edit_task", name=name, nodes=[branch], cases=cases)


def in_scene(user, model, chat, *turns, blockers=(), text="Please see to the task"):
    """Returns the run's events, and what the scene's own calls were answered with."""
    answer = {"status": "blocked" if blockers else "done", "note": "Noted.", "blockers": list(blockers)}
    plan = calls("submit_plan", steps=[{"scene": "task", "task": text}])
    model.script(plan, *turns, says(json.dumps(answer)), *([says("Over to you.")] if blockers else []))
    start = len(model.requests)
    events = user.say(chat, text)
    assert events.ending == "success" and not model.turns, events[-1]
    last = model.requests[start + len(turns) + 1]
    return events, [message["content"] for message in last["messages"] if message["role"] == "tool"]
