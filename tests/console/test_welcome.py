"""What a newcomer meets on a server with no model: the first screen's offers, and an agent's link."""

import pytest
from playwright.sync_api import expect

from tests.console.driving import sign_in_link
from tests.support.mcp import agent_of
from tests.support.server import serving


@pytest.fixture(scope="module")
def server(box, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), box.env) as running:
        yield running
        assert "Traceback" not in running.log, running.log


def shown_by(console, offer):
    """Clicks an offer, and returns the cards of the chat that it began, by their type."""
    console.page.goto("/")
    console.page.get_by_role("button", name=offer).click()
    console.page.wait_for_url("**/?chat=*")
    expect(console.page.locator(".transcript .card").first).to_be_visible()
    console.idle()
    messages = console.api.ok("GET", f"/v1/chats/{console.page.url.rpartition('=')[2]}")["messages"]
    return {each["activityType"]: each["content"] for each in messages if each["role"] == "activity"}


@pytest.mark.parametrize(
    ("locale", "replace", "change", "schedule"),
    [
        ("en-US", "Replace a text everywhere", "Change many records", "Schedule a daily check"),
        ("ko-KR", "모든 곳에서 글 바꾸기", "여러 레코드 바꾸기", "매일 진단 예약하기"),
    ],
)
def test_the_offers_in_each_language_fit_the_samples(visit, locale, replace, change, schedule):
    console = visit(locale=locale)
    for offer in (replace, change):
        proposal = shown_by(console, offer)["change_set"]
        assert (proposal["status"], len(proposal["parts"])) == ("proposed", 20)
        assert proposal["actions"]["update"] >= 5
    assert len(shown_by(console, schedule)["schedule_draft"]["channels"]) == 20


def test_a_viewer_is_offered_only_what_reads(visit):
    console = visit(role="viewer")
    assert shown_by(console, "Query the records")["sql"]["total"] == 20
    assert shown_by(console, "Find why the bot fails")["diagnosis"]["conversations"]
    assert "history" in shown_by(console, "See what was changed")
    console.page.goto("/")
    console.button("Select several channels").click()
    expect(console.button("Select all 50")).to_be_visible()
    expect(console.text("Replace a text everywhere")).to_have_count(0)


def test_an_agents_link_leads_through_sign_in_to_the_approval(visit, server, box):
    with agent_of(server, server.key("agent", ["1003"], propose_only=True)) as agent:
        sql = "INSERT INTO api.rules (title, instruction) VALUES ('From an agent', 'x')"
        link = agent.ok("propose_changes", sql=sql)["change"]["url"]
    console = visit(signed_in=False)
    console.page.goto(link)
    expect(console.text("Sign in to Deskhand")).to_be_visible()
    console.page.goto(sign_in_link(server, "mina"))
    expect(console.text("Proposed by agent")).to_be_visible()
    console.button("Approve 1 change").click()
    expect(console.text("Approved by mina")).to_be_visible()
    expect(console.page.locator(".change").get_by_text("Applied", exact=True)).to_be_visible()
    assert [rule["title"] for rule in box.records("1003", "rules")] == ["From an agent"]
