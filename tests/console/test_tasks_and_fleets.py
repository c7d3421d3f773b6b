"""Tasks, fixes, the fleet and comparisons in the console, against the sandbox."""

from itertools import combinations

from playwright.sync_api import expect

from tests.console.driving import PHONE
from tests.packs.channel.tasks.scripts import fourteen_days, in_scene, returns
from tests.support.model import calls
from tests.support.sandbox import CHANNEL_PACK

MARKUP = "<img src=x onerror=alert(1)>"


def opened(console, channel, command):
    chat = console.api.chat(channel)
    assert console.api.say(chat, command).ending == "success"
    return console.open(chat)


def passed(card):
    return card.locator(".task-node[data-passed=true] code")


def assert_nothing_overlaps(card):
    shapes = card.locator(".task-node, .task-pill")
    boxes = shapes.evaluate_all("(all) => all.map((each) => each.getBoundingClientRect().toJSON())")
    assert len(boxes) > 2
    for a, b in combinations(boxes, 2):
        assert (
            a["right"] <= b["left"]
            or b["right"] <= a["left"]
            or a["bottom"] <= b["top"]
            or b["bottom"] <= a["top"]
        )


def test_a_new_task_shows_each_cases_path_and_an_edit_marks_its_change(console, model):
    chat, arguments = console.api.chat("1001"), returns()
    arguments["nodes"][3]["text"] = MARKUP
    in_scene(console.api, model, chat, calls("create_task", **arguments))
    in_scene(console.api, model, chat, fourteen_days())
    console.open(chat)
    new, edit = console.page.locator(".task").all()
    expect(new.locator(".task-node")).to_have_count(5)
    expect(new.locator("[data-node=ok] .task-gist")).to_have_text(MARKUP)
    expect(new.locator(".notice")).to_contain_text("No case covers:recent otherwise")
    expect(new.locator(".task-pill[data-look=untried]")).to_have_text("otherwise")
    new.get_by_role("button", name="The shop is down").click()
    expect(passed(new)).to_have_text(["ask", "look", "person"])
    expect(new.locator(".task-case").last).to_contain_text("Handed to support")
    assert_nothing_overlaps(new)

    expect(edit.locator("[data-change] code")).to_have_text(["recent"])
    expect(edit.locator("del")).to_have_text(["at most 7"])
    expect(edit.locator("ins")).to_have_text(["at most 14"])
    expect(edit.locator(".task-pill[data-look=warn]")).to_have_text("days ≤ 14")
    expect(console.page.locator(".change").last.locator("ins")).to_have_text(["14"])
    assert console.axe() == []


def test_a_task_is_tried_as_a_conversation_on_a_phone(visit, model):
    console = visit(**PHONE)
    opened(console, "1001", "/task refund")
    card = console.page.locator(".task")
    talk = card.get_by_role("log")

    def reach_the_api():
        card.get_by_label("Answer as the customer").fill("A-17")
        console.page.keyboard.press("Enter")
        expect(talk).to_contain_text("GET https://shop.example/orders/A-17")

    console.button("Try it").click()
    reach_the_api()
    card.get_by_label("days_since_delivery").fill("3")
    console.button("Reply").click()
    expect(talk).to_contain_text("Order A-17 will be refunded.")
    expect(passed(card)).to_have_text(["ask", "look", "recent", "ok"])

    console.button("Start again").click()
    reach_the_api()
    console.button("Make it fail").click()
    expect(talk).to_contain_text("Handed to support")
    assert console.page.evaluate("document.querySelector('.page-body').scrollWidth <= innerWidth")
    assert model.requests == []


def test_unsound_and_wide_graphs_are_drawn(console, box):
    cases = [
        {"variable": "x", "op": "==", "value": n, "next": to} for n, to in enumerate(["a", "b", "gone", None])
    ]
    nodes = [
        {"id": "a", "type": "message", "text": "Hello", "next": "b"},
        {"id": "b", "type": "branch", "cases": cases, "default": "a"},
        {"id": "island", "type": "handoff", "team": "support"},
    ]
    box.create(1003, "tasks", name="Tangle", trigger="t", memory={"x": "number"}, start="a", nodes=nodes)
    chat = opened(console, "1003", "/task Tangle")
    card = console.page.locator(".task").first
    for text in ("cannot be tried", "Back to “a”", "No step “gone”"):
        expect(card).to_contain_text(text)
    assert_nothing_overlaps(card)

    console.api.upload(chat, "rules.xlsx", (CHANNEL_PACK / "examples/rules.en.xlsx").read_bytes())
    console.send("/import-tasks")
    expect(console.button("Approve 6 changes")).to_be_visible()
    console.page.get_by_label("Task: Refund").get_by_label("Open in a larger view").click()
    expect(console.page.get_by_role("dialog").locator(".task-node")).to_have_count(12)
    assert_nothing_overlaps(console.page.get_by_role("dialog"))


def test_from_the_fleet_to_a_channel_to_its_fix_and_what_cleared(console, box):
    page = console.page
    opened(console, None, "/diagnose all")
    rows = page.locator(".fleet tbody tr")
    expect(rows).to_have_count(10)
    console.button("Show all 50").click()
    expect(rows).to_have_count(50)
    with page.expect_download() as download:
        page.get_by_role("link", name="Workbook").click()
    assert download.value.suggested_filename == "diagnosis.xlsx"

    rows.first.get_by_role("button", name="Harbor Books").click()
    page.locator(".finding summary", has_text="The bot is switched off.").click()
    page.locator(".finding[open]").get_by_role("button", name="Fix this").click()
    console.button("Approve 1 change").click()
    expect(page.locator(".recheck-group").first).to_have_text("1 clearedThe bot is switched off.")
    assert box.http.get("/channels/1002/settings").json()["bot_enabled"] is True

    page.locator(".recheck").get_by_role("button", name="Fix 5 findings").click()
    console.button("Approve 5 changes").click()
    expect(page.locator(".recheck").nth(1)).to_contain_text("6 cleared")
    console.idle()
    assert console.axe() == []


def test_another_channels_findings_offer_no_fix_and_a_comparison_offers_a_copy(console):
    page = console.page
    opened(console, "1001", "/diagnose 1003")
    expect(console.button("Switch to Juniper Pets")).to_be_visible()
    expect(page.locator(".fix-one")).to_have_count(0)

    console.send("/compare 1004")
    card = page.locator(".compared")
    expect(card.get_by_role("row", name="language")).to_have_text("languageenko")
    card.locator("summary", has_text="rules").click()
    expect(card.get_by_role("row", name="Opening hours")).to_have_text("Opening hoursPresentAbsent")
    assert console.axe() == []
    card.get_by_role("button", name="Copy rules from").click()
    expect(page.locator(".change")).to_contain_text("to create")
