import unicodedata

import pytest

from deskhand.core.errors import BadInput, Forbidden
from deskhand.upstream.channels import ChannelDirectory, ChannelInfo
from tests.upstream.mocks import user

NAMES = {1: "하늘 쇼핑", 2: "하늘 여행", 3: "하늘 은행", 4: "Cafe 39"}
MINA = user(channels=("1", "2", "4", "5"))


@pytest.fixture
def directory(api, connect):
    api.answer = lambda _: {"channels": [{"id": key, "name": name} for key, name in NAMES.items()]}
    return ChannelDirectory(connect(channel={"list": "GET /channels", "items": "channels"}))


async def test_each_user_gets_their_own_channels_and_the_list_is_cached(api, directory):
    for _ in range(2):
        assert [each.id for each in await directory.list(MINA)] == ["1", "2", "4"]
        assert await directory.list(user("joon", ("3",))) == [ChannelInfo("3", "하늘 은행")]
    assert len(api.seen) == 2
    assert [each.id for each in await directory.list(user(channels=("2",)))] == ["2"]


@pytest.mark.parametrize(
    "query", ["1", " 하늘 쇼핑 ", "하늘쇼핑", "쇼핑", unicodedata.normalize("NFD", "쇼핑")]
)
async def test_a_channel_is_found_by_id_or_name(directory, query):
    assert await directory.find(MINA, query) == ChannelInfo("1", "하늘 쇼핑")


async def test_an_ambiguous_name_lists_only_the_users_own_channels(directory):
    with pytest.raises(BadInput) as raised:
        await directory.find(MINA, "하늘")
    assert raised.value.detail == "'하늘' matches 하늘 쇼핑 (1), 하늘 여행 (2). Give the ID."


@pytest.mark.parametrize("query", ["3", "하늘 은행", "5", "9", "없는 채널", ""])
async def test_not_granted_and_not_existing_look_the_same(directory, query):
    with pytest.raises(Forbidden) as raised:
        await directory.find(MINA, query)
    assert (raised.value.code, raised.value.detail) == (
        "channel_forbidden",
        f"You have no channel that matches {query!r}.",
    )


async def test_a_channel_newer_than_the_cache_is_found(api, directory):
    await directory.list(MINA)
    api.script = [{"channels": [{"id": 5, "name": "New"}]}]
    assert await directory.find(MINA, "new") == ChannelInfo("5", "New")


async def test_without_a_list_route_any_granted_id_is_accepted(api, connect):
    directory = ChannelDirectory(connect())
    assert [each.id for each in await directory.list(MINA)] == ["1", "2", "4", "5"]
    assert (await directory.find(user(channels=None), "77")).id == "77"
    with pytest.raises(Forbidden):
        await directory.find(MINA, "77")
    assert api.seen == []
