"""However a stream is cut into reads, the user gets its text once and the SDK gets the same answer."""

import json

from hypothesis import given
from hypothesis import strategies as st

from deskhand.runtime.model.providers.merging import Merger


def chunk(finish=None, **delta):
    return {"id": "1", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def call(index, arguments, **first):
    return chunk(tool_calls=[{"index": index, "function": {"arguments": arguments}, **first}])


def sse(events, end="\n"):
    return "".join(f": ping{end}{end}data: {json.dumps(event)}{end}{end}" for event in events).encode()


def merge(data, step):
    merger, text, passed = Merger(), "", b""
    for at in range(0, len(data), step):
        text += merger.feed(data[at : at + step]) or ""
        passed += merger.take()
    passed += merger.take(last=True)
    return text, [json.loads(block[5:]) for block in passed.split(b"\n\n") if block], merger.finish_reason


@given(st.lists(st.text(), min_size=1), st.integers(1, 500), st.sampled_from(["\n", "\r\n"]))
def test_text_is_joined_whatever_the_reads_and_line_ends(pieces, step, end):
    data = sse([*(chunk(content=piece) for piece in pieces), chunk("stop")], end)
    whole = "".join(pieces)
    assert merge(data, step) == (whole, [chunk(content=whole), chunk("stop")], "stop")


def test_reasoning_and_arguments_are_joined_apart_and_are_not_shown():
    thinking = [chunk(reasoning_content=piece) for piece in ("Let me ", "see")]
    calling = [call(0, "", id="a"), call(0, '{"x"'), call(0, ":1}"), call(1, "{", id="b"), call(1, "}")]
    text, passed, _ = merge(sse([*thinking, chunk(content="Hi"), *calling]), 7)
    assert text == "Hi"
    assert passed[:2] == [chunk(reasoning_content="Let me see"), chunk(content="Hi")]
    assert passed[2:] == [calling[0], call(0, '{"x":1}'), *calling[3:]]


def test_each_call_gets_an_index_of_its_own_if_the_provider_gives_none_or_always_the_same():
    def piece(arguments, name=None, **more):
        return chunk(tool_calls=[{"function": {"name": name, "arguments": arguments}, **more}])

    for index in ({}, {"index": 0}):
        events = [piece("{", "f", id="a", **index), piece("}", **index), piece("{}", "f", id="b", **index)]
        passed = [event["choices"][0]["delta"]["tool_calls"][0] for event in merge(sse(events), 5)[1]]
        found = [(each["index"], each["function"]["arguments"]) for each in passed]
        assert found == [(0, "{"), (0, "}"), (1, "{}")]


def test_a_chunk_that_carries_more_than_text_is_heard_and_passes_whole():
    events = [
        chunk(content="a"),
        chunk(content="b") | {"usage": {"total_tokens": 2}},
        chunk("length", content="c"),
    ]
    assert merge(sse(events), 1000) == ("abc", events, "length")


def test_responses_deltas_are_joined_within_an_item():
    def delta(kind, item, text):
        return {"type": f"response.{kind}.delta", "item_id": item, "delta": text}

    texts = [
        delta("output_text", "m1", "a"),
        delta("output_text", "m1", "b"),
        delta("output_text", "m2", "c"),
    ]
    arguments = delta("function_call_arguments", "f", "{}")
    joined = [delta("output_text", "m1", "ab"), texts[2], arguments]
    assert merge(sse([*texts, arguments]), 9) == ("abc", joined, None)


def test_comments_are_no_sign_of_life_and_what_is_not_understood_passes():
    merger = Merger()
    assert merger.feed(b": still thinking\n\n") is None
    odd = b'data: {"error": {"message": "no"}}\n\ndata: {"choices": 3}\n\ndata: [DONE]\n\n'
    assert (merger.feed(odd), merger.take()) == ("", odd)
