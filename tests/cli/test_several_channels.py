"""A change set over several channels, at a terminal."""

import secrets

ASKED = "Write this?"


def test_a_set_over_several_channels_is_grouped_and_a_channel_can_be_left_out(terminal, user, box):
    title, channels = secrets.token_hex(4), ["1004", "1005", "1006"]
    statement = f"/change INSERT INTO api.rules (title, instruction) VALUES ('{title}', 'Closed')"
    screen = terminal("chat", "--chat", user.chat(channels=channels), statement)
    for shown, keys in [
        ("The same in 3 channels", ""),
        (ASKED, "c\n"),
        ("Which channels?", "1099\n"),
        ("changes nothing in: 1099", ""),
        ("Which channels?", "1005\n"),
        ("The same in 2 channels", ""),
        ("Left out", ""),
        (ASKED, "y\n"),
    ]:
        screen.expect(shown)
        screen.type(keys)
    assert (screen.exit(), "Channels done: 2 of 2." in screen.text) == (0, True)
    assert [title in str(box.records(each, "rules")) for each in channels] == [True, False, True]
