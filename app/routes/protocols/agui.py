"""Turns log entries into AG-UI events and messages."""

from collections.abc import Iterator
from typing import Any

from ...core.events import Cursor, Entry, Finished, Result, Shown, TextEntry

Event = dict[str, Any]


def events_after(entry: Entry, cursor: Cursor, chat_id: str) -> Iterator[tuple[Cursor, Event]]:
    """Yields the entry's events that a reader at `cursor` has not had, each with its ID."""
    if entry.seq < cursor.seq:
        return
    done = cursor.offset if entry.seq == cursor.seq else -1
    if entry.kind == "text":
        yield from _text(entry, done)
        return
    for offset, event in enumerate(_events(entry, chat_id)):
        if offset > done:
            yield Cursor(entry.seq, offset), event


def _text(entry: TextEntry, done: int) -> Iterator[tuple[Cursor, Event]]:
    data = entry.data
    if entry.step:
        return
    if data["first"] and done < 0:
        start = {"type": "TEXT_MESSAGE_START", "messageId": data["id"], "role": "assistant"}
        yield Cursor(entry.seq, 0), start | _metadata(entry, "covers")
    if delta := data["text"][max(done, 0) :]:
        content = {"type": "TEXT_MESSAGE_CONTENT", "messageId": data["id"], "delta": delta}
        yield Cursor(entry.seq, len(data["text"])), content


def _events(entry: Entry, chat_id: str) -> list[Event]:
    run = {"threadId": chat_id, "runId": entry.run_id}
    match entry.kind:
        case "started":
            return [{"type": "RUN_STARTED", **run} | _metadata(entry, "kind")]
        case "text_end" if not entry.step:
            return [{"type": "TEXT_MESSAGE_END", "messageId": entry.data["id"]} | _metadata(entry, "cut")]
        case "call":
            call = {"toolCallId": entry.data["id"]}
            return [
                {"type": "TOOL_CALL_START", **call, "toolCallName": entry.data["name"]} | _metadata(entry),
                {"type": "TOOL_CALL_ARGS", **call, "delta": entry.data["arguments"] or "{}"},
                {"type": "TOOL_CALL_END", **call},
            ]
        case "result":
            result = {"type": "TOOL_CALL_RESULT", "messageId": f"result_{entry.seq}", **_result(entry.data)}
            return [result | _metadata(entry, "error")]
        case "activity":
            return [{"type": "ACTIVITY_SNAPSHOT", "messageId": entry.data["id"], **_activity(entry.data)}]
        case "finished":
            return [_ending(entry.data, run)]
    return []


def _ending(data: Finished, run: dict[str, str]) -> Event:
    spent = data["usage"]
    tokens = {
        "inputTokens": spent["input_tokens"],
        "cachedInputTokens": spent["cached_tokens"],
        "outputTokens": spent["output_tokens"],
    }
    usage = {"usage": [tokens]} if spent["model_calls"] else {}
    if data["status"] == "failed":
        return {"type": "RUN_ERROR", "code": data["code"], "message": data["message"], **usage}
    outcome = {"type": "cancelled" if data["status"] == "cancelled" else "success"}
    refusal = {"result": {"refused": data["code"]}} if "code" in data else {}
    return {"type": "RUN_FINISHED", **run, "outcome": outcome, **refusal, **usage}


def _metadata(entry: Entry, *names: str) -> Event:
    found = {name: value for name in names if (value := entry.data.get(name))}
    if entry.step:
        found["step"] = entry.step
    return {"metadata": found} if found else {}


def messages(entries: list[Entry]) -> list[dict[str, Any]]:
    """Returns the transcript: what a client holds after every event, with the users' messages."""
    by_key: dict[tuple[str, str], dict[str, Any]] = {}
    for entry in entries:
        if entry.kind == "text_end" and not entry.step and "cut" in entry.data:
            by_key["text", entry.data["id"]]["metadata"]["cut"] = entry.data["cut"]
        elif entry.kind == "text" and not entry.data["first"] and not entry.step:
            by_key["text", entry.data["id"]]["content"] += entry.data["text"]
        elif message := _message(entry):
            message.setdefault("metadata", {})["run"] = entry.run_id
            by_key[entry.kind, message["id"]] = message
    return list(by_key.values())


def _message(entry: Entry) -> dict[str, Any] | None:
    match entry.kind:
        case "user" | "text" if not entry.step:
            role = "user" if entry.kind == "user" else "assistant"
            said = {"id": entry.data["id"], "role": role, "content": entry.data["text"]}
            return said | _metadata(entry, "files", "source", "covers")
        case "call":
            function = {"name": entry.data["name"], "arguments": entry.data["arguments"] or "{}"}
            calls = [{"id": entry.data["id"], "type": "function", "function": function}]
            return {"id": entry.data["id"], "role": "assistant", "toolCalls": calls} | _metadata(entry)
        case "result":
            error = {"error": entry.data["error"]} if "error" in entry.data else {}
            return {"id": f"result_{entry.seq}", **_result(entry.data), **error} | _metadata(entry)
        case "activity":
            return {"id": entry.data["id"], "role": "activity", **_activity(entry.data)}
        case "finished" if entry.data["status"] != "finished":
            ending = {name: value for name, value in entry.data.items() if name != "usage"}
            shown = {"activityType": "run_ended", "content": ending}
            return {"id": f"end_{entry.run_id}", "role": "activity", **shown}
    return None


def _result(data: Result) -> Event:
    return {"role": "tool", "toolCallId": data["id"], "content": data["text"]}


def _activity(data: Shown) -> Event:
    return {"activityType": data["type"], "content": data["content"]}
