"""Whatever a log holds, a reader resumes exactly and the model gets a well-formed history."""

from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.events import Cursor, Draft
from deskhand.routes.protocols.agui import events_after
from deskhand.runtime.model import history
from deskhand.sessions.log import place

words = st.text(min_size=1, max_size=8)
steps = st.lists(
    st.tuples(st.sampled_from(["user", "text", "more", "call", "result", "activity"]), words), max_size=25
)
seeded = settings(derandomize=True, max_examples=100, deadline=None)


def log_of(steps):
    """Calls may be left unanswered, and answered late or out of order."""
    drafts, open_calls, message = [], [], None
    for number, (kind, text) in enumerate(steps):
        if kind == "user":
            drafts.append(Draft("user", {"id": str(number), "text": text}))
        elif kind == "text" or (kind == "more" and message):
            message = str(number) if kind == "text" else message
            drafts.append(Draft("text", {"id": message, "text": text, "first": kind == "text"}))
        elif kind == "call":
            open_calls.append(f"c{number}")
            drafts.append(Draft("call", {"id": f"c{number}", "name": "tool", "arguments": text}))
        elif kind == "result" and open_calls:
            drafts.append(
                Draft("result", {"id": open_calls.pop(len(text) % len(open_calls)), "text": text * 100})
            )
        elif kind == "activity":
            drafts.append(Draft("activity", {"id": "a", "type": "test", "content": {}}))
    return place(drafts, "run", 0)


def read(entries, cursor):
    return [pair for entry in entries for pair in events_after(entry, cursor, "chat")]


@seeded
@given(steps)
def test_each_event_id_resumes_with_exactly_the_rest(steps):
    entries = log_of(steps)
    whole = read(entries, Cursor())
    for index, (cursor, _) in enumerate(whole):
        assert read(entries, Cursor.parse(str(cursor))) == whole[index + 1 :]


@seeded
@given(st.text(min_size=1), st.data())
def test_a_reader_inside_a_message_gets_each_character_once(text, data):
    offset = data.draw(st.integers(0, len(text)))
    rest = read(log_of([("text", text)]), Cursor(1, offset))
    assert text[:offset] + "".join(event["delta"] for _, event in rest) == text


@seeded
@given(steps)
def test_no_cut_of_a_history_parts_a_call_from_its_output(steps):
    entries = log_of(steps)
    for start in range(len(entries) + 2):
        waiting = []
        for item in history.build(entries, {"start": start, "stub_before": start + 3, "summary": "Before."}):
            if item.get("type") == "function_call":
                waiting.append(item["call_id"])
            elif item.get("type") == "function_call_output":
                assert item["call_id"] == waiting.pop(0)
            else:
                assert not waiting
        assert not waiting
