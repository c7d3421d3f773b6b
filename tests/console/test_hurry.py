"""The console as a hurried person uses it: two tabs, double clicks, a bad network and the back button."""

from playwright.sync_api import expect

from tests.console.driving import sheet, sign_in_link
from tests.runtime.plans.playing import plan
from tests.support.client import eventually
from tests.support.model import fails


def files(console, chat):
    return [each["name"] for each in console.api.ok("GET", f"/v1/chats/{chat}/files")["items"]]


def test_a_draft_outlives_a_refusal_a_switch_the_back_button_and_a_reload(console):
    page = console.page
    console.open(console.api.chat("1001"))
    page.route("**/messages", lambda route: route.fulfill(status=409, json={"detail": "Busy."}))
    console.send("Keep me")
    expect(page.get_by_role("alert")).to_contain_text("Busy.")
    page.get_by_role("link", name="New chat").first.click()
    expect(console.box).to_have_value("")
    console.box.fill("And me")
    page.go_back()
    expect(console.box).to_have_value("Keep me")
    page.reload()
    expect(console.box).to_have_value("Keep me")
    page.go_forward()
    expect(console.box).to_have_value("And me")

    page.route("**/v1/chats", lambda route: route.abort())
    console.box.press("Enter")
    expect(console.text("Reconnecting…")).to_be_visible()
    page.reload()
    expect(console.box).to_have_value("And me")


def test_a_draft_outlives_an_expired_sign_in_but_not_a_sign_out(server, visit):
    console = visit("hurried")
    page, context = console.page, console.page.context
    chat = console.open(console.api.chat("1001", title="Private"))
    context.clear_cookies()
    console.send("Half a thought")
    expect(console.text("Sign in to Deskhand")).to_be_visible()
    other = context.new_page()
    other.goto(sign_in_link(server, "hurried"))
    expect(other.locator("#message")).to_have_value("Half a thought")
    assert chat in other.url

    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(console.box).to_have_value("Half a thought")
    other.get_by_role("button", name="Settings").click()
    with page.expect_navigation():
        other.get_by_role("button", name="Sign out").click()
    expect(console.text("Sign in to Deskhand")).to_be_visible()
    assert "thought" not in page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])")


def test_a_double_click_sends_once_and_stops_nothing(console):
    page, posted = console.page, []
    console.open(console.api.chat("1001"))
    page.on("request", lambda each: each.method == "POST" and posted.append(each.url.rpartition("/")[2]))
    console.box.fill("/help")
    page.locator(".send").dblclick()
    expect(page.locator(".prose")).to_contain_text("/diagnose")
    console.idle()
    assert posted == ["messages"]


def test_a_removed_attachment_is_deleted_and_one_that_was_cut_off_says_so(console):
    page, chat = console.page, console.open(console.api.chat("1003"))
    console.attach("wrong.csv", sheet([("Wrong", "No.")]))
    expect(console.text("1 row")).to_be_visible()
    assert files(console, chat) == ["wrong.csv"]
    console.button("Remove wrong.csv").click()
    eventually(lambda: page.title() and not files(console, chat))

    page.route("**/files?*", lambda route: None)
    console.attach("slow.csv", sheet([("Slow", "Yes.")]))
    expect(console.text("slow.csv")).to_be_visible()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("The upload was cut off.")


def test_only_plans_that_can_go_on_offer_resume_and_each_takes_up_its_own(console, model):
    chat = console.api.chat("1001")
    console.api.upload(chat, "a.txt", "Text.")
    for scene in ("errand", "errand", "extract"):
        model.script(plan(scene), fails(400))
        console.api.say(chat, "Please do it")
    console.open(chat)
    cards = console.page.get_by_role("article", name="Plan")
    expect(console.button("Resume")).to_have_count(2)
    expect(cards.first.get_by_role("button")).to_have_count(0)
    model.script(fails(400))
    cards.nth(1).get_by_role("button", name="Resume").click()
    expect(cards.nth(3)).to_contain_text("errand")
    expect(cards.nth(3).get_by_role("button", name="Resume")).to_be_visible()
    expect(cards.nth(1).get_by_role("button")).to_have_count(0)


def test_two_tabs_on_a_slow_network_write_once_and_agree(console, box):
    page, context = console.page, console.page.context
    card = console.propose("1007", [("First", "Yes."), ("Second", "No.")])
    other = context.new_page()
    other.goto(page.url)
    expect(other.get_by_role("grid")).to_contain_text("Second")
    slow = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}
    network = context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", slow)

    card.locator(".item-label", has_text="Second").dblclick()
    console.button("Leave out").dblclick()
    expect(console.button("Approve 1 change")).to_be_enabled()
    other.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(other.get_by_role("list", name="Rows that differ")).to_contain_text("Second")

    console.box.fill("Next thought")
    console.button("Approve 1 change").dblclick()
    page.get_by_role("link", name="New chat").first.click()
    page.go_back()
    expect(card.get_by_role("status")).to_have_text("Applied")
    expect(console.box).to_have_value("Next thought")
    other.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(other.locator(".change").get_by_role("status")).to_have_text("Applied")
    titles = [rule["title"] for rule in box.records(1007, "rules")]
    assert (titles.count("First"), titles.count("Second"), page.locator(".change").count()) == (1, 0, 1)
