"""Our requests, held to the `openai` package's own types and to what its docstrings ask of a client."""

import json
import threading

import pytest
from jsonschema import Draft202012Validator
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses import EasyInputMessageParam, ResponseReasoningItemParam
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import TypeAdapter

from deskhand.core.config import ModelConfig
from deskhand.runtime.model.providers.provider import Provider
from tests.support.model import Turn, calls, fails, says
from tests.support.server import serving

PLAN = calls("submit_plan", steps=[{"scene": "task", "task": "Make one"}])
BLOCKED = says('{"status": "blocked", "note": "", "blockers": ["Which task?"]}')
THINKING = Turn(["Let me see."], [("load_skill", {"name": "rules"})], reasoning="sealed", phase="commentary")


@pytest.fixture(scope="module")
def server(box, model_server, tmp_path_factory):
    """Speaks Responses, and Chat Completions to its fallback."""
    settings = {
        "DESKHAND_MODEL_API": "responses",
        "DESKHAND_FALLBACK_MODEL": "spare",
        "DESKHAND_FALLBACK_BASE_URL": model_server.url,
    }
    with serving(tmp_path_factory.mktemp("server"), box.env, model_server.env, settings) as running:
        yield running


def drain(value):
    """Pydantic checks an `Iterable` only as it is read."""
    if isinstance(value, dict):
        return {key: drain(each) for key, each in value.items()}
    return [drain(each) for each in value] if hasattr(value, "__next__") or type(value) is list else value


def conforms(request, kind):
    # Validation drops a key that the type does not have, at any depth.
    adapter = TypeAdapter(kind)
    assert drain(adapter.validate_python(request)) == request


def parts(schema):
    if isinstance(schema, dict):
        yield schema
    for each in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from parts(each)


def test_chats_and_scenes_conform_on_both_apis(user, model):
    chat = user.chat("1001")
    model.script(THINKING, says("Yes.", phase="final_answer"), PLAN, calls("read_task"), BLOCKED)
    user.say(chat, "hi")
    assert user.say(chat, "Make a task").ending == "success"
    model.script(fails(404), says("From the spare."))
    assert user.say(chat, "and now?").text == "From the spare."
    *responses, completion = model.requests
    for request in responses:
        conforms(request, ResponseCreateParamsStreaming)
        assert request["store"] is False and "prompt_cache_key" not in request
    conforms(completion, CompletionCreateParamsStreaming)
    assert not {"store", "prompt_cache_key"} & completion.keys() and "sealed" not in json.dumps(completion)

    history = responses[-1]["input"]
    conforms(history[1], ResponseReasoningItemParam)
    conforms(history[2], EasyInputMessageParam)
    assert [item["phase"] for item in history if "phase" in item] == ["commentary", "final_answer"]

    tools = [tool for request in responses for tool in request["tools"]]
    assert {"call_api", "create_task"} <= {tool["name"] for tool in tools}
    for tool in tools:
        assert tool["strict"] is False and tool["parameters"]["type"] == "object"
        Draft202012Validator.check_schema(tool["parameters"])
        for part in parts(tool["parameters"]):
            assert part.get("type") != "array" or "items" in part
            assert part.get("maxLength", 0) < 2000, "llama.cpp cannot make a grammar of it"


def test_reasoning_that_the_provider_cannot_decrypt_is_left_out(user, model):
    model.script(THINKING, fails(400, "It could not be verified.", code="invalid_encrypted_content"))
    assert user.say(user.chat(), "hi").ending == "success"
    seen = [(each["model"], "sealed" in json.dumps(each)) for each in model.requests[1:]]
    assert seen == [("scripted", True), ("scripted", False)]


def test_scenes_that_run_side_by_side_both_survive_a_refused_temperature(server, model):
    both = threading.Barrier(2, timeout=30)

    def reply(request):
        if "temperature" in request:
            both.wait()
            return fails(400, "Unsupported parameter: 'temperature'.", param="temperature")
        if "create_task" in json.dumps(request["tools"]):
            return BLOCKED
        return PLAN if len(request["input"]) == 1 else says("Finished.")

    model.fallback = reply
    one, two = server.client(), server.client()
    with one.sending(one.chat("1001"), "go") as first, two.sending(two.chat("1002"), "go") as second:
        assert [first.rest().ending, second.rest().ending] == ["success"] * 2
    assert {each["model"] for each in model.requests} == {"scripted"}
    assert sum("temperature" in each for each in model.requests) == 2


@pytest.mark.parametrize("api", ["responses", "chat_completions"])
def test_openai_itself_gets_a_cache_key_and_is_asked_to_store_nothing(api):
    settings = Provider(ModelConfig(None, api, None, "key", None)).settings(None, "chat_1")
    assert settings.store is False and settings.extra_args == {"prompt_cache_key": "chat_1"}


def test_reasoning_goes_back_only_to_the_model_that_made_it():
    maker, other = (Provider(ModelConfig(name, "responses", None, "key", None)) for name in "ab")
    item = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    logged = [item | {"by": maker.source}]
    assert (maker.accepted(logged), other.accepted(logged)) == ([item], [])
