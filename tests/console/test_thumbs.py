"""The thumbs under an answer."""

from playwright.sync_api import expect


def test_a_thumb_outlives_a_reload_and_can_be_taken_back(console, model):
    chat = console.api.chat()
    run = console.api.say(chat, "Hello")[0]["runId"]
    console.open(chat)
    up, down = (console.page.get_by_role("button", name=name) for name in ("Good answer", "Bad answer"))
    up.click()
    down.click()
    expect(down).to_have_attribute("aria-pressed", "true")
    assert console.api.ok("GET", f"/v1/chats/{chat}/feedback")["items"] == [{"run": run, "thumb": "down"}]

    console.page.reload()
    expect(down).to_have_attribute("aria-pressed", "true")
    expect(up).to_have_attribute("aria-pressed", "false")
    down.click()
    expect(down).to_have_attribute("aria-pressed", "false")
    assert console.api.ok("GET", f"/v1/chats/{chat}/feedback")["items"] == []
