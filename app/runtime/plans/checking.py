"""What a step's answer must look like, and the checks that it must pass."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ...core.errors import NotFound
from ...core.events import Entry
from ...core.text import compact_json
from ...files.quotes import locate
from ...packs.scenes import Scene, schema_of
from ...sessions.workspace import UNKNOWN, Claim
from .inputs import Input
from .job import Job

_CITATION = re.compile(r"\[(C\d{1,6}(?:, ?C\d{1,6})*)\]")
_CLAIMS_A_STEP = 40
_ROW_FORMS = 'a row, or cells that are next to each other, as ["a",1] or as a | 1'
_BREAK = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*+] |\d+[.)] |\||#))")
_NO_STATEMENT = re.compile(r"^(?:#+ .*|\|.*\n[ \t]*\|[ \t:|-]+)$", re.MULTILINE)


def citations(text: str) -> list[str]:
    """Returns the claims that `text` cites, as [C1] or as [C1, C2]."""
    return list(dict.fromkeys(key.strip() for keys in _CITATION.findall(text) for key in keys.split(",")))


def answer_schema(scene: Scene, may_send_back: bool) -> dict[str, Any]:
    def text(most: int) -> dict[str, Any]:
        return {"type": "string", "maxLength": most}

    properties: dict[str, Any] = {
        "status": {"enum": ["done", "blocked", *(["redo"] if may_send_back else [])]},
        "note": text(1000),
        "blockers": {"type": "array", "items": text(500), "maxItems": 10},
    }
    if scene.writes:
        kinds = {name: _embedded(name, schema_of(kind)) for name, kind in scene.writes.items()}
        properties["writes"] = {"type": "object", "properties": kinds, "additionalProperties": False}
    if scene.claims:
        fields = {"claim": text(500), "source": text(80), "quote": text(500)}
        claim = {"type": "object", "properties": fields, "required": ["claim", "source"]}
        properties["claims"] = {"type": "array", "items": claim, "maxItems": _CLAIMS_A_STEP}
    return {"type": "object", "properties": properties, "required": ["status", "note"]}


def omissions(scene: Scene, answer: dict[str, Any], entries: list[Entry]) -> Iterator[str]:
    """Yields what the answer lacks. `entries` are this attempt's, and a call counts only if it worked."""
    if answer["status"] == "blocked" and not answer.get("blockers"):
        yield "The status is blocked, so `blockers` must say what is missing."
    if answer["status"] != "done":
        return
    for name in scene.writes.keys() - answer.get("writes", {}).keys():
        yield f"The status is done, so `writes.{name}` is required."
    worked = {each.data["id"] for each in entries if each.kind == "result" and "error" not in each.data}
    called = {each.data["name"] for each in entries if each.kind == "call" and each.data["id"] in worked}
    for choice in scene.requires:
        if not called & set(choice.split("|")):
            yield f"No call of {choice.replace('|', ' or ')} has succeeded. Call it, or answer blocked."


def named_checks(job: Job, scene: Scene, writes: dict[str, Any], inputs: list[Input]) -> Iterator[str]:
    written = "\n".join(each if isinstance(each, str) else compact_json(each) for each in writes.values())
    for name in scene.checks:
        if check := job.context.services.pack.hooks.scene_checks.get(name):
            yield from check(writes, {each.name: each.text for each in inputs})
        elif name == "cited":
            yield from _unknown_citations(job, written)
            if job.workspace.all(Claim) and not citations(written):
                yield "Nothing is cited. Put a claim's number, such as [C1], after what rests on it."
        elif name == "grounded":
            yield from _unknown_citations(job, written)
            for statement in _statements(written):
                if not citations(statement) and f"[{UNKNOWN}]" not in statement:
                    yield f"This has neither a citation nor [{UNKNOWN}]: {compact_json(statement[:100])}"
        else:
            parts = dict.fromkeys(each.name.partition("/")[2] for each in inputs if "/" in each.name)
            absent = [p for p in parts if not re.search(rf"(?<!\w){re.escape(p)}(?!\w)", written, re.ASCII)]
            if absent:
                yield f"These parts are not mentioned: {', '.join(absent)}."


async def verify_claims(job: Job, given: list[dict[str, str]]) -> tuple[list[Claim], list[str]]:
    """Returns the claims with their places, in the order given, and the complaints about any others."""
    claims = [Claim(number=0, claim=each["claim"], source=each["source"]) for each in given]
    complaints = []
    for source in dict.fromkeys(claim.source for claim in claims if claim.source != UNKNOWN):
        mine = [at for at, claim in enumerate(claims) if claim.source == source]
        try:
            file = await job.file(source)
        except NotFound:
            complaints.append(f"claims[{mine[0]}].source: give a file_id of this chat, or {UNKNOWN}.")
            continue
        if file.origin == "workspace":
            complaints.append(f"claims[{mine[0]}].source: a model wrote {file.name}. Quote what it drew on.")
            continue
        quotes = [given[at].get("quote", "") for at in mine]
        forms = [*quotes, *map(_as_cells, quotes)] if file.kind == "sheet" else quotes
        found = await job.context.services.files.readings.scan(file, locate, forms)
        places = dict(zip(forms, found, strict=True))
        for at, written in zip(mine, quotes, strict=True):
            quote = written if places[written] else _as_cells(written)
            if place := places.get(quote):
                claims[at] = claims[at].model_copy(
                    update={"quote": quote, "file_name": file.name, **asdict(place)}
                )
            else:
                what = _ROW_FORMS if file.kind == "sheet" else "the words exactly"
                complaints.append(
                    f"claims[{at}].quote: {compact_json(written[:80])} is not in {file.name}, or is under "
                    f"four letters. Copy {what}, or give the source {UNKNOWN}."
                )
    return claims, complaints


def _as_cells(quote: str) -> str:
    """Rewrites rows that are quoted in JSON, as `query_tables` gives them, in the form that a sheet has."""
    text = quote.strip().replace("]\n[", ",").removeprefix("[").removesuffix("]")
    try:
        cells = json.loads(f"[{text}]", parse_int=str, parse_float=str, strict=False)
    except ValueError:
        return quote
    if not all(isinstance(cell, str | None) for cell in cells):
        return quote
    # The model was shown only the start of a long cell, so what follows that cell cannot be matched.
    return " | ".join(cell or "" for cell in cells).partition("… | ")[0].removesuffix("…")


def _embedded(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    """Gives a schema an ID, or its references would be looked up from the root of the whole answer."""
    return {"$id": f"urn:writes:{name}", **schema} if '"$ref"' in compact_json(schema) else schema


def _unknown_citations(job: Job, written: str) -> Iterator[str]:
    claims = {claim.key for claim in job.workspace.all(Claim)}
    for key in citations(written):
        if key not in claims:
            yield f"[{key}] is not a known claim. Cite only the claims that you were given."


def _statements(markdown: str) -> Iterator[str]:
    """Yields paragraphs, list items and table rows, but not headings, a table's head, or a list's lead-in."""
    for block in map(str.strip, _BREAK.split(_NO_STATEMENT.sub("", markdown))):
        if re.search(r"\w", block) and not block.rstrip("*").endswith(":"):
            yield block
