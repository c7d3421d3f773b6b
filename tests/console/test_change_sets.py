"""Change sets in the console, against the sandbox."""

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.model import calls, says

MARKUP = "<img src=x onerror=alert(1)>"


def replies(box, channel):
    return {rule["title"]: rule["instruction"] for rule in box.records(channel, "rules")}


def test_the_example_is_imported_approved_reported_and_undone(console, box):
    page = console.page
    console.text("Import the example workbook").click()
    card = page.locator(".change").first
    expect(card).to_contain_text("Juniper Pets")
    expect(page.locator(".chat-row").get_by_label("Waiting for approval")).to_be_visible()
    assert box.records(1003, "rules") == []

    console.button("Approve 12 changes").click()
    expect(card.get_by_role("status")).to_have_text("Applied")
    assert len(box.records(1003, "rules")) == 12
    with page.expect_download() as report:
        card.get_by_role("link", name="Report").click()
    with report.value.path().open("rb") as file:
        assert openpyxl.load_workbook(file).active.max_row == 13

    console.button("Undo").click()
    undo = page.locator(".change").nth(1)
    expect(undo).to_contain_text("12 to delete")
    expect(console.button("Approve 12 changes")).to_be_in_viewport()
    console.button("Approve 12 changes").click()
    expect(undo.get_by_role("status")).to_have_text("Applied")
    assert box.records(1003, "rules") == []


def test_rows_are_compared_corrected_and_left_out_and_markup_stays_text(console, box):
    page = console.page
    box.create(1004, "rules", title="Returns", instruction="Within 7 days of delivery.")
    rows = [("Returns", "Within 14 days of delivery."), (MARKUP, MARKUP), ("Gifts", ""), ("Spare", "No.")]
    card = console.propose("1004", rows)
    expect(card.locator("del")).to_have_text("7")
    expect(card.locator("ins")).to_have_text("14")
    expect(card.locator(".item-label").nth(1)).to_have_text(MARKUP)
    card.locator(".item-label").nth(1).click()
    console.text("The exact request").click()
    expect(page.get_by_role("dialog").locator("pre")).to_contain_text(MARKUP)
    expect(card.locator("img")).to_have_count(0)
    page.keyboard.press("Escape")

    card.locator(".item-label", has_text="Spare").click()
    console.button("Leave out").click()
    expect(console.button("Approve 2 changes")).to_be_visible()
    card.get_by_role("button", name="Quarantined").click()
    expect(card.locator(".item-label")).to_have_text(["Gifts"])
    expect(card.locator(".item-reason")).to_contain_text("B4")
    card.get_by_text("Correct", exact=True).click()
    page.get_by_label("instruction").fill("선물 포장은 무료입니다.")
    assert console.axe() == []
    console.button("Save and check again").click()

    console.button("Approve 3 changes").click()
    expect(card.get_by_role("status")).to_have_text("Applied")
    written = replies(box, 1004)
    assert [written.get(title) for title, _ in rows] == [rows[0][1], MARKUP, "선물 포장은 무료입니다.", None]


def test_a_set_that_was_revised_elsewhere_is_not_approved_unseen(console, box):
    card = console.propose("1005", [("Seen", "As shown."), ("Dropped", "Later.")])
    expect(card.locator(".item-label")).to_have_count(2)
    # The page must not learn of the revision by itself first.
    console.page.route("**/v1/chats?*", lambda route: route.abort())
    change = console.api.newest_change(console.page.url.partition("chat=")[2])
    revision = {"digest": change["digest"], "correct": [{"index": 0, "values": {"instruction": "Altered."}}]}
    console.api.ok("POST", f"/v1/changes/{change['id']}/revise", json=revision)
    console.button("Approve 2 changes").click()
    expect(card.get_by_role("alert")).to_be_visible()
    expect(card).to_contain_text("Altered.")
    assert "Seen" not in replies(box, 1005)


def test_a_models_proposal_and_a_rejected_undo_keep_their_places(console, box, model):
    page, body = console.page, {"title": "Coupons", "instruction": "One an order."}
    model.script(calls("call_api", method="POST", path="/channels/1006/rules", body=body), says("See it."))
    console.open(console.api.chat("1006"))
    console.send("Add a rule on coupons")
    console.button("Approve 1 change").click()
    console.button("Undo").click()
    console.button("Reject").click()
    expect(page.locator(".change").last).to_contain_text("Nothing was written.")
    console.send("Thanks")
    expect(page.locator(".messages > :last-child")).to_have_text("OK")
    expect(page.locator(".messages > :last-child")).to_be_in_viewport()
    assert replies(box, 1006)["Coupons"] == "One an order."


@pytest.mark.timeout(300)
def test_a_table_of_50_000_rows_draws_and_fetches_only_what_is_in_view(console):
    page, fetched = console.page, []
    page.on("request", lambda request: "/items" in request.url and fetched.append(request.url))
    card = console.propose("1003", [(f"Topic {n}", f"Reply {n}") for n in range(1, 50_001)])
    table = card.get_by_role("grid")
    expect(table.get_by_text("Topic 1", exact=True).first).to_be_visible()
    sizes = []
    for key, title in (("End", "Topic 50000"), ("Home", "Topic 1")):
        table.press(key)
        expect(table.locator(".item-label").get_by_text(title, exact=True)).to_be_in_viewport()
        sizes.append(table.get_by_role("row").count())
    table.evaluate("(table) => (table.scrollTop = table.scrollHeight / 2)")
    expect(table.locator(".item-label").get_by_text("Topic 25002", exact=True)).to_be_in_viewport()
    assert max(*sizes, table.get_by_role("row").count()) < 30
    assert page.locator("*").count() < 1000
    assert len(fetched) <= 6
    expect(console.button("Approve 50,000 changes")).to_be_visible()
