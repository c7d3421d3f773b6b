"""The picker, the suggestion card and the history page."""

from playwright.sync_api import expect

from tests.support.model import calls, says

RULE = "/change INSERT INTO api.rules (title, instruction) VALUES ('{}', 'We are closed.')"


def test_the_picker_takes_several_channels_and_the_heading_counts_them(console):
    page, heading = console.page, console.page.locator(".channel-button")
    heading.click()
    search = page.get_by_role("combobox", name="Search channels by name or ID")
    search.fill("1004-1023")
    console.button("Select all 20 that match").click()
    expect(console.text("20 selected")).to_be_visible()
    page.get_by_role("option").first.click()
    search.fill("Harbor Books")
    search.press("Shift+Enter")
    expect(page.get_by_role("option", name="Harbor Books").first).to_have_attribute("aria-selected", "true")
    assert console.axe() == []
    console.button("Use 20 channels").click()
    expect(heading).to_contain_text("20 channels")
    console.send("/select")
    expect(console.text("Channels selected: 20.")).to_be_visible()
    [chat] = console.api.ok("GET", "/v1/chats")["items"]
    assert chat["channels"] == [*map(str, range(1005, 1024)), "1002"]


def test_a_click_on_the_suggestion_selects_and_the_job_goes_on(console, model):
    model.script(calls("select_channel", query="1004-1006"), says("Please confirm."), says("Going on."))
    console.open(console.api.chat("1001"))
    console.send("Pause the sale in our Korean shops")
    console.button("Select 3 channels").click()
    expect(console.text("Going on.")).to_be_visible()
    expect(console.page.locator(".channel-button")).to_contain_text("3 channels")
    expect(console.page.locator(".suggestion")).to_contain_text("Selected")


def test_the_history_page_filters_opens_and_undoes_a_colleagues_change(console, server, box):
    colleague = server.client("anna")
    for title in ("Holiday", "Refund"):
        colleague.say(chat := colleague.chat("1003"), RULE.format(title))
        colleague.approve(chat)
    console.open(console.api.chat("1003"))
    console.page.get_by_role("link", name="History of this channel").click()
    entries = console.page.locator(".history-entry")
    expect(entries).to_have_count(2)
    expect(console.text("Only changes made through Deskhand are here.")).to_be_visible()
    console.page.get_by_label("Record's name or ID").fill("holi")
    expect(entries).to_have_count(1)
    console.text("Proposed by anna, approved by anna").click()
    expect(entries).to_contain_text("We are closed.")
    assert console.axe() == []
    console.button("Preview an undo").click()
    console.page.locator(".change").get_by_role("button", name="Approve").click()
    expect(console.text("1 of 1 done").or_(console.text("Applied")).first).to_be_visible()
    console.idle()
    assert [each["title"] for each in box.records("1003", "rules")] == ["Refund"]
