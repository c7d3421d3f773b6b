"""Conversations are masked for an agent over MCP and in search, on a server with no model."""

import pytest

from tests.features.conversations.test_causes import DETAILS
from tests.support.mcp import agent_of
from tests.support.sandbox import copy_channel_pack
from tests.support.server import serving


@pytest.fixture(scope="module")
def server(box, tmp_path_factory):
    folder = tmp_path_factory.mktemp("searchable")
    copy_channel_pack(folder / "pack")
    config, items = folder / "pack" / "pack.yaml", "    items: conversations\n"
    searchable = config.read_text("utf-8").replace(items, f"{items}    search: [id, messages]\n")
    config.write_text(searchable, "utf-8")
    with serving(folder / "server", box.env, {"DESKHAND_PACK": str(folder / "pack")}) as running:
        yield running


def test_an_agent_over_mcp_sees_only_marks(server, user):
    asked = {
        "query_tables": {
            "sql": "SELECT json_extract(messages, '$[2].text') FROM api.conversations WHERE id = 123"
        },
        "call_api": {"method": "GET", "path": "/channels/1001/conversations/123"},
        "run_command": {"text": "/conversation 123"},
        "search_knowledge": {"queries": ["Call me on"], "kind": "conversations"},
    }
    with agent_of(server, user.key) as agent:
        for tool, arguments in asked.items():
            result = str(agent.ok(tool, channels=["1001"], **arguments))
            assert "masked phone" in result and not DETAILS.search(result), tool


def test_search_neither_shows_a_detail_nor_finds_by_one(user):
    chat = user.chat("1001")

    def found(words):
        return user.ok("GET", f"/v1/chats/{chat}/search", params={"q": words, "kind": "conversations"})[
            "items"
        ]

    hits = str(found("Call me on"))
    assert "[masked phone]" in hits and not DETAILS.search(hits)
    assert found("example") == []


def test_with_no_model_a_conversation_offers_the_command_that_corrects_it(user):
    assert (
        "`/change UPDATE api.knowledge SET body = '…'"
        in user.say(user.chat("1001"), "/conversation 123").text
    )
