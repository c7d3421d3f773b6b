"""Schedules at a terminal."""

from tests.features.schedules.keeping import Kept
from tests.support.model import calls, says


def listed(user):
    return user.ok("GET", "/v1/schedules")["items"]


def test_the_terminal_shows_a_draft_in_its_own_zone_and_asks(terminal, user, model, monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")
    model.script(calls("run_command", text="/schedule 0 9 * * 1 /diagnose"), says("Please confirm."))
    screen = terminal("chat", "--chat", user.chat("1002"), "Diagnose this every Monday at nine")
    for shown in ("Job: /diagnose", "Harbor Books", "Every Monday at 09:00 (America/New_York)", "Start this"):
        screen.expect(shown)
    assert listed(user) == []
    screen.type("y\n")
    assert (screen.exit(), [each["timezone"] for each in listed(user)]) == (0, ["America/New_York"])


def test_yes_starts_a_schedule_that_was_typed_but_not_one_that_the_model_drafted(job, user, model):
    model.script(calls("run_command", text="/schedule 0 9 * * 1 /help"), says("Please confirm."))
    drafted = job("chat", "--yes", "Help me every Monday")
    assert (drafted.returncode, listed(user)) == (3, []) and "/schedules confirm draft_" in drafted.stdout
    assert job("chat", "--yes", "/schedule daily 9:00 /help").returncode == 0 and len(listed(user)) == 1


def test_a_run_that_is_asked_for_is_shown_to_its_end(job, server, user):
    kept = Kept(server, user, "/channels Harbor")
    done = job("chat", f"/schedules run {kept.id}")
    assert (done.returncode, kept.now["last"]["status"]) == (0, "succeeded") and "| 1002 |" in done.stdout
