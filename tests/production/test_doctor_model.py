"""What `deskhand doctor` finds out about a model, and what it says to set."""

import asyncio
from dataclasses import replace

import pytest

from deskhand.cli.doctor.model import check
from deskhand.core.config import ModelConfig
from tests.support import providers
from tests.support.model import fails, says
from tests.support.providers import capable, images_in


@pytest.fixture
def examine(model):
    def run(provider, api="chat_completions", **options):
        model.fallback = lambda request: provider(request, lambda: capable(request))
        (verdict,) = asyncio.run(check((ModelConfig("gemini-or-any", api, model.url, **options),)))
        return verdict.status, verdict.detail

    return run


def plain(request, reply):
    return reply()


@pytest.mark.parametrize(
    ("provider", "api"),
    [(plain, "responses")]
    + [
        (getattr(providers, name), "chat_completions")
        for name in ("deepseek", "kimi", "openrouter", "gemini", "mistral")
    ],
)
def test_a_capable_model_passes_all_four_trials(examine, provider, api):
    works = "streams, calls tools, reads a tool's result, makes two calls at once, sees images"
    assert examine(provider, api) == ("ok", f"gemini-or-any, over {api}: {works}.")


def blind(request, reply):
    return says("It is a nice picture.") if images_in(request) else reply()


@pytest.mark.parametrize("provider", [providers.text_only, blind])
def test_a_model_that_refuses_or_ignores_images_is_to_be_set_so(examine, provider):
    status, detail = examine(provider)
    assert status == "note" and "DESKHAND_MODEL_IMAGES=off" in detail and "sees images" not in detail
    status, detail = examine(provider, images=False)
    assert status == "ok" and "images" not in detail


def test_one_call_at_a_time_is_noted(examine):
    status, detail = examine(lambda _, reply: replace(turn := reply(), calls=turn.calls[:1]))
    assert status == "note" and "one call at a time" in detail and "two calls at once" not in detail


def test_a_refused_follow_up_fails(examine):
    status, detail = examine(lambda request, reply: fails(400, "No.") if request["messages"][1:] else reply())
    assert status == "failed" and "a tool's result" in detail and "No." in detail


def test_reasoning_that_rules_out_tools_is_named_with_both_cures(examine):
    for effort, expected in ((None, "note"), ("high", "failed")):
        status, detail = examine(providers.openai_chat, reasoning_effort=effort)
        assert status == expected and "_REASONING_EFFORT=none" in detail and "_API=responses" in detail
    assert examine(providers.openai_chat, reasoning_effort="none")[0] == "ok"


def test_an_output_limit_that_is_too_low_is_named(examine):
    status, detail = examine(lambda *_: says(end="length"), max_output_tokens=16)
    assert status == "failed" and "DESKHAND_MODEL_MAX_OUTPUT_TOKENS" in detail
