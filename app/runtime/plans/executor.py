"""Runs a plan's steps as they become ready. Markers are its only state, so resuming is just running it."""

import asyncio
from collections.abc import Iterable
from typing import Any

from ...core.errors import Conflict, Problem
from ...core.phrases import Phrase, joined, reworded
from ...guardrails.dataflow import Step, waits_for
from ...sessions.workspace import Item, Marker
from . import inputs, worker
from .job import Job

_BLOCKERS = 10


async def execute(job: Job, *, again: bool) -> None:
    """Runs the steps that are not done. With `again`, failed and blocked steps get another try."""
    plan, scenes = job.plan, job.context.services.pack.scenes
    if gone := [step.scene for step in plan.steps if step.scene not in scenes]:
        raise Conflict(
            "scene_missing",
            Phrase(
                f"This plan uses the scene {gone[0]}, which the pack no longer has.",
                f"이 계획에 쓰인 {gone[0]} 장면이 이제 팩에 없습니다.",
            ),
        )
    waits = waits_for([Step(step.scene, step.task, step.each) for step in plan.steps], scenes)
    after = {index + 1: {at + 1 for at in earlier} for index, earlier in enumerate(waits)}
    drop: list[Item] = [
        marker
        for marker in job.workspace.all(Marker)
        if again
        and marker.plan == plan.number
        and marker.status != "done"
        and _status(job, marker.step) != "done"
    ]
    tasks: dict[asyncio.Task[str | None], int] = {}
    try:
        job.workspace.apply([], drop)
        put: list[Item] = [plan]
        while True:
            ready = [
                step
                for step, earlier in after.items()
                if step not in job.running
                and _status(job, step) is None
                and all(_status(job, each) == "done" for each in earlier)
            ]
            job.running |= set(ready)
            await job.commit(put, drop)
            put, drop = [], []
            tasks |= {asyncio.create_task(_step(job, step)): step for step in ready}
            if not tasks:
                return
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                step = tasks.pop(task)
                if (complaint := task.result()) is not None:
                    await _send_back(job, step, complaint, after)
                job.running.discard(step)
    finally:
        await _cancel(tasks)
        await job.wait_for_commits()
        if job.running:
            job.running.clear()
            job.context.journal.defer(job.activity(job.workspace))


def _status(job: Job, step: int) -> str | None:
    marker = job.workspace.marker(job.plan, step)
    return marker.status if marker else None


async def _step(job: Job, step: int) -> str | None:
    each = job.plan.steps[step - 1].each
    if each is None:
        return await worker.work(job, step, None)
    marker = Marker(plan=job.plan.number, step=step, status="failed")
    try:
        parts = job.parts[step] = await inputs.parts_of(job, each)
    except Problem as problem:
        if worker.ends_the_run(problem):
            raise
        marker.explain(problem.detail)
        await job.commit([marker])
        return None
    ended = {each.part for each in job.workspace.workers(job.plan, step)}
    stale = [old for name in job.scene(step).writes for old in job.workspace.results(name)]
    # What a scene reads of its own earlier output must still be there when its workers start.
    keep = set(parts) if set(job.scene(step).writes) & set(job.scene(step).reads) else ended
    await job.commit(drop=[old for old in stale if old.part not in keep])
    tasks = [asyncio.create_task(worker.work(job, step, part)) for part in parts if part not in ended]
    try:
        await asyncio.gather(*tasks)
    finally:
        await _cancel(tasks)
    workers = job.workspace.workers(job.plan, step)
    short = sorted(
        (each for each in workers if each.status != "done"), key=lambda each: each.status != "failed"
    )
    done = len(workers) - len(short)
    if not any(each.status == "failed" for each in short):
        marker.status = "done" if done else "blocked"
    blockers = [
        reworded(joined([each.part or "", each.why], ": "), lambda text: text[:300])
        for each in short[:_BLOCKERS]
    ]
    marker.explain(
        Phrase(f"{done} of {len(parts)} parts are done.", f"{len(parts)}개 중 {done}개 완료."),
        blockers if parts else [Phrase("There is nothing to work on.", "처리할 대상이 없습니다.")],
    )
    await job.commit([marker])
    return None


async def _send_back(job: Job, reviewer: int, complaint: str, after: dict[int, set[int]]) -> None:
    """Reopens the reviewed step, and those that lie between it and its reviewer."""
    plan = job.plan
    target = max(step for step in after[reviewer] if job.scene(step).name == job.scene(reviewer).sends_back)
    reopened = {target} | {step for step in after[reviewer] if target in after[step]}
    plan.steps[target - 1].feedback = complaint
    plan.steps[reviewer - 1].sent_back += 1
    markers = job.workspace.all(Marker)
    await job.commit([plan], [each for each in markers if each.plan == plan.number and each.step in reopened])


async def _cancel(tasks: Iterable[asyncio.Task[Any]]) -> None:
    for task in (tasks := list(tasks)):
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
