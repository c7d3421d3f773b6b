"""The examples in `/help` run as they are written."""

import re

import pytest


@pytest.fixture(scope="module")
def size():
    return "one-process"


def examples(client, **options):
    text = client.say(client.chat(**options), "/help").text
    return re.findall(r"^- [^`]+: `(/.+)`$", text, re.MULTILINE)


def test_each_example_runs(server, model):
    user = server.client(channels=["1003"])
    chat, lines = user.chat(), examples(user)
    assert lines == examples(user, language="ko")
    offered = {line.split()[0] for line in lines}
    assert {"/select", "/replace", "/change", "/query", "/history", "/causes", "/schedule"} <= offered
    user.upload(chat, "rules.csv", "title,instruction\nHelp,Yes\n")
    for line in lines:
        events = user.say(chat, line.replace("FIELD", "title"))
        assert (events.ending, events[-1].get("result")) == ("success", None), (line, events.text)


def test_a_viewer_gets_no_example_that_writes(server):
    offered = {line.split()[0] for line in examples(server.client(role="viewer"))}
    assert ("/query" in offered, offered & {"/replace", "/change", "/import"}) == (True, set())
