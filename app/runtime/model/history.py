"""Derives what the model is sent from the log of one step.

Whatever happened to a run, the result is well formed: each call has its output right after it, and no
output lacks its call. Between two `compaction` entries, each history extends the one before it,
except that a long skill leaves it when the next message comes.
"""

import json
from typing import Any, Literal

from pydantic_core import to_json

from ...core.events import Call, Compaction, Entry, Logged, Note, Result, Text, User
from ...core.text import clip, compact_json
from .prompts import NOTE_MARK, as_data

Item = dict[str, Any]

_MESSAGE_BYTES = 24 * 1024
_WORTH_A_STUB = 400
_FILES_NAMED = 20
_SKILL_KEPT = 4096
IMAGE_BYTES = 6000
"""What an image counts for. Providers bill one of our size at about 1,500 tokens."""


def latest_compaction(entries: list[Entry]) -> Compaction:
    """Returns the newest compaction mark, or one that leaves the history whole."""
    marks = (entry.data for entry in entries[::-1] if entry.kind == "compaction")
    return next(marks, Compaction(start=0, stub_before=0, summary=""))


def build(entries: list[Entry], mark: Compaction | None = None) -> list[Item]:
    mark = mark or latest_compaction(entries)
    results = {entry.data["id"]: entry for entry in entries if entry.kind == "result"}
    items: list[Item] = [_user(f"{NOTE_MARK} {mark['summary']}")] if mark["summary"] else []
    outputs: list[Item] = []
    refused = max((e.seq for e in entries if e.kind == "note" and e.data.get("drops_images")), default=0)
    asked = max((entry.seq for entry in entries if entry.kind == "user"), default=0)
    for entry in entries:
        if entry.seq < mark["start"]:
            continue
        old = entry.seq < mark["stub_before"]
        if entry.kind == "call":
            items.append(_call(entry, old))
            output = _output(entry.data["id"], results.get(entry.data["id"]), mark["stub_before"], refused)
            is_spent = entry.data["name"] == "load_skill" and entry.seq < asked
            if is_spent and len(output["output"].encode()) > _SKILL_KEPT:
                output["output"] = "[This long skill was removed after its turn. Load it again to use it.]"
            outputs.append(output)
            continue
        items += outputs
        outputs.clear()
        if entry.kind == "user" or entry.kind == "note":
            _join(items, "user", said(entry, old), "\n\n")
        elif entry.kind == "text":
            text = _shortened(entry, 1500) if old and "covers" in entry.data else entry.data["text"]
            _join(items, "assistant", text, "\n\n" if entry.data["first"] else "")
        elif entry.kind == "text_end" and "cut" in entry.data:
            cause = "The user stopped" if entry.data["cut"] == "stopped" else "An error cut off"
            _join(items, "user", f"{NOTE_MARK} {cause} that answer.", "\n\n")
        elif (
            entry.kind == "text_end"
            and "phase" in entry.data
            and items
            and items[-1].get("role") == "assistant"
        ):
            items[-1]["phase"] = entry.data["phase"]
        elif entry.kind == "reasoning" and (item := _stub(entry.data["item"]) if old else entry.data["item"]):
            # It came before the text of its reply, which was logged first because it streamed.
            at = len(items)
            while at and items[at - 1].get("role") == "assistant":
                at -= 1
            items.insert(at, item)
    return items + outputs


def size(items: list[Item]) -> int:
    """Counts the bytes that are sent. Encrypted reasoning is left out, as it is not billed by its length."""
    plain = without_reasoning(items)
    thoughts = sum(reasoning_bytes(item) for item in items if item.get("type") == "reasoning")
    return len(to_json(plain)) + thoughts + IMAGE_BYTES * sum("image" in item for item in plain)


def reasoning_bytes(item: Item) -> int:
    """Counts the plain reasoning that Chat Completions takes back. Only its items have `provider_data`."""
    parts = [*item.get("summary", ()), *item.get("content", ())] if "provider_data" in item else []
    return sum(len(part["text"].encode(errors="replace")) for part in parts)


def without_reasoning(items: list[Item]) -> list[Item]:
    return [item for item in items if item.get("type") != "reasoning"]


def _stub(reasoning: Item) -> Item | None:
    """Shortens old reasoning to what Chat Completions providers insist on: some text, and every signature."""
    if "provider_data" not in reasoning:
        return None
    summary = [part | {"text": clip(part["text"], 160)} for part in reasoning["summary"][:1]]
    details = reasoning["provider_data"].get("reasoning_details", ())
    signed = [detail for detail in details if detail.get("data") or detail.get("signature")]
    if not (summary or signed):
        return None
    data = {"reasoning_details": signed}
    return {"type": "reasoning", "summary": summary, "provider_data": data, "by": reasoning.get("by")}


def _user(text: str) -> Item:
    return {"role": "user", "content": text}


def _join(items: list[Item], role: str, text: str, separator: str) -> None:
    """Adds text to the last message if it has that role: some chat templates refuse two in a row."""
    if items and items[-1].get("role") == role and "phase" not in items[-1]:
        items[-1]["content"] += separator + text
    else:
        items.append({"role": role, "content": text})


def said(entry: Logged[Literal["user"], User] | Logged[Literal["note"], Note], old: bool) -> str:
    if entry.kind == "note":
        return f"{NOTE_MARK} {as_data(_shortened(entry, 4000 if old else 12_000))}"
    data = entry.data
    # A step's task is put together by code, which has marked its own words and quoted the rest.
    text = data["text"] if entry.step else as_data(_shortened(entry, 4000 if old else _MESSAGE_BYTES))
    if "source" in data:
        text = f"{NOTE_MARK} An event came from {compact_json(data['source'])}: {compact_json(text)}"
    if files := data.get("files"):
        named = ", ".join(
            f"{compact_json(file['name'])} (file_id {file['id']})" for file in files[:_FILES_NAMED]
        )
        text += f"\n\n{NOTE_MARK} Sent with this message: {named}."
    return text.strip()


def _shortened(
    entry: Logged[Any, User] | Logged[Any, Note] | Logged[Any, Text] | Logged[Any, Result], limit: int
) -> str:
    text = entry.data["text"]
    start = clip(text, limit)
    return text if start == text else f"{start}\n[Cut. The whole is in file_id log_{entry.seq}.]"


def _call(entry: Logged[Any, Call], old: bool) -> Item:
    data = entry.data
    arguments = data["arguments"]
    try:
        whole = isinstance(json.loads(arguments), dict)
    except (ValueError, RecursionError):
        whole = False
    if not whole:
        # Some servers answer 500 to a history that holds arguments which were cut short.
        arguments = "{}"
    elif old and len(arguments) > _WORTH_A_STUB:
        arguments = compact_json({"removed": f"see file_id log_{entry.seq}"})
    item = {"type": "function_call", "call_id": data["id"], "name": data["name"], "arguments": arguments}
    return item | ({"provider_data": data["provider_data"]} if "provider_data" in data else {})


def _output(call_id: str, result: Logged[Any, Result] | None, stub_before: int, refused: int) -> Item:
    """`refused` is the position up to which the model would not take the images."""
    image = {}
    if result is None:
        text = "The run ended before this call did."
    elif "image" in result.data and result.seq < max(stub_before, refused):
        text = f"{result.data['text']}\n[The image was removed from the conversation.]"
    elif result.seq < stub_before and len(result.data["text"]) > _WORTH_A_STUB:
        text = _shortened(result, 160)
    else:
        text = result.data["text"]
        image = {"image": result.data["image"]} if "image" in result.data else {}
    return {"type": "function_call_output", "call_id": call_id, "output": as_data(text)} | image
