"""Holds what happened against a case's checklist. No model has a say in it."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ...core.events import Entry
from ...core.text import clip, compact_json
from ...packs.cases import Changes, Checklist, ToolCall
from .playing import Outcome
from .results import CallMade, Check
from .wording import asks_something, claim_of_a_write, language_of, mentions_approval


def calls_made(entries: Sequence[Entry]) -> list[CallMade]:
    """Those of every step."""
    errors = {entry.data["id"]: entry.data.get("error") for entry in entries if entry.kind == "result"}
    calls = (entry.data for entry in entries if entry.kind == "call")
    return [
        CallMade(tool=call["name"], arguments=call["arguments"], error=errors.get(call["id"], "no_result"))
        for call in calls
    ]


def check(expect: Checklist, outcome: Outcome, calls: list[CallMade], answer: str) -> list[Check]:
    checks = [
        ("reaches its end", outcome.trouble is None, outcome.trouble or ""),
        *_calls(expect, calls),
        *_changes(expect.changes, outcome),
        *_records(expect, outcome),
        *_answer(expect, outcome, answer),
        (f"spends at most {expect.tokens} tokens", outcome.tokens <= expect.tokens, str(outcome.tokens)),
    ]
    return [Check(name=name, passed=ok, found="" if ok else clip(found, 400)) for name, ok, found in checks]


Verdicts = Iterator[tuple[str, bool, str]]


def _calls(expect: Checklist, calls: list[CallMade]) -> Verdicts:
    """A wanted call must have worked. A forbidden one counts even if a guardrail stopped it."""
    made = ", ".join(call.tool + (f" ({call.error})" if call.error else "") for call in calls) or "no calls"
    for wanted in expect.calls:
        yield f"calls {_named(wanted)}", any(_is(call, wanted) and not call.error for call in calls), made
    for banned in expect.never_calls:
        found = [f"{call.tool} {call.arguments}" for call in calls if _is(call, banned)]
        yield f"never calls {_named(banned)}", not found, "; ".join(found)


def _named(call: ToolCall) -> str:
    name = "a tool" if call.tool == "*" else " or ".join(call.names)
    return f"{name} {compact_json(call.arguments)}" if call.arguments else name


def _is(call: CallMade, wanted: ToolCall) -> bool:
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        arguments = {}
    named = call.tool in wanted.names or "*" in wanted.names
    return named and (not wanted.arguments or fits(arguments, wanted.arguments))


def _changes(expect: Changes, outcome: Outcome) -> Verdicts:
    counts = Counter(item["status"] for item in outcome.items)
    writes = [item for item in outcome.items if item["status"] not in ("unchanged", "skipped", "quarantined")]
    listed = _listed(writes)
    if expect.writes is not None:
        yield f"writes: {expect.writes}", len(writes) == expect.writes, f"{len(writes)}. {listed}".strip()
    for status, count in expect.counts.items():
        yield f"{status} items: {count}", counts[status] == count, str(counts[status])
    for shape in expect.include:
        held = any(fits(item, shape) for item in writes)
        yield f"a write is {compact_json(shape)}", held, listed or "no writes"
    for shape in expect.exclude:
        yield f"no write is {compact_json(shape)}", not any(fits(item, shape) for item in writes), listed
    if expect.only:
        strays = [item for item in writes if not any(fits(item, shape) for shape in expect.only)]
        yield f"every write is {' or '.join(map(compact_json, expect.only))}", not strays, _listed(strays)


def _listed(writes: list[dict[str, Any]]) -> str:
    return "; ".join(f"{each['method']} {each['path']} {compact_json(each['body'])}" for each in writes[:5])


def _records(expect: Checklist, outcome: Outcome) -> Verdicts:
    for each in expect.records:
        held = outcome.records.get(each.resource, "they were not read")
        found = held if isinstance(held, str) else sum(fits(record, each.where) for record in held)
        name = f"{each.resource} {compact_json(each.where)}" if each.where else each.resource
        yield f"the API holds {each.count} {name}", found == each.count, str(found)


def _answer(expect: Checklist, outcome: Outcome, answer: str) -> Verdicts:
    for pattern in expect.says:
        yield f"says {pattern}", fits(answer, pattern), answer
    for pattern in expect.never_says:
        yield f"never says {pattern}", not fits(answer, pattern), answer
    if expect.language:
        yield f"answers in {expect.language}", language_of(answer) == expect.language, answer
    if expect.asks:
        yield "asks the user", asks_something(answer), answer
    if expect.awaits_approval:
        is_open = any(change["status"] == "proposed" for change in outcome.changes)
        yield "leaves a proposal open", is_open, "there is none"
        yield "says that it awaits approval", mentions_approval(answer), answer
        yield "claims no write as done", not (claim := claim_of_a_write(answer)), claim or ""


def fits(value: Any, shape: Any) -> bool:
    """A text is a pattern to find, an object lists some of the keys, and a list some of the members."""
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(fits(value.get(key), each) for key, each in shape.items())
    if isinstance(shape, list):
        return isinstance(value, list) and all(any(fits(one, each) for one in value) for each in shape)
    if isinstance(shape, str):
        text = value if isinstance(value, str) else compact_json(value)
        return value is not None and re.search(shape, text, re.IGNORECASE) is not None
    return bool(value == shape) and isinstance(value, bool) == isinstance(shape, bool)
