"""From a diagnosis's rates to the causes, an example conversation, and the edit of its record."""

import pytest
from playwright.sync_api import expect

from tests.features.conversations.analyst import analyses

WORDS = {
    "en-US": (
        "1001",
        "Find out why the bot failed",
        "Returns policy",
        "Why did it say that?",
        "Edit",
        "Preview",
    ),
    "ko-KR": ("1004", "실패 원인 찾기", "반품 정책", "왜 이렇게 답했나요?", "수정", "변경 미리 보기"),
}


@pytest.mark.parametrize("locale", WORDS)
def test_a_cause_opens_its_conversations_and_their_record_can_be_edited(visit, model, locale):
    channel, find, article, why, edit, preview = WORDS[locale]
    console = visit(locale=locale)
    page, chat = console.page, console.api.chat(channel, language=locale[:2])
    analyses(model)
    console.open(chat)
    console.send("/diagnose")
    expect(page.locator(".rates canvas")).to_be_visible()
    expect(page.locator(".rates-list")).to_contain_text(article)
    console.button(find).click()
    cause = page.locator(".cause", has=page.locator("summary", has_text=article))
    cause.locator("summary").click()
    expect(cause.locator(".said").first).to_contain_text("14")
    cause.get_by_role("button", name=why).first.click()
    card = page.locator(".conversation-card")
    card.get_by_role("button", name=edit, exact=True).click()
    card.get_by_role("textbox").fill("It's 14 days;\nask us.")
    console.idle()
    assert console.axe() == []
    with page.expect_response("**/messages"):
        card.get_by_role("button", name=preview).click()
    expect(page.locator(".change").nth(1)).to_be_visible()
    change = console.api.newest_change(chat)["id"]
    [item] = console.api.ok("GET", f"/v1/changes/{change}/items")["items"]
    assert item["body"] == {"body": "It's 14 days;\nask us."}
