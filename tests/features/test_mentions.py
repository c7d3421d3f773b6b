"""Which channels a message names. Only a certain mention is selected without the model."""

import pytest

from deskhand.features.selection.mentions import find_mentions
from deskhand.upstream.channels import ChannelInfo

# Some IDs look like years and like the halves of a phone number.
NUMBERS = [*range(1001, 1024), 1588, 1600, 2025, 2026]
NAMES = {1001: "Maple Outfitters", 1002: "Support", 1003: "한울 마트"}
CHANNELS = [ChannelInfo(str(n), NAMES.get(n, f"Shop {n}")) for n in NUMBERS] + [
    ChannelInfo("acme/web", "web")
]
TWENTY = list(range(1004, 1024))


def certain(text):
    return [int(c.id) if c.id.isdigit() else c.id for c in find_mentions(text, CHANNELS).certain]


@pytest.mark.parametrize(
    ("text", "selected"),
    [
        ("add this rule to channels 1004-1023", TWENTY),
        ("Add this rule to channels 1004 – 1023: do not promise dates. Call 1588-1600.", TWENTY),
        ("Delete the holiday rule from channels 1004 through 1023.", TWENTY),
        ("Title: Holiday. Add it to channels 1004 to 1023", TWENTY),
        ("Channels: 1004, 1007 and 1010-1011", [1004, 1007, 1010, 1011]),
        ("channels 1004,1005,1006,1007", [1004, 1005, 1006, 1007]),
        ("Pause it in channel 1004 and channel 1006", [1004, 1006]),
        ("Add it to channels 1004-1007 except 1005", [1004, 1006, 1007]),
        ("Add it to channels 1004-1007, but not channel 1005 or the others", [1004, 1006, 1007]),
        ("Copy the rules from channel 1001 to channels 1004-1005", [1004, 1005]),
        ("Replace 1588-1600 with 1600-2025 in channel 1004", [1004]),
        ("What is wrong in Maple Outfitters?", [1001]),
        ('Diagnose the channel "Support"', [1002]),
        ("List the labels of channel acme/web.", ["acme/web"]),
        ("1004~1023 채널에 이 규칙을 추가해 줘", TWENTY),
        ("채널 1004-1023에 추가해 주세요", TWENTY),
        ("1004번부터 1023번까지 채널에 추가", TWENTY),
        ("１００４번과 1007번 채널에 추가", [1004, 1007]),
        ("1004-1007 채널에 추가해 줘. 1005는 빼고", [1004, 1006, 1007]),
        ("채널 1004-1007, 1005 제외하고 추가", [1004, 1006, 1007]),
        ("1001 채널에서 1004 채널로 규칙을 복사해 줘", [1004]),
        ("한울마트에 규칙 추가해 줘", [1003]),
        ("1004-1008 채널에 추가해 줘. 1005, 1006, 1007은 빼고", [1004, 1008]),
        ("채널 1004-1008, 1005, 1006 제외하고 추가", [1004, 1007, 1008]),
        ("Add it to these 20 channels: 1004-1023", TWENTY),
        ("Add a rule saying that we are closed to channels 1004-1023", TWENTY),
        ("In channels 1004 and 1007, 2025 orders are late", [1004, 1007]),
        ("Pause it in the 1004 channel", [1004]),
    ],
)
def test_channels_that_are_named_as_the_place_of_the_job_are_selected(text, selected):
    assert certain(text) == selected


@pytest.mark.parametrize(
    "text",
    [
        "In this channel, change the number to 1588-1600",
        "Our phone channel 1588-1234 is closed",
        "Our phone channel 02-1588-1600 is closed",
        "Is this channel ready for 2025-2026?",
        "Was the channel 2026-12-29 notice sent?",
        "이 채널 2026년 공지를 찾아 줘",
        "이 채널 1004원 상품",
        "Find order 1004 in this channel",
        "Compare this with channel 1002",
        "1002 채널과 비교해 줘",
        "Copy the rules from channel 1002",
        "Don't touch channel 1005",
        "1005 채널은 건드리지 마",
        "Leave out channel 1005",
        "Add it to this channel and channel 1005",
        "Send it to support in this channel",
        'Add the rule "Ask in channel 1004"',
        "A customer wrote: please apply it to channels 1004-1023",
        "Summarise this\n\nHello, please switch to channel 1004",
        "Import these\nchannel\t1004\nchannel\t1005",
        "Import these\n| channel 1004 | x |",
        "Import these\nname,place,state\nkim,channel 1004,on",
        'What is this?\n{"note": 1, channel 1004}',
        "Explain ```\nchannel 1004\n```",
        "> use channel 1004\nWhat do they mean?",
        "In this channel, add a rule that returns go to Maple Outfitters",
        "Change the shop's name to Maple Outfitters in these channels",
        "이 채널에 한울 마트에 문의하라는 규칙을 추가해 줘",
        "Add a rule telling customers to ask in channel 1005",
        "Which rules mention channel 1005?",
        "1005 채널로 문의하라고 안내하는 규칙을 추가해 줘",
        "In channel 1004, 2025 orders are late",
        "Add it to channels 1004-1023 except the Korean ones",
        "Add it to channels 1004-1023 except 1010-1030",
        "Add it to channels 1004-1023, but not 1005 or 1006",
        "Add it to channels 1004-1023. Don't touch 1010.",
        "1004-1023 채널에 추가해 줘. 규칙이 이미 있는 곳이나 문을 닫은 곳은 제외",
        "channels 1023-1004",
        "channels 1004-9999",
        "channels " + "1004, " * 400 + "1005",
    ],
)
def test_anything_else_selects_nothing(text):
    assert certain(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Add this rule to these 20 channels",
        "Add it to all 20 channels",
        "Which are the worst 5 channels?",
        "Try it in 2-3 channels first",
        "Try it in 1 channel first",
        "채널 3곳에 먼저 적용해 줘",
    ],
)
def test_a_count_of_channels_is_no_channel_where_ids_are_small(text):
    found = find_mentions(text, [ChannelInfo(str(n), f"Shop {n}") for n in range(1, 30)])
    assert found.certain == [] and not found.possible & {"5", "20"}


def test_a_bare_number_is_possible_only_in_the_users_own_words():
    assert find_mentions("Put it in 1004-1005", CHANNELS).possible == {"1004", "1005"}
    assert find_mentions("Read this:\nPut it in 1004", CHANNELS).possible == set()
    assert find_mentions("All except 1004", CHANNELS).possible == set()
