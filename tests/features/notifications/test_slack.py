"""Whatever a name holds, a post shows it as text."""

import html
import re

import pytest

from deskhand.features.notifications.slack import literal, payload

LINK = "https://deskhand.example.com/?chat=chat_1"


@pytest.mark.parametrize(
    "name",
    [
        "<!channel> <!here|here> <@U012AB3CD> <!subteam^S01> <#C01>",
        "@channel @here @everyone",
        "<https://other.example|Open the console>",
        "[Open the console](https://other.example)",
        "https://other.example/a www.other.example other.example mailto:a@other.example",
        "Shop\nApproved. *Open* _this_ ~now~ ```\u202e:tada:",
        "&lt;!channel&gt;",
    ],
)
def test_a_name_is_no_mention_link_or_formatting(name):
    line, link = payload([name], LINK)["text"].split("\n")
    assert link == LINK
    assert not re.search(r"[<>@*_~`\[\]\u202e]|&(?!amp;|lt;|gt;)|[.:][\w/]", line)
    assert re.findall(r"[A-Za-z0-9]+", html.unescape(line)) == re.findall(r"[A-Za-z0-9]+", name)


def test_ordinary_text_reads_the_same():
    assert literal("달빛 베이커리 (1001): 심각 2 (duplicate_rule). Q&A") == (
        "달빛 베이커리 (1001): 심각 2 (duplicate_rule). Q&amp;A"
    )
