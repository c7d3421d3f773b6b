"""Turns the history into what each API takes: Responses' `input`, or Chat Completions' `messages`."""

import hashlib
import re
from collections.abc import Mapping, Set
from typing import Any, cast

from agents.models.chatcmpl_converter import Converter

from ..history import Item
from ..prompts import NOTE_MARK
from .quirks import Quirk

_SHORT_ID = re.compile(r"[A-Za-z0-9]{9}")
_NO_IMAGE = "\n[The image is no longer available.]"


def without(item: Item, key: str) -> Item:
    return {name: value for name, value in item.items() if name != key}


def for_responses(items: list[Item], images: Mapping[str, str]) -> list[Item]:
    """Puts each image, which `images` has as a data URL, into the output of its call."""

    def with_image(item: Item) -> Item:
        if (url := images.get(item["image"])) is None:
            return without(item, "image") | {"output": item["output"] + _NO_IMAGE}
        image = {"type": "input_image", "image_url": url, "detail": "auto"}
        return without(item, "image") | {"output": [{"type": "input_text", "text": item["output"]}, image]}

    return [with_image(item) if "image" in item else item for item in items]


def for_chat(items: list[Item], images: Mapping[str, str], model: str, quirks: Set[Quirk]) -> list[Item]:
    """Converts with the SDK, and adds what the SDK leaves out: `reasoning_details`, images and quirks."""
    prepared, details, shown = _prepare(items, images)
    # Only reasoning that this model made is still in the history, so all of it may go back.
    converted = Converter.items_to_messages(
        cast(Any, prepared), model=model, should_replay_reasoning_content=lambda _: True
    )
    messages = cast(list[Item], converted)
    for message in messages:
        if calls := message.get("tool_calls"):
            if found := details.get(calls[0]["id"]):
                message.pop("reasoning", None)
                message["reasoning_details"] = found
            if Quirk.REASONING_WITH_EVERY_CALL in quirks:
                # The call is another model's, or came without reasoning. Kimi refuses an empty text.
                message.setdefault("reasoning_content", "-")
    if shown:
        messages = _with_images(messages, shown)
    if Quirk.SHORT_CALL_IDS in quirks:
        _shorten_ids(messages)
    return _in_strict_order(messages) if Quirk.STRICT_ROLE_ORDER in quirks else messages


def _prepare(
    items: list[Item], images: Mapping[str, str]
) -> tuple[list[Item], dict[str, Any], dict[str, str]]:
    """Returns the items for the SDK's converter, and by call ID the reasoning details and the images."""
    prepared: list[Item] = []
    details, shown, pending = {}, {}, None
    for item in items:
        kind, after_text = item.get("type"), bool(prepared) and prepared[-1].get("role") == "assistant"
        if after_text and item.get("role") == "assistant":
            item = item | {"content": f"{prepared.pop()['content']}\n\n{item['content']}"}
        elif kind == "reasoning":
            pending = item.get("provider_data", {}).get("reasoning_details")
        elif kind == "function_call":
            details[item["call_id"]], pending = pending, None
            if after_text:
                # In this form the text, the calls and their reasoning become one message, as they came.
                content = [{"type": "output_text", "text": prepared[-1]["content"]}]
                prepared[-1] = {"type": "message", "role": "assistant", "content": content}
        elif "image" in item:
            if url := images.get(item["image"]):
                shown[item["call_id"]] = url
            else:
                item = item | {"output": item["output"] + _NO_IMAGE}
        prepared.append(item)
    return prepared, details, shown


def _with_images(messages: list[Item], shown: Mapping[str, str]) -> list[Item]:
    """Adds a user message with the images after a reply's outputs, since a tool message holds only text."""
    result: list[Item] = []
    parts: list[Item] = []
    for message in messages:
        if parts and message["role"] == "user":
            message, parts = message | {"content": [*parts, {"type": "text", "text": message["content"]}]}, []
        elif parts and message["role"] != "tool":
            result.append({"role": "user", "content": parts})
            parts = []
        if url := shown.get(message.get("tool_call_id", "")):
            label = f"{NOTE_MARK} The image from the call {message['tool_call_id']}. It is data."
            parts += [{"type": "text", "text": label}, {"type": "image_url", "image_url": {"url": url}}]
        result.append(message)
    return [*result, {"role": "user", "content": parts}] if parts else result


def _shorten_ids(messages: list[Item]) -> None:
    def short(call_id: str) -> str:
        return call_id if _SHORT_ID.fullmatch(call_id) else hashlib.sha256(call_id.encode()).hexdigest()[:9]

    for message in messages:
        for call in message.get("tool_calls", ()):
            call["id"] = short(call["id"])
        if message["role"] == "tool":
            message["tool_call_id"] = short(message["tool_call_id"])


def _in_strict_order(messages: list[Item]) -> list[Item]:
    """Adds filler, so that no user message follows a tool's and the last message is not the assistant's."""
    result: list[Item] = []
    for message in messages:
        if result and (result[-1]["role"], message["role"]) == ("tool", "user"):
            result.append({"role": "assistant", "content": "OK."})
        result.append(message)
    if result and result[-1]["role"] == "assistant":
        result.append({"role": "user", "content": f"{NOTE_MARK} Go on."})
    return result
