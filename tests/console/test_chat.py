"""Chatting in the console."""

import threading

import pytest
from playwright.sync_api import expect

from tests.console.driving import sheet
from tests.support.client import eventually
from tests.support.model import calls, fails, says

HANDING_OVER = """([type, name]) => {
  const data = new DataTransfer();
  data.items.add(new File(["Question,Answer\\nWhen?,Now\\n"], name));
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  const event = type === "paste" ? new ClipboardEvent(type, options) : new DragEvent(type, options);
  document.getElementById("message").dispatchEvent(event);
}"""


@pytest.fixture
def gate():
    """Holds a scripted answer until it is set."""
    event = threading.Event()
    yield event
    event.set()


def test_the_printed_link_signs_in_once_until_signing_out(server, visit):
    console = visit(signed_in=False)
    page = console.page
    expect(page.get_by_role("heading", name="Sign in to Deskhand")).to_be_visible()
    page.goto(server.link)
    expect(console.box).to_be_focused()
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("button", name="Settings").click()
    console.button("Sign out").click()
    expect(page.get_by_role("heading", name="Sign in to Deskhand")).to_be_visible()
    page.goto(server.link)
    expect(console.text("That link has expired")).to_be_visible()
    assert console.axe() == []


def test_a_reload_or_a_switch_in_mid_answer_loses_and_doubles_nothing(console, model, gate):
    page, answer = console.page, console.page.locator(".prose")
    model.script(says("첫 문장 🙂 ", "comes first, ", gate, "and the rest later."), says("Meanwhile."))
    console.send("A slow question")
    expect(answer).to_have_text("첫 문장 🙂 comes first,")
    console.box.fill("A draft")
    page.reload()
    expect(answer).to_have_text("첫 문장 🙂 comes first,")
    expect(console.box).to_have_value("A draft")

    page.get_by_role("link", name="New chat").first.click()
    console.send("A quick question")
    expect(answer).to_have_text("Meanwhile.")
    slow = page.get_by_role("link", name="A slow question")
    expect(slow.get_by_label("Running")).to_be_visible()
    slow.click()
    expect(console.button("Stop")).to_be_visible()
    gate.set()
    expect(answer).to_have_text("첫 문장 🙂 comes first, and the rest later.")
    expect(page.locator(".bubble")).to_have_text(["A slow question"])
    expect(slow.get_by_label("Running")).to_be_hidden()
    assert len(model.requests) == 2


def test_a_message_sent_offline_arrives_once_when_the_network_is_back(console, model):
    console.open(console.api.chat())
    console.page.context.set_offline(True)
    console.send("Are you there?")
    expect(console.text("Reconnecting…")).to_be_visible()
    console.page.context.set_offline(False)
    expect(console.page.locator(".prose")).to_have_text("OK")
    expect(console.text("Reconnecting…")).to_be_hidden()
    expect(console.page.locator(".bubble")).to_have_count(1)
    assert len(model.requests) == 1


def test_stop_retry_copy_and_the_meter(visit, model, gate):
    console = visit(permissions=["clipboard-read", "clipboard-write"])
    held = says("Half an", gate, " answer")
    model.script(held, fails(400, "The model refused."), says("A **whole** answer"))
    console.send("Tell me")
    expect(console.text("Half an")).to_be_visible()
    console.button("Stop").click()
    expect(console.text("Stopped.")).to_be_visible()
    assert held.hung_up.wait(30)
    console.button("Retry").click()
    console.page.get_by_role("alert").get_by_role("button", name="Retry").click()
    expect(console.page.locator(".prose").last).to_have_text("A whole answer")
    console.idle()
    console.button("Copy").last.click()
    expect(console.button("Copied")).to_be_visible()
    assert console.page.evaluate("navigator.clipboard.readText()") == "A **whole** answer"
    expect(console.page.locator(".meter")).to_contain_text("110 tokens")
    expect(console.page.locator(".meter")).to_contain_text("40% cached")


def test_markdown_is_drawn_and_its_html_stays_text(console, model):
    model.script(
        says(
            "| Rule | State |\n|---|---|\n| <img src=x onerror=alert(1)> | live |\n\n",
            '```json\n{"a": "<b>"}\n```\n\n<script>alert(2)</script>\n\n',
            "![a chart](https://example.invalid/chart.png) [run](javascript:alert(3)) [own](/v1/me)\n\n",
            "배송은 1~3일, 반품은 5~7일입니다. **채널(1002)**은 정상입니다.",
        )
    )
    console.send("Show me")
    prose = console.page.locator(".prose")
    expect(prose.locator("strong")).to_have_text("채널(1002)")
    expect(prose.get_by_role("cell").first).to_have_text("<img src=x onerror=alert(1)>")
    expect(prose.locator("pre")).to_have_text('{"a": "<b>"}')
    expect(prose).to_contain_text("<script>alert(2)</script>")
    expect(prose.get_by_role("link")).to_have_text(["a chart"])
    expect(prose.locator("img, script, del")).to_have_count(0)


