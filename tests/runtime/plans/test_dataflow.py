import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.guardrails.dataflow import Step, incoherences, waits_for
from deskhand.packs.scenes import Scene

SCENES = {
    name: Scene(name=name, instructions="", **keys)
    for name, keys in {
        "read": {"needs": ["channel"], "writes": {"facts": "text"}},
        "split": {"writes": {"axes": "list"}},
        "draft": {"needs": ["facts"], "sees": ["axes"], "writes": {"draft": "text"}, "says": "draft"},
        "revise": {"needs": ["draft"], "writes": {"draft": "text"}},
        "review": {"sees": ["draft"], "sends_back": "draft"},
    }.items()
}


@pytest.mark.parametrize(
    ("steps", "present", "error"),
    [
        ([Step("reed")], [], "Step 1: there is no scene reed. Did you mean read?"),
        ([Step("read")], [], "Step 1 (read) needs channel, which does not exist yet. This chat has no"),
        ([Step("draft")], [], "Put a step of read before it."),
        ([Step("draft"), Step("read")], ["channel"], "Step 2 writes it: put that step first."),
        ([Step("split"), Step("split")], [], "Step 2 (split) overwrites step 1's axes unread."),
        ([Step("split", each="facts")], ["facts"], "has each: facts, which is not one list"),
        ([Step("split", each="nothing")], [], "needs nothing, which does not exist yet. No scene writes it."),
        ([Step("split", each=[str(n) for n in range(101)])], [], "has 101 parts"),
        ([Step("draft", each=["a"])], ["facts"], "cannot have `each`"),
        ([Step("review")], ["draft"], "reviews the work of draft, which must come before it."),
        ([Step("revise")] * 13, ["draft"], "at most 12 steps"),
    ],
)
def test_an_incoherent_plan_gets_one_exact_error(steps, present, error):
    [found] = incoherences(steps, SCENES, present)
    assert error in found


def test_a_soft_read_may_be_absent_and_a_hard_one_may_exist_already():
    assert incoherences([Step("draft"), Step("revise"), Step("review")], SCENES, ["facts"]) == []


def test_a_step_waits_only_for_what_it_shares():
    steps = [Step("read"), Step("split"), Step("draft"), Step("review")]
    assert waits_for(steps, SCENES) == [set(), set(), {0, 1}, {0, 1, 2}]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(list(SCENES)), max_size=7), st.randoms(use_true_random=False))
def test_every_allowed_order_gives_each_step_the_same_inputs(names, random):
    def inputs(order):
        newest, seen = {}, {}
        for at in order:
            seen[at] = {name: newest.get(name) for name in SCENES[names[at]].reads}
            newest |= dict.fromkeys(SCENES[names[at]].writes, at)
        return seen, newest

    waits, order = waits_for([Step(name) for name in names], SCENES), []
    while ready := [at for at in range(len(names)) if at not in order and waits[at] <= set(order)]:
        order.append(random.choice(ready))
    assert inputs(order) == inputs(range(len(names)))
