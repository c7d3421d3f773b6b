"""What a job costs, in the bytes that reach the model, at default settings."""

from itertools import pairwise

import pytest

from tests.runtime.context import jobs
from tests.support.model import Turn


@pytest.fixture(scope="module")
def server_settings(tmp_path_factory):
    return jobs.heavy_pack(tmp_path_factory.mktemp("heavy") / "pack")


def sent(model):
    return [jobs.flat(request).encode() for request in model.requests]


def test_a_greeting_is_one_request_of_at_most_11_kb(user, model):
    jobs.greeting(user, model)
    assert len(model.sizes) == 1 and model.sizes[0] <= 11_000


def test_every_user_and_channel_shares_the_instructions_and_tools(server, model):
    for channel in ("1001", "1004", None):
        user = server.client()
        user.say(user.chat(channel), "Hello")
    assert len({jobs.flat(each | {"messages": each["messages"][:1]}) for each in model.requests}) == 1


@pytest.mark.timeout(600)
def test_a_job_stays_small_and_cacheable_for_500_turns(user, model):
    chat, file = jobs.five_turns(user, model, "1002")
    requests = sent(model)
    # At about four bytes a token: 60,000 tokens, of which 16,000 are new.
    assert sum(map(len, requests)) <= 240_000 and sum(jobs.fresh(requests)) <= 64_000
    assert all(after.startswith(before) for before, after in pairwise(requests))
    changes = [change["id"] for change in user.ok("GET", f"/v1/chats/{chat}/changes")["items"]]

    jobs.more_turns(user, model, chat, file, "1002", 45)
    requests = sent(model)
    assert sum(jobs.fresh(requests)) <= sum(map(len, requests)) * 0.1

    for n in range(450):
        jobs.ask(user, model, chat, f"Remark {n}.")
    assert max(model.sizes) <= 100_000
    assert 2 <= sum(map(jobs.is_summary, model.requests)) <= 15
    last = jobs.flat(model.requests[-1])
    assert "Remark 449." in last and "Remark 100." not in last
    assert "channel is 1002" in last and file in last
    assert [change for change in changes if change in last] == changes and last.count("is applied: ") == 2


def test_many_large_results_at_once_stay_under_100_kb(user, model):
    chat = user.chat("1001")
    file = user.upload(chat, "rules.csv", jobs.attachment())["id"]
    reads = [("read_file", {"file_id": file, "start": 1 + 20 * n, "limit": 200}) for n in range(25)]
    jobs.ask(user, model, chat, "Read it all. " + "가" * 30_000, Turn(calls=reads), Turn(calls=reads))
    assert max(model.sizes) <= 100_000
    assert max(len(m["content"].encode()) for m in model.requests[-1]["messages"][-25:]) > 15_000


def test_one_run_of_hundreds_of_calls_stays_under_100_kb_and_keeps_its_task(user, model):
    chat = user.chat("1001")
    file = user.upload(chat, "notes.txt", "A short note. " * 20)["id"]
    greps = [("grep_file", {"file_id": file, "pattern": f"note|{n}" + "x" * 300}) for n in range(15)]
    jobs.ask(user, model, chat, "Count the notes.", *[Turn(calls=[grep] * 12) for grep in greps])
    assert max(model.sizes) <= 100_000 and any(map(jobs.is_summary, model.requests))
    for request in model.requests:
        asked = [call["id"] for message in request["messages"] for call in message.get("tool_calls", ())]
        assert asked == [m["tool_call_id"] for m in request["messages"] if m["role"] == "tool"]
    assert "Count the notes." in model.requests[-1]["messages"][1]["content"]
