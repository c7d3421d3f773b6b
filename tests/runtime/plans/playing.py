"""A scripted model that plays several scenes at once, and tells them apart by their procedures."""

import json
import re
from collections import defaultdict

from tests.support.model import calls, says


def plan(*steps):
    return calls("submit_plan", steps=[{"scene": step} if isinstance(step, str) else step for step in steps])


def answers(status="done", note="Fine.", *, hold=None, **fields):
    text = json.dumps({"status": status, "note": note, **fields})
    return says(hold, text) if hold else says(text)


def writes(**results):
    return answers(writes=results)


def told(request):
    """Everything in a request but its system prompt."""
    return "\n".join(message.get("content") or "" for message in request["messages"][1:])


def part_of(request):
    return re.search(r"Your part of it: (.*)", told(request))[1]


def file_of(request, name):
    return re.search(rf"{name} \(file_id (\w+)\)", told(request))[1]


class Cast:
    """`cast[words]` lists the turns of the scene whose procedure has those words. The last one repeats."""

    def __init__(self, model):
        self.turns, self.requests = {}, defaultdict(list)
        model.fallback = self._play

    def __setitem__(self, words, turns):
        self.turns[words] = list(turns) if isinstance(turns, list) else [turns]

    def count(self, words):
        return len(self.requests[words])

    def _play(self, request):
        procedure = request["messages"][0]["content"].partition("# Procedure")[2]
        words = next(words for words in self.turns if words in procedure) if procedure else "default"
        self.requests[words].append(request)
        turns = self.turns.get(words) or [says("All done.")]
        turn = turns.pop(0) if turns[1:] else turns[0]
        return turn(request) if callable(turn) else turn


def newest_plan(events):
    return events.activities("plan")[-1]


def statuses(events):
    return [step["status"] for step in newest_plan(events)["steps"]]