def test_a_tool_call_is_one_line_and_a_blocked_one_says_why(console, model):
    model.script(
        calls("call_api", method="GET", path="/channels/1001/teams"),
        calls("call_api", method="GET", path="/channels/1001/billing"),
        says("I may not read the billing."),
    )
    chat = console.open(console.api.chat("1001"))
    console.send("Look around")
    expect(console.text("I may not read the billing.")).to_be_visible()
    read, blocked = console.page.locator(".tool").all()
    expect(read).to_have_text("API requestGET /channels/1001/teams")
    read.locator("summary").click()
    expect(read.locator("pre").last).to_contain_text("logistics")
    expect(blocked.locator(".badge")).to_have_text("Blocked")
    assert console.api.events(chat).results[1].endswith(blocked.locator(".tool-why").text_content())
    assert console.axe() == []


def test_the_enter_that_ends_a_korean_syllable_sends_nothing(console, model):
    console.box.click()
    browser = console.page.context.new_cdp_session(console.page)
    browser.send("Input.insertText", {"text": "환"})
    browser.send("Input.imeSetComposition", {"text": "불", "selectionStart": 1, "selectionEnd": 1})
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter"}
    browser.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
    browser.send("Input.insertText", {"text": "불"})
    # Safari ends the composition first, and then sends the key with this code.
    browser.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229})
    expect(console.box).to_have_value("환불")
    console.box.press("Shift+Enter")
    console.page.keyboard.insert_text("규칙")
    console.box.press("Enter")
    expect(console.page.locator(".prose")).to_have_text("OK")
    assert console.page.locator(".bubble").all_text_contents() == ["환불\n규칙"]
    expect(console.box).to_have_value("")


def test_files_are_picked_dropped_or_pasted_and_a_sheet_shows_its_rows(console, model):
    page = console.page
    console.attach("rules.csv", sheet([(f"Topic {n}", "<img src=x onerror=alert(1)>") for n in range(60)]))
    page.evaluate(HANDING_OVER, ["drop", "dropped.csv"])
    page.evaluate(HANDING_OVER, ["paste", "pasted.csv"])
    expect(page.locator(".chip small")).to_have_text(["60 rows · Preview", *["1 row · Preview"] * 2])

    page.get_by_role("button", name="rules.csv 60 rows").click()
    expect(page.get_by_role("cell").nth(1)).to_have_text("<img src=x onerror=alert(1)>")
    console.button("Next").click()
    expect(page.get_by_role("cell").first).to_have_text("Topic 50")
    page.keyboard.press("Escape")

    console.attach("broken.xlsx", "PK\x03\x04\x00\x00not a workbook")
    expect(page.locator(".chip").get_by_role("alert")).to_be_visible()
    expect(console.button("Send")).to_be_disabled()
    console.button("Remove broken.xlsx").click()
    console.send("Read these")
    expect(page.locator(".prose")).to_have_text("OK")
    expect(page.locator(".from-user .chip b")).to_have_text(["rules.csv", "dropped.csv", "pasted.csv"])


def test_a_refused_message_goes_back_to_the_box(console):
    console.send(text := "word " * 21_000 + "end")
    expect(console.page.get_by_role("alert")).to_contain_text("A message may be 100 KB")
    assert console.box.input_value() == text


def test_chats_are_searched_renamed_and_deleted(console):
    page, rows = console.page, console.page.locator(".chat-row")
    console.api.chat(title="Opening hours")
    chat = console.open(console.api.chat(title="Refund rules"))
    page.get_by_label("Search chats").fill("refund")
    expect(rows).to_have_text(["Refund rules"])
    page.get_by_label("Search chats").fill("")
    expect(rows).to_have_count(2)

    console.button("Options for Refund rules").click()
    console.button("Rename").click()
    page.get_by_label("Chat title").fill("<b>환불</b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>환불</b>")

    console.button("Options for <b>환불</b>").click()
    console.button("Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(rows).to_have_text(["Opening hours"])
    eventually(lambda: console.api.get(f"/v1/chats/{chat}").status_code == 404)
    page.go_back()
    expect(console.text("This chat is not here")).to_be_visible()


def test_an_activity_with_no_view_or_a_broken_one_is_shown_as_data(console):
    chat = console.api.chat()
    activity = {"role": "activity", "content": {"odd": True}}
    messages = [activity | {"id": kind, "activityType": kind} for kind in ("from_a_pack", "diagnosis")]
    reply = console.api.ok("GET", f"/v1/chats/{chat}") | {"messages": messages}
    console.page.route(f"**/v1/chats/{chat}?*", lambda route: route.fulfill(json=reply))
    console.open(chat)
    expect(console.page.locator(".tool-name")).to_have_text(["from a pack", "diagnosis"])
    assert "TypeError" in console.faults.pop()


def test_the_content_policy_stops_an_image_from_another_origin(server, console):
    expect(console.box).to_be_visible()
    elsewhere = f"http://localhost:{server.port}/healthz"
    console.page.evaluate("(url) => (new Image().src = url)", elsewhere)
    eventually(lambda: console.page.title() and f"img-src: {elsewhere}" in console.faults)
    console.faults[:] = [fault for fault in console.faults if elsewhere not in fault]
