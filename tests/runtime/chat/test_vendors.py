"""Chats against stand-ins for hosted providers, each of which refuses what the real one is said to refuse."""

import json

import pytest

from deskhand.core.config import ModelConfig
from deskhand.core.errors import SetupError
from deskhand.runtime.model.providers.provider import Provider
from deskhand.settings.models import read_judge, read_models
from tests.support import providers
from tests.support.model import Turn, calls, fails, says
from tests.support.providers import calling, chunk, serve
from tests.support.server import serving

SKILL = ("load_skill", {"name": "rules"})
PLAN = calls("submit_plan", steps=[{"scene": "task", "task": "Make one"}])
BLOCKED = '{"status": "blocked", "note": "", "blockers": ["Which task?"]}'
BUSY = {"code": "server_is_overloaded", "message": "Our servers are currently overloaded."}


@pytest.fixture(scope="module")
def start(box, model_server, tmp_path_factory):
    return lambda **settings: serving(tmp_path_factory.mktemp("server"), box.env, model_server.env, settings)


@pytest.fixture(scope="module")
def server(start):
    """Speaks Chat Completions. The SDK returns Gemini's signatures only to a model of that name."""
    with start(DESKHAND_MODEL="gemini-or-any", DESKHAND_CONTEXT_BYTES="12000") as running:
        yield running


@pytest.fixture(scope="module")
def responses_server(start):
    settings = {"DESKHAND_MODEL_REASONING_EFFORT": "high", "DESKHAND_MODEL_MAX_OUTPUT_TOKENS": "900"}
    with start(DESKHAND_MODEL_API="responses", DESKHAND_FALLBACK_MODEL="spare", **settings) as running:
        yield running


@pytest.fixture
def responses_user(responses_server):
    return responses_server.client()


def raw(*events):
    return says(*events, end="eof")


def messages(*texts):
    """A Responses reply of several messages, each a (phase, text)."""
    events, output = [], []
    for index, (phase, text) in enumerate(texts):
        item = {"type": "message", "id": f"msg_{index}", "role": "assistant", "phase": phase, "content": []}
        place = {"item_id": item["id"], "output_index": index, "content_index": 0}
        events.append({"type": "response.output_item.added", "output_index": index, "item": item})
        kind = "refusal" if phase is None else "output_text"
        events += [{"type": f"response.{kind}.delta", "delta": letter, **place} for letter in text]
        part = {"refusal": text} if phase is None else {"text": text, "annotations": []}
        output.append(item | {"status": "completed", "content": [{"type": kind, **part}]})
    return raw(*events, {"type": "response.completed", "response": {"id": "r", "output": output}})


@pytest.mark.parametrize(
    "failure",
    [
        {"type": "error", "error": BUSY},
        {"type": "error", **BUSY},
        {"type": "response.failed", "response": {"id": "r", "status": "failed", "output": [], "error": BUSY}},
    ],
)
def test_an_overload_inside_a_responses_stream_is_retried(responses_user, model, failure):
    model.script(raw(failure), says("Here."))
    assert responses_user.say(responses_user.chat(), "hi").text == "Here."
    assert [request["model"] for request in model.requests] == ["scripted"] * 2


def test_the_fallback_answers_an_overload_that_lasts_and_has_settings_of_its_own(responses_user, model):
    model.script(*[raw({"type": "error", **BUSY})] * 3, says("Here."))
    assert responses_user.say(responses_user.chat(), "hi").text == "Here."
    sent = [(each["model"], each.get("reasoning"), each.get("max_output_tokens")) for each in model.requests]
    assert sent == [("scripted", {"effort": "high"}, 900)] * 3 + [("spare", None, None)]


@pytest.mark.parametrize(
    "failure",
    [
        chunk("error", content="") | {"error": {"code": 502, "message": "Down"}},
        chunk("insufficient_system_resource"),
    ],
)
def test_a_passing_failure_is_retried_only_until_text_has_been_shown(user, model, failure):
    model.script(raw(failure), raw(chunk(content="Half"), failure))
    events = user.say(user.chat(), "hi")
    assert (events.text, len(model.requests)) == ("Half", 2)
    assert events.ending in ("model_error", "model_incomplete")


def test_a_lasting_error_inside_a_stream_is_not_retried(user, model):
    model.script(raw({"error": {"code": 402, "message": "Insufficient credits"}}))
    events = user.say(user.chat(), "hi")
    assert (events[-1]["message"], len(model.requests)) == ("The model failed: Insufficient credits", 1)


