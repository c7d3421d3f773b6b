"""The card on which a person matches a sheet's columns to fields."""

from playwright.sync_api import expect

SHEET = '번호,"구분 ""A""",고객 안내 글,운영\n1,배송,이틀 걸립니다.,사용\n2,환불,사흘 걸립니다.,중지\n'


def test_unknown_headers_are_mapped_imported_and_offered_again(console, box):
    def offered():
        chat = console.api.chat("1003")
        console.api.say(chat, "/import rules", files=[console.api.upload(chat, "운영.csv", SHEET)["id"]])
        # The card is for its own file, whatever came later.
        console.api.upload(chat, "later.csv", "a,b\n1,2\n")
        console.open(chat)
        return console.page.get_by_role("form", name="Match the columns to fields")

    card = offered()
    expect(card.get_by_label("title required").locator(":checked")).to_have_text('B · 구분 "A"')
    expect(card).to_contain_text("이틀 걸립니다.")
    card.get_by_label("state", exact=True).select_option(label="D · 운영")
    card.get_by_label("What “사용” means for state").select_option("live")
    card.get_by_label("What “중지” means for state").select_option("paused")
    card.get_by_label("handoff", exact=True).select_option("constant")
    card.get_by_label("Value of handoff in every row").fill('Says "agent"')
    assert console.axe() == []
    card.get_by_label("Value of handoff in every row").press("Enter")
    console.button("Approve 2 changes").click()
    expect(console.page.locator(".change").get_by_role("status")).to_have_text("Applied")
    written = sorted((rule["title"], rule["state"], rule["handoff"]) for rule in box.records(1003, "rules"))
    assert written == [("배송", "live", 'Says "agent"'), ("환불", "paused", 'Says "agent"')]

    card = offered()
    expect(card).to_contain_text("This is how you matched these headers last time.")
    expect(card.get_by_label("What “중지” means for state")).to_have_value("paused")
