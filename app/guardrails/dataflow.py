"""Checks that a plan's steps fit together, before any of them runs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..packs.loading.faults import did_you_mean
from ..packs.scenes import MAX_PARTS, Scene, schema_of

MAX_STEPS = 12

_NO_PLAN = "If none fits, answer the user without a plan."
_HOW_TO_GET = {
    "channel": "This chat has no channel. Call select_channel first, or ask the user which one.",
    "sheet": "No spreadsheet is attached. Ask the user for one.",
    "files": "No file is attached. Ask the user for one.",
}


@dataclass(frozen=True)
class Step:
    scene: str
    task: str = ""
    each: list[str] | str | None = None
    """Its parts, or the name of a list of them. Each part gets a worker of its own."""


def incoherences(steps: Sequence[Step], scenes: Mapping[str, Scene], present: Collection[str]) -> list[str]:
    """Tells the model why the plan cannot run, if it cannot. `present` names what exists already."""
    if len(steps) > MAX_STEPS:
        return [f"A plan has at most {MAX_STEPS} steps. Use `each` to repeat one."]
    unknown = [
        f"Step {number}: there is no scene {step.scene[:60]}."
        + (did_you_mean(step.scene, scenes) or f" There are: {', '.join(scenes)}. {_NO_PLAN}")
        for number, step in enumerate(steps, 1)
        if step.scene not in scenes
    ]
    return unknown or [
        f"Step {index + 1} ({step.scene}) {fault}"
        for index, step in enumerate(steps)
        for fault in _faults(index, steps, scenes, present)
    ]


def waits_for(steps: Sequence[Step], scenes: Mapping[str, Scene]) -> list[set[int]]:
    """Returns, for each step, the indexes of all that must be done before it. Others may run beside it."""
    waits: list[set[int]] = []
    reviewed: dict[int, int] = {}
    for index, step in enumerate(steps):
        reads, writes = _reads(step, scenes), scenes[step.scene].writes.keys()
        direct = {
            at
            for at, other in enumerate(steps[:index])
            if _writes(other, scenes) & (reads | writes) or _reads(other, scenes) & writes
        }
        earlier = direct.union(*(waits[at] for at in direct))
        # A review may undo a step, so nothing that rests on that step runs beside the review.
        direct = earlier | {at for at, target in reviewed.items() if target in earlier}
        if targets := [at for at in earlier if steps[at].scene == scenes[step.scene].sends_back]:
            reviewed[index] = max(targets)
            direct |= {at for at in range(index) if reviewed[index] in waits[at]}
        waits.append(direct.union(*(waits[at] for at in direct)))
    return waits


def _faults(
    index: int, steps: Sequence[Step], scenes: Mapping[str, Scene], present: Collection[str]
) -> Iterator[str]:
    step, scene = steps[index], scenes[steps[index].scene]
    source = [step.each] if isinstance(step.each, str) else []
    for name in (*scene.needs, *source):
        if name not in present and not any(name in _writes(each, scenes) for each in steps[:index]):
            yield f"needs {name[:60]}, which does not exist yet. {_remedy(name, index, steps, scenes)}"
    for name in source:
        kinds = [schema_of(each.writes[name]) for each in scenes.values() if name in each.writes]
        of_texts = kinds and _type(kinds[0]) == "array" and _type(kinds[0].get("items")) == "string"
        fanned = any(each.each and name in scenes[each.scene].writes for each in steps[:index])
        if name != "channels" and (fanned or (not of_texts and (kinds or name in present))):
            yield f"has each: {name}, which is not one list of texts."
    if isinstance(step.each, list) and not 0 < len(step.each) <= MAX_PARTS:
        yield f"has {len(step.each)} parts in `each`. It takes 1 to {MAX_PARTS}."
    if step.each and (scene.says or scene.sends_back):
        yield "speaks for the whole job, so it cannot have `each`."
    for name in scene.writes:
        writers = [at for at in range(index) if name in scenes[steps[at].scene].writes]
        if writers and not any(name in _reads(each, scenes) for each in steps[writers[-1] + 1 : index + 1]):
            yield f"overwrites step {writers[-1] + 1}'s {name} unread. Use one step, with `each`."
    if scene.sends_back and all(
        steps[at].scene != scene.sends_back for at in waits_for(steps, scenes)[index]
    ):
        yield f"reviews the work of {scene.sends_back}, which must come before it."


def _type(schema: object) -> object:
    return schema.get("type") if isinstance(schema, dict) else None


def _remedy(name: str, index: int, steps: Sequence[Step], scenes: Mapping[str, Scene]) -> str:
    if later := [at for at in range(index + 1, len(steps)) if name in _writes(steps[at], scenes)]:
        return f"Step {later[0] + 1} writes it: put that step first."
    if writers := [scene.name for scene in scenes.values() if name in _writes(Step(scene.name), scenes)]:
        return f"Put a step of {' or '.join(writers)} before it."
    return _HOW_TO_GET.get(name, "No scene writes it.")


def _reads(step: Step, scenes: Mapping[str, Scene]) -> set[str]:
    return {*scenes[step.scene].reads, *([step.each] if isinstance(step.each, str) else [])}


def _writes(step: Step, scenes: Mapping[str, Scene]) -> set[str]:
    scene = scenes[step.scene]
    return {*scene.writes, *(["claims"] if scene.claims else [])}
