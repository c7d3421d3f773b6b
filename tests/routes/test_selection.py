"""A chat's stored selection of channels."""


def test_a_chat_keeps_its_channels_in_order_and_the_first_is_its_channel(user):
    chat = user.ok("POST", "/v1/chats", json={"channels": ["1007", "1004", "1007"]})
    assert (chat["channel"], chat["channels"]) == ("1007", ["1007", "1004"])
    path = f"/v1/chats/{chat['id']}"
    assert user.ok("PATCH", path, json={"title": "Notice"})["channels"] == ["1007", "1004"]
    assert user.ok("PATCH", path, json={"channels": ["1007", "1009"]})["channels"] == ["1007", "1009"]
    assert user.ok("PATCH", path, json={"channel": "1007"})["channels"] == ["1007"]
    emptied = user.ok("PATCH", path, json={"channels": []})
    assert (emptied["channel"], emptied["channels"]) == (None, [])


def test_one_channel_without_a_grant_refuses_the_whole_selection(server):
    user = server.client(channels=["1001", "1002"])
    path = f"/v1/chats/{user.chat('1001')}"
    for body, code in (
        ({"channels": ["1002", "1003"]}, "channel_forbidden"),
        ({"channel": "1001", "channels": ["1002"]}, "channel_not_selected"),
    ):
        assert user.patch(path, json=body).json()["code"] == code
    assert user.ok("GET", path)["channels"] == ["1001"]
