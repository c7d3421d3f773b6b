"""Tasks for the validator's and the simulator's tests."""

import json
import re

from hypothesis import settings
from hypothesis import strategies as st

from tests.support.sandbox import CHANNEL_PACK

SEEDED = settings(derandomize=True, deadline=None, max_examples=150, database=None)
SAMPLES = {
    "n": [-1, 0, 0.5, 1, 1.5, 2, 3],
    "s": ["a", "b", "ab", "ba", "c", "ac", "bc", "abc", "acb"],
    "b": [True, False],
}


def refund():
    """The example that the model is shown."""
    return {name: value for name, value in shown_to_the_model().items() if name != "cases"}


def shown_to_the_model():
    scene = (CHANNEL_PACK / "scenes" / "task.md").read_text(encoding="utf-8")
    return json.loads(re.search(r"```json(.*?)```", scene, re.DOTALL)[1])


def task(nodes, **memory):
    return {"name": "T", "trigger": "t", "memory": memory, "start": nodes[0]["id"], "nodes": nodes}


def ask(id, into, next):
    return {"id": id, "type": "remember", "prompt": "?", "into": into, "next": next}


def say(id, text="Done", next=None):
    return {"id": id, "type": "message", "text": text, "next": next}


def branch(id, default, *cases):
    keys = ("variable", "op", "value", "next")
    return {
        "id": id,
        "type": "branch",
        "cases": [dict(zip(keys, c, strict=True)) for c in cases],
        "default": default,
    }


comparisons = st.one_of(
    st.tuples(st.just("n"), st.sampled_from(["==", "!=", "<", "<=", ">", ">="]), st.sampled_from([0, 1, 2])),
    st.tuples(st.just("s"), st.sampled_from(["==", "!=", "contains"]), st.sampled_from(["a", "b", "ab"])),
    st.tuples(st.just("b"), st.sampled_from(["==", "!="]), st.booleans()),
)


@st.composite
def acyclic_tasks(draw):
    """Well formed, with every node reachable; variables may be unset and cases dead."""
    size, nodes = draw(st.integers(1, 7)), []
    variables = st.sampled_from("nsb")
    for place in range(size):
        id, after = f"n{place}", f"n{place + 1}"
        later = st.sampled_from([f"n{each}" for each in range(place + 1, size + 1)])
        match draw(st.sampled_from(["ask", "say", "api", "branch", "branch"])):
            case "ask":
                nodes.append(ask(id, draw(variables), after))
            case "say":
                nodes.append(say(id, f"{{{draw(variables)}}}", after))
            case "api":
                call = {"method": "GET", "url": "https://shop.example/", "save": {draw(variables): "value"}}
                nodes.append({"id": id, "type": "api", **call, "next": after, "on_error": draw(later)})
            case "branch":
                cases = draw(st.lists(comparisons, min_size=1, max_size=3))
                nodes.append(branch(id, after, *((*case, draw(later)) for case in cases)))
    asked = draw(st.sampled_from(["nsb", "nsb", "n", ""]))
    ids = [*(f"ask_{name}" for name in asked), "n0"]
    first = [ask(ids[place], name, ids[place + 1]) for place, name in enumerate(asked)]
    return task([*first, *nodes, say(f"n{size}")], n="number", s="string", b="boolean")
