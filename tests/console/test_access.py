"""The console by keyboard alone, on a phone, in Korean, and as axe-core sees it."""

import re

from playwright.sync_api import expect

from tests.console.driving import PHONE

SPILLING = """() => [...document.querySelectorAll("html, .page, .page-head, .page-body, .card, dialog")]
  .filter((each) => each.scrollWidth > each.clientWidth + 1 || each.getBoundingClientRect().right > 376)
  .map((each) => each.className || each.localName)"""


def tab_to(page, target, key="Tab"):
    expect(target).to_be_enabled()
    for _ in range(40):
        page.keyboard.press(key)
        if target.evaluate("(element) => element === document.activeElement"):
            return
    raise AssertionError(f"{key} never reached {target}")


def test_the_first_screen_diagnoses_a_sample_and_axe_finds_nothing(console):
    page = console.page
    expect(console.box).to_be_visible()
    assert console.axe() == []
    console.box.fill("/")
    commands = [each["name"] for each in console.api.ok("GET", "/v1/me")["commands"]]
    offered = page.get_by_role("option").locator("code")
    expect(offered).to_have_count(len(commands))
    assert [text.split()[0] for text in offered.all_text_contents()] == [f"/{name}" for name in commands]
    assert console.axe() == []
    console.box.fill("")

    console.text("Diagnose a sample channel").click()
    card = page.get_by_role("article", name="Diagnosis of Harbor Books")
    talk = [re.compile(r"^\d+ conversations in"), "Last answer before a hand-off", "Never used in these days"]
    expect(card.get_by_role("heading", level=3)).to_have_text(
        ["What is active", "Critical", "Warnings", "Notes", *talk]
    )
    card.get_by_text("The bot is switched off.").click()
    expect(card.get_by_text("Evidence").first).to_be_visible()
    console.idle()
    expect(page.locator(".prose")).to_have_count(0)
    page.get_by_role("button", name="Settings").click()
    assert console.axe() == []
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Channel: Harbor Books").click()
    expect(page.get_by_role("option")).to_have_count(50)
    assert console.axe() == []


def test_a_channel_is_chosen_and_a_sheet_imported_by_keyboard_alone(console, box):
    page, keys = console.page, console.page.keyboard
    # Playwright begins to intercept a moment after the first listener, which a key press can outrun.
    page.on("filechooser", lambda _: None)
    expect(console.box).to_be_focused()
    tab_to(page, console.button("Choose a channel"), "Shift+Tab")
    keys.press("Enter")
    expect(page.get_by_role("combobox")).to_be_focused()
    keys.type("juniper pets\n")
    expect(page.get_by_role("button", name="Channel: Juniper Pets")).to_be_focused()

    tab_to(page, console.button("Attach files"))
    with page.expect_file_chooser() as chooser:
        keys.press("Enter")
    rows = b"Inquiry type,Reply\nHours,Nine to six.\nParking,Behind the shop.\n"
    chooser.value.set_files({"name": "rules.csv", "mimeType": "text/csv", "buffer": rows})
    expect(console.text("2 rows")).to_be_visible()
    keys.type("/imp")
    keys.press("Tab")
    keys.type("ru\n")
    expect(console.box).to_have_value("/import rules ")
    keys.press("Enter")

    table = page.get_by_role("grid")
    expect(table).to_contain_text("Parking")
    console.idle()
    assert console.axe() == []
    tab_to(page, table, "Shift+Tab")
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(page.get_by_role("dialog", name="Parking")).to_be_visible()
    keys.press("Escape")
    expect(table).to_be_focused()
    tab_to(page, console.button("Approve 2 changes"))
    keys.press("Enter")
    expect(console.button("Undo")).to_be_enabled()
    assert len(box.records(1003, "rules")) == 2

    keys.press("Control+k")
    expect(page.get_by_label("Search chats")).to_be_focused()
    keys.press("Control+Shift+O")
    expect(console.text("What needs doing?")).to_be_visible()


def test_a_korean_phone_fits_every_screen(visit):
    console = visit(locale="ko-KR", **PHONE)
    page = console.page
    expect(console.text("어떤 일을 도와드릴까요?")).to_be_visible()
    assert page.evaluate(SPILLING) == []
    console.text("샘플 채널 진단하기").tap()
    expect(page.get_by_role("heading", name="사용 중인 항목")).to_be_visible()
    assert page.evaluate(SPILLING) == []

    console.button("대화 목록 열기 또는 닫기").tap()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.touchscreen.tap(360, 400)
    expect(page.get_by_role("dialog")).to_be_hidden()
    console.button("대화 목록 열기 또는 닫기").tap()
    page.get_by_role("link", name="새 대화").tap()
    console.text("예제 엑셀 가져오기").tap()
    expect(page.locator(".item-label").first).to_contain_text("환불")
    expect(console.button("12건 승인")).to_be_enabled()
    expect(page.locator(".page-head").get_by_text("sandbox")).to_be_in_viewport(ratio=1)
    assert page.evaluate(SPILLING) == []
    assert console.axe() == []
    page.locator(".item-label").first.tap()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert page.evaluate(SPILLING) == []


def test_the_chosen_language_and_theme_outlast_a_reload(console):
    page = console.page
    page.get_by_role("button", name="Settings").click()
    console.button("Dark").click()
    console.button("한국어").click()
    expect(console.text("어떤 일을 도와드릴까요?")).to_be_visible()
    page.reload()
    expect(console.text("어떤 일을 도와드릴까요?")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
