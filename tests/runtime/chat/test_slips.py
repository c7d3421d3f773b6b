"""A leaked tag or a loop ends in a correction or a clear message, and the chat goes on."""

import pytest

from deskhand.runtime.model.repairs import TagFilter
from tests.support.model import Turn, calls, says

LEAK = '<tool_call>[{"name": "load_skill", "arguments": {"name": "rules"}}]</tool_call>'


@pytest.fixture(scope="module")
def size():
    return "one-process"


def newest(request):
    return request["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("written", "shown", "is_call"),
    [
        ("\n<think>Use <tool_call>? No.</think>\n\n안녕하세요", "안녕하세요", False),
        ("<think>It never ends </thi", "", False),
        ("[Deskhand] Hello! See [Deskhand](/).", "Hello! See [Deskhand](/).", False),
        ("Done.</think>", "Done.", False),
        (f"One moment. {LEAK} It is done!", "One moment. ", True),
        ("[TOOL_CALLS]load_skill{}", "", True),
        ("Sure.<function=load_skill>", "Sure.", True),
        ('{"name": "load_skill", "parameters": {}}', None, True),
        ('I will run:\n```json\n{"name": "load_skill", "arguments": {}}\n```\nIt will tell.', None, True),
        ('{"name": "Refund", "parameters": {}}', None, False),
        ("The file has `<tool_call>`, `</think>` and <think> in it.", None, False),
        (f"It says:\n```\n{LEAK}\n```", None, False),
        ('{"note": "Row 2 is <tool_call>"}', None, False),
        ("a < b, [1], <b>, and last <tool_", None, False),
    ],
)
def test_the_same_is_shown_however_the_stream_is_cut(written, shown, is_call):
    for width in range(1, len(written) + 1):
        tags = TagFilter(["load_skill"])
        parts = [tags.feed(written[at : at + width]) for at in range(0, len(written), width)]
        assert "".join([*parts, tags.flush()]) == tags.text == (written if shown is None else shown)
        assert tags.wrote_a_call == is_call


def test_a_call_written_as_text_is_not_shown_or_run_and_is_corrected(user, model):
    model.script(says("<think>hm</think>", "Wait. <tool", LEAK[5:]), calls("load_skill", name="rules"))
    events = user.say(user.chat(), "go")
    assert (events.text, events.ending, len(events.results)) == ("Wait. OK", "success", 1)
    assert model.requests[1]["messages"][-2]["content"] == "Wait. "
    assert "written as text" in newest(model.requests[1])


def test_a_model_that_only_leaks_is_stopped_and_the_chat_goes_on(user, model):
    chat = user.chat()
    model.script(*[says(LEAK)] * 3)
    events = user.say(chat, "안녕")
    assert (events.text, events.ending, len(model.requests)) == ("", "model_malformed", 3)
    assert "도구 호출" in events[-1]["message"] and user.say(chat, "again").text == "OK"


def test_a_loop_is_pointed_out_then_stopped_and_the_chat_goes_on(user, model):
    chat = user.chat("1001")
    spelt = ['{"method":"GET","path":"/x"}', '{"path": "/x", "method": "GET"}']
    model.script(*[Turn(calls=[("call_api", spelt[n % 2])]) for n in range(5)])
    assert user.say(chat, "go").ending == "model_loop"
    assert ["repeating" in newest(each) for each in model.requests] == [False] * 3 + [True] * 2
    assert user.say(chat, "again").text == "OK"


def test_two_calls_in_turn_are_a_loop_but_a_repeat_between_new_calls_is_not(user, model):
    rules, tasks = calls("load_skill", name="rules"), calls("load_skill", name="tasks")
    model.script(*[rules, tasks] * 3)
    assert user.say(user.chat(), "go").ending == "model_loop"
    model.reset()
    model.script(*[turn for n in range(6) for turn in (rules, calls("find_operations", query=f"rule {n}"))])
    assert user.say(user.chat(), "go").ending == "success"
    assert not any("repeating" in newest(each) for each in model.requests)


def test_a_channel_that_is_not_found_is_answered_with_how_to_name_one(user, model):
    model.script(calls("run_command", text="/diagnose 1001, Maple Outfitters, sandbox"))
    assert "one name alone, or no `channel`" in user.say(user.chat("1001"), "go").results[0]


def test_an_import_of_a_made_up_file_is_answered_with_the_real_ones(user, model):
    chat = user.chat("1001")
    file = user.upload(chat, "faq.csv", "Question,Answer\nWhen?,Now\n")["id"]
    model.script(calls("propose_import", file_id="faq.csv", resource="knowledge"))
    assert file in user.say(chat, "go").results[0]
