"""A big preview in the console: its summary, its search, the differences in long texts, and its channels."""

from playwright.sync_api import expect

FILLER = "Returns are collected free of charge from the address in your order history. " * 4


def test_a_summary_is_opened_searched_and_left_out_by_keyboard(console, box):
    page = console.page
    for n in range(9):
        box.create(
            1005, "rules", title=f"Topic {n}", instruction=f"Call 1588-1234. {FILLER}Or 1588-1234, desk {n}."
        )
    chat = console.api.chat("1005")
    console.api.say(
        chat,
        "/change UPDATE api.rules SET instruction = replace(instruction, '1588-1234', '1600-0000') "
        "WHERE title BETWEEN 'Topic 0' AND 'Topic 5'; "
        "UPDATE api.rules SET state = 'paused' WHERE title BETWEEN 'Topic 6' AND 'Topic 8'",
    )
    console.open(chat)
    groups = page.get_by_role("list", name="Summary of the changes").get_by_role("listitem")
    expect(groups).to_contain_text(["instruction: 1588-1234 → 1600-0000", "state: live → paused"])
    expect(groups.locator("b")).to_have_text(["6 records", "3 records"])

    groups.nth(1).get_by_role("button").first.press("Enter")
    expect(page.locator(".item-label")).to_have_text(["Topic 6", "Topic 7", "Topic 8"])
    assert console.axe() == []
    console.button("Show all rows").click()
    search = page.get_by_role("searchbox", name="Search the rows")
    search.fill("no such words")
    expect(console.text("No row matches.")).to_be_visible()
    assert console.axe() == []
    search.fill("DESK 2.")
    expect(page.locator(".item-label")).to_have_text(["Topic 2"])

    page.locator(".item-label").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("del")).to_have_text(["1588-1234"] * 2)
    expect(dialog.locator("ins")).to_have_text(["1600-0000"] * 2)
    after = dialog.get_by_role("row", name="instruction").get_by_role("cell").last
    expect(after).not_to_contain_text(FILLER)
    assert console.axe() == []
    after.get_by_role("button", name="unchanged characters").press("Enter")
    expect(after).to_have_text(f"Call 1600-0000. {FILLER}Or 1600-0000, desk 2.")
    page.keyboard.press("Escape")

    console.button("Leave out: state: live → paused, 3 rules").press("Enter")
    expect(console.button("Include: state: live → paused, 3 rules")).to_be_focused()
    console.button("Approve 6 changes").click()
    expect(page.locator(".change").get_by_role("status")).to_have_text("Applied")
    ours = [rule for rule in box.records(1005, "rules") if rule["title"].startswith("Topic ")]
    assert [("1600" in rule["instruction"], rule["state"]) for rule in ours] == [
        *[(True, "live")] * 6,
        *[(False, "live")] * 3,
    ]


def test_channels_are_grouped_left_out_and_followed_to_the_end(console, box):
    page, channels = console.page, [str(each) for each in range(1010, 1022)]
    box.create(1020, "rules", title="Holiday", instruction="Open as usual.")
    box.create(1021, "rules", title="Holiday", instruction="Closed today.")
    chat = console.api.chat(channels=channels)
    console.api.say(
        chat, "/change INSERT INTO api.rules (title, instruction) VALUES ('Holiday', 'Closed today.')"
    )
    console.open(chat)
    listed = page.locator(".change").get_by_role("list", name="Channels", exact=True)
    lines = listed.locator(".change-edits")
    expect(lines).to_have_text(
        [
            "10 channels get the same change",
            "1 channel gets a different change",
            "1 channel has nothing to change",
        ]
    )
    listed.get_by_role("list", name="different change").get_by_role("button", name="Rows").click()
    expect(page.locator(".item-channel small")).to_have_text(["1020"])
    expect(page.locator(".item-before")).to_contain_text("Open as usual.")

    lines.first.click()
    page.get_by_role("searchbox", name="Find a channel").fill("1013")
    assert console.axe() == []
    listed.get_by_role("list", name="same change").get_by_role("button", name="Leave out").press("Enter")
    expect(lines.last).to_have_text("1 channel is left out")
    console.button("Approve 10 changes").click()
    expect(lines.first).to_have_text("10 channels are done")
    written = [
        each for each in channels if any(rule["title"] == "Holiday" for rule in box.records(each, "rules"))
    ]
    assert written == [each for each in channels if each != "1013"]