@pytest.mark.parametrize("reason", ["error", "insufficient_system_resource", "model_length", "unheard_of"])
def test_an_unusual_finish_reason_is_a_cut_answer(user, model, reason):
    model.script(says("Half", end=reason))
    events = user.say(user.chat(), "hi")
    assert (events.text, events.ending) == ("Half", "model_incomplete")
    assert ("output limit" if reason == "model_length" else reason) in events[-1]["message"]


def test_a_refusal_is_an_answer(server, user, responses_user, model):
    model.script(says(chunk(refusal="I can't "), chunk(refusal="help.")), messages((None, "I can't help.")))
    for client in (user, responses_user):
        events = client.say(client.chat(), "hi")
        assert (events.text, events.ending) == ("I can't help.", "success")
    assert "Traceback" not in server.log


def test_a_refusal_ends_a_scene_with_its_words_and_is_not_corrected(user, model):
    model.script(PLAN, says(chunk(refusal="I can't help.")))
    events = user.say(user.chat("1001"), "Make a task")
    assert "The model declined: I can't help." in json.dumps(list(events))
    assert not any("was not accepted" in json.dumps(request) for request in model.requests)


@pytest.mark.parametrize(
    "reply",
    [
        [("commentary", "Let me see."), ("final_answer", "Let me say: 7.")],
        [("commentary", "It is 7, I think."), ("final_answer", "It is 7")],
        [("commentary", "It is 7."), ("final_answer", "It is 7.")],
    ],
)
def test_each_message_of_a_reply_keeps_its_phase_and_none_is_read_twice(responses_user, model, reply):
    model.script(messages(*reply))
    chat, kept = responses_user.chat(), list({text: (phase, text) for phase, text in reply}.values())
    events = responses_user.say(chat, "hi")
    assert events.text == "".join(text for _, text in kept)
    assert [event["type"] for event in events].count("TEXT_MESSAGE_END") == len(kept)
    responses_user.say(chat, "thanks")
    assert [(item["phase"], item["content"]) for item in model.requests[-1]["input"][1:-1]] == kept


def test_a_scene_takes_its_json_from_the_final_answer(responses_user, model):
    model.script(PLAN, messages(("commentary", "I will check."), ("final_answer", BLOCKED)))
    assert responses_user.say(responses_user.chat("1001"), "Make a task").ending == "success"
    assert len(model.requests) == 3 and "Which task?" in model.requests[-1]["input"][-1]["content"]


@pytest.mark.parametrize("provider", [providers.deepseek, providers.kimi])
@pytest.mark.parametrize("text", [[], ["Let me see."]])
def test_reasoning_content_goes_back_with_its_call_in_every_later_request(user, model, provider, text):
    serve(model, provider, Turn(text, [SKILL], reasoning="I need the rules."), says("Done."))
    chat = user.chat()
    assert [user.say(chat, message).ending for message in ("hi", "thanks")] == ["success"] * 2
    assert len(model.requests) == 3
    for request in model.requests[1:]:
        (message,) = calling(request)
        assert (message["reasoning_content"], message["content"] or "") == (
            "I need the rules.",
            "".join(text),
        )


def test_half_a_character_in_the_reasoning_does_not_break_the_chat(user, model):
    serve(model, providers.kimi, Turn(calls=[SKILL], reasoning="Hm \ud83d \0."), says("Done."))
    assert user.say(user.chat(), "hi").text == "Done."


@pytest.mark.parametrize("provider", [providers.deepseek, providers.kimi])
def test_a_call_that_came_without_reasoning_is_accepted_too(start, model, provider):
    serve(model, provider, Turn(calls=[SKILL]), says("Done."))
    with start() as server:
        user = server.client()
        assert user.say(user.chat(), "hi").text == "Done."


def test_reasoning_details_go_back_whole_and_name_the_call_even_if_its_id_was_replaced(user, model):
    turns = [Turn(["See."], [(*SKILL, "call_0")], reasoning=f"Think {n} times.") for n in (1, 2)]
    serve(model, providers.openrouter, *turns, says("Done."))
    assert user.say(user.chat(), "hi").ending == "success"
    details = [message["reasoning_details"] for message in calling(model.requests[-1])]
    assert [each[0]["text"] for each in details] == ["Think 1 times.", "Think 2 times."]
    assert details[0][1]["id"] != details[1][1]["id"] and len(model.requests) == 3


