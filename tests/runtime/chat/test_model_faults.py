"""Only a provider's failure leads to the fallback model. A fault of our own keeps its traceback."""

import os

import pytest

from tests.support.model import says
from tests.support.server import serving

# Python imports this when the server starts.
_BUG = """
from deskhand.runtime.model.providers.provider import Provider
from deskhand.runtime.model.repairs import TagFilter

def break_on(owner, name, word, error):
    real = getattr(owner, name)

    def broken(self, argument):
        if word in str(argument):
            raise error("our own bug")
        return real(self, argument)

    setattr(owner, name, broken)

break_on(Provider, "accepted", "while-sending", KeyError)
break_on(TagFilter, "feed", "while-reading", TypeError)
break_on(TagFilter, "feed", "while-waiting", TimeoutError)
"""


@pytest.fixture(scope="module")
def server(box, model_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bug")
    (folder / "sitecustomize.py").write_text(_BUG)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    settings = {"DESKHAND_FALLBACK_MODEL": "spare", "PYTHONPATH": path}
    with serving(
        tmp_path_factory.mktemp("server"), box.env, model_server.env, settings, fresh=True
    ) as running:
        yield running


@pytest.mark.parametrize(
    ("message", "reply", "error", "asked"),
    [
        ("while-sending", "OK", "KeyError: 'our own bug'", []),
        ("hi", "while-reading", "TypeError: our own bug", ["scripted"]),
        ("hi", "while-waiting", "TimeoutError: our own bug", ["scripted"]),
    ],
)
def test_a_bug_of_ours_keeps_its_traceback_and_no_fallback_is_asked(
    server, user, model, message, reply, error, asked
):
    model.script(says(reply))
    before = len(server.log)
    assert user.say(user.chat(), message).ending == "internal"
    assert [request["model"] for request in model.requests] == asked
    logged = server.log[before:]
    assert "Traceback" in logged and "in broken" in logged and error in logged


@pytest.mark.parametrize(
    "junk", [["not", "a chunk"], {"choices": [7]}, {"choices": [{"index": 0, "delta": {"tool_calls": 7}}]}]
)
def test_a_malformed_reply_is_the_failure_of_the_provider(server, user, model, junk):
    model.script(says(junk), says("From the spare."))
    assert user.say(user.chat(), "hi").text == "From the spare."
    assert [request["model"] for request in model.requests] == ["scripted", "spare"]
