"""Stand-ins for hosted providers, written from their documentation and from their users' bug reports.

Each wraps a plain reply: it refuses the requests that the provider refuses, and streams as the provider does.
"""

import base64
import io
import json
import re
from dataclasses import replace

from PIL import Image, ImageColor

from tests.support.model import Turn, fails, says


def chunk(finish=None, **delta):
    return {"id": "1", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def calling(request):
    return [message for message in request["messages"] if message.get("tool_calls")]


def serve(model, provider, *turns):
    """Has `provider` give the turns in order. A request that it refuses uses none of them up."""
    left = list(turns)
    model.fallback = lambda request: provider(request, lambda: left.pop(0) if left else says("OK"))


def _thinking(message, present):
    def provider(request, reply):
        if not all(present(each.get("reasoning_content")) for each in calling(request)):
            return fails(400, message, type="invalid_request_error")
        turn = reply()
        thoughts = [chunk(reasoning_content=word) for word in re.findall(r"\S+\s*", turn.reasoning or "")]
        return replace(turn, parts=[*thoughts, *turn.parts])

    return provider


deepseek = _thinking(
    "The `reasoning_content` in the thinking mode must be passed back to the API.",
    lambda text: text is not None,
)
kimi = _thinking(
    "thinking is enabled but reasoning_content is missing in assistant tool call message at index 2", bool
)


def openrouter(request, reply):
    """Serves Gemini 3, whose signature names the call that it belongs to."""
    for message in calling(request):
        signed = {"type": "reasoning.encrypted", "data": "signed", "id": message["tool_calls"][0]["id"]}
        if not any(signed.items() <= detail.items() for detail in message.get("reasoning_details", ())):
            raw = json.dumps(
                {"error": {"code": 400, "message": "Function call is missing a thought_signature."}}
            )
            return fails(400, "Provider returned error", code=400, metadata={"raw": raw})
    turn = reply()
    parts = [
        chunk(reasoning=word, reasoning_details=[{"type": "reasoning.text", "text": word, "index": 0}])
        for word in re.findall(r"\S+\s*", turn.reasoning or "")
    ]
    if turn.calls:
        signature = {"type": "reasoning.encrypted", "data": "signed", "id": turn.calls[0][2], "index": 0}
        parts.append(chunk(reasoning_details=[signature]))
    return replace(turn, parts=[*parts, *turn.parts])


def gemini(request, reply):
    """Streams calls with no index, signs the first, ends with "stop", and puts an error in a list."""
    signature = {"extra_content": {"google": {"thought_signature": "signed"}}}
    if not all(signature.items() <= message["tool_calls"][0].items() for message in calling(request)):
        turn = fails(400, "Function call is missing a thought_signature.")
    else:
        turn = reply()
    if turn.error:
        return replace(
            turn, body=[{"error": turn.error | {"code": turn.status, "status": "INVALID_ARGUMENT"}}]
        )
    made = [
        {"id": "", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        | ({} if number else signature)
        for number, (name, arguments, *_) in enumerate(turn.calls)
    ]
    return replace(turn, parts=[*turn.parts, *(chunk(tool_calls=[call]) for call in made)], calls=[])


def mistral(request, reply):
    """A model with a tokenizer older than version 13."""
    messages = request["messages"]
    made = [call["id"] for message in calling(request) for call in message["tool_calls"]]
    roles = [message["role"] for message in messages]
    if wrong := [each for each in made if not re.fullmatch("[a-zA-Z0-9]{9}", each)]:
        said = f"Tool call id was {wrong[0]} but must be a-z, A-Z, 0-9, with a length of 9."
    elif made != [message["tool_call_id"] for message in messages if message["role"] == "tool"]:
        said = "Not the same number of function calls and responses"
    elif "tool user" in " ".join(roles):
        said = "Unexpected role 'user' after role 'tool'"
    elif roles[-1] == "assistant":
        said = "Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant"
    else:
        return reply()
    return Turn(status=400, body={"object": "error", "message": said, "type": "invalid_request_error"})


def openai_chat(request, reply):
    """gpt-5.6 on Chat Completions."""
    if request.get("tools") and request.get("reasoning_effort") != "none":
        said = (
            "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
        return fails(400, said, param="reasoning_effort")
    if "max_tokens" in request:
        said = "Unsupported parameter: 'max_tokens' is not supported with this model."
        return fails(400, f"{said} Use 'max_completion_tokens' instead.", param="max_tokens")
    return reply()


def images_in(request):
    found = re.findall(r"data:image/(\w+);base64,([\w+/=]+)", json.dumps(request))
    images = [Image.open(io.BytesIO(base64.b64decode(data))) for _, data in found]
    assert [image.format.lower() for image in images] == [kind for kind, _ in found]
    return images


def text_only(request, reply):
    return fails(404, "No endpoints found that support image input") if images_in(request) else reply()


def capable(request):
    """Does what `deskhand doctor` asks, from what the request really holds."""
    history = request.get("messages") or request["input"]
    results = [each for each in history if "output" in each or "tool_call_id" in each]
    if not results:
        boxes = re.findall(r"box ([AB])", history[0]["content"])
        return Turn(calls=[("open_box", {"box": box}, f"call_{box}") for box in boxes], reasoning="Open it.")
    seen = {colour for image in images_in(request) for _, colour in image.getcolors()}
    names = [name for name in ImageColor.colormap if ImageColor.getrgb(name) in seen]
    return says(" and ".join(names) or str(results))