@pytest.mark.parametrize("provider", [providers.kimi, providers.openrouter])
def test_compaction_shortens_old_reasoning_but_keeps_what_the_provider_needs(user, model, provider):
    turns = [
        Turn(
            calls=[("grep_file", {"file_id": "none", "pattern": str(n)}, f"call_{n}")],
            reasoning="hmm " * 1200,
        )
        for n in range(4)
    ]
    serve(model, provider, *turns, says("Done."))
    assert user.say(user.chat(), "hi").text == "Done."
    sent = calling(model.requests[-1])
    assert len(sent) == 4 and len(model.requests) == 5 and len(json.dumps(sent[0])) < 600
    assert provider is providers.openrouter or sent[0]["reasoning_content"].startswith("hmm")


def test_calls_without_an_index_stay_apart(user, model):
    both = [SKILL, ("find_operations", {"query": "rules"})]
    serve(model, providers.gemini, Turn(calls=both), says("Done."))
    assert user.say(user.chat("1001"), "hi").text == "Done."
    (message,) = calling(model.requests[-1])
    made = [call["function"] for call in message["tool_calls"]]
    assert [(each["name"], json.loads(each["arguments"])) for each in made] == both


def test_errors_name_their_cause(user, model):
    serve(model, providers.gemini, fails(400, "API key not valid."))
    assert user.say(user.chat(), "hi")[-1]["message"] == "The model failed (HTTP 400): API key not valid."
    cause = json.dumps({"error": {"message": "The region is not served."}})
    model.script(fails(400, "Provider returned error", metadata={"raw": cause}))
    assert user.say(user.chat(), "hi")[-1]["message"].endswith("returned error: The region is not served.")


def test_a_rate_limit_that_speaks_of_tokens_compacts_nothing(user, model):
    chat = user.chat()
    user.say(chat, "Remember this. " * 300)
    model.script(
        *[Turn(status=429, body={"message": "Too many tokens, please wait before trying again."})] * 3
    )
    events = user.say(chat, "hi")
    assert (events.ending, len(model.requests)) == ("model_error", 4) and "429" in events[-1]["message"]
    user.say(chat, "again")
    assert model.requests[-1]["messages"][:3] == model.requests[1]["messages"][:3]


def test_mistral_gets_short_call_ids_and_its_order_of_roles(start, model):
    step = Turn(calls=[("read_task", {}, "aB3dE6gH9")])
    repeated = [Turn(calls=[(*SKILL, "aB3dE6gH9")])] * 3
    serve(model, providers.mistral, PLAN, step, says(BLOCKED), says("Which?"), *repeated, says("Done."))
    with start() as server:
        user = server.client()
        assert user.say(user.chat("1001"), "Make a task").text == "Which?"
        assert user.say(user.chat("1001"), "hi").text == "Done."
    assert "You are repeating calls" in model.requests[-1]["messages"][-1]["content"]


def test_openai_on_chat_completions_gets_tools_without_reasoning_and_its_own_name_for_the_limit(start, model):
    serve(model, providers.openai_chat)
    with start(DESKHAND_MODEL_MAX_OUTPUT_TOKENS="900") as server:
        user = server.client()
        assert [user.say(user.chat(), "hi").text for _ in range(2)] == ["OK"] * 2
    assert model.requests[0]["max_tokens"] == 900 and len(model.requests) == 4
    assert (model.requests[-1]["reasoning_effort"], model.requests[-1]["max_completion_tokens"]) == (
        "none",
        900,
    )


def test_openai_itself_is_not_sent_the_older_name_for_the_limit():
    settings = Provider(ModelConfig("gpt", "chat_completions", max_output_tokens=900)).settings(None, "chat")
    assert (settings.max_tokens, settings.extra_args["max_completion_tokens"]) == (None, 900)


def test_each_model_has_its_own_options():
    env = {
        "OPENAI_API_KEY": "key",
        "DESKHAND_MODEL_IMAGES": "off",
        "DESKHAND_FALLBACK_MODEL": "spare",
        "DESKHAND_FALLBACK_MODEL_REASONING_EFFORT": "Low",
        "DESKHAND_JUDGE_MODEL": "judge",
        "DESKHAND_JUDGE_MODEL_MAX_OUTPUT_TOKENS": "64",
    }
    found = [
        (m.reasoning_effort, m.max_output_tokens, m.images) for m in (*read_models(env), read_judge(env))
    ]
    assert found == [(None, None, False), ("low", None, True), (None, 64, True)]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("REASONING_EFFORT", "lots"),
        ("MAX_OUTPUT_TOKENS", "8"),
        ("MAX_OUTPUT_TOKENS", "1e3"),
        ("IMAGES", "maybe"),
    ],
)
def test_a_wrong_option_is_refused_by_name(name, value):
    with pytest.raises(SetupError, match=f"DESKHAND_MODEL_{name} must be"):
        read_models({"OPENAI_API_KEY": "key", f"DESKHAND_MODEL_{name}": value})
