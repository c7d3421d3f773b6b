"""`/diagnose` and `/fix` in a chat with several channels, against the sandbox."""

SELECTED = ["1001", "1002", "1003"]


def test_the_selected_channels_are_diagnosed_and_fixed_together(user):
    chat = user.chat(channels=SELECTED)
    [fleet] = user.say(chat, "/diagnose").activities("fleet")
    assert sorted(each["id"] for each in fleet["channels"]) == SELECTED
    before = next(each for each in fleet["channels"] if each["id"] == "1002")
    assert "does not find nonsense" in user.say(chat, "/fix nonsense").text

    user.say(chat, "/fix")
    done = user.approve(chat)
    parts = {part["channel"]: part["status"] for part in done["parts"]}
    assert (done["status"], parts["1001"], parts["1002"]) == ("applied", "unchanged", "applied")
    after = next(
        each for each in user.events(chat).activities("fleet")[0]["channels"] if each["id"] == "1002"
    )
    assert sum(after["counts"].values()) < sum(before["counts"].values())
