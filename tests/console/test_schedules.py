"""Schedules in the console: the card that asks, the editor and the list."""

from playwright.sync_api import expect

from tests.console.driving import PHONE
from tests.support.model import calls, says


def listed(console):
    return console.api.ok("GET", "/v1/schedules")["items"]


def test_a_draft_shows_the_browsers_zone_and_starts_as_it_was_edited(visit, model):
    console = visit(timezone_id="Asia/Seoul")
    console.open(console.api.chat(channels=["1001", "1002"]))
    model.script(
        calls("run_command", text="/schedule 0 9 * * 1 Tell me <b>what</b> is new"), says("Confirm.")
    )
    console.send("Every Monday at nine, tell me what is new")
    card = console.page.locator(".schedule-draft")
    for shown in ("Tell me <b>what</b> is new", "Harbor Books", "Every Monday at 09:00", "Asia/Seoul"):
        expect(card).to_contain_text(shown)
    assert listed(console) == []
    console.button("Edit").click()
    console.button("Thu").click()
    console.page.get_by_role("dialog").get_by_role("button", name="Start schedule").click()
    expect(card.get_by_role("link", name="See schedules")).to_be_visible()
    expect(card).to_contain_text("Every Monday, Thursday at 09:00")
    assert [(each["cron"], each["timezone"]) for each in listed(console)] == [("0 9 * * 1,4", "Asia/Seoul")]

    console.send("/schedules")
    expect(console.page.locator(".schedule")).to_contain_text("Next run")
    console.send(f"/schedules run {listed(console)[0]['id']}")
    console.page.locator(".notice").get_by_role("link", name="Open chat").click()
    expect(console.text("Scheduled run")).to_be_visible()


def test_a_schedule_is_made_run_paused_edited_and_deleted_on_a_phone_in_korean(visit):
    console = visit(locale="ko-KR", timezone_id="Asia/Seoul", **PHONE)
    page = console.page
    console.button("대화 목록 열기 또는 닫기").click()
    page.get_by_role("link", name="예약", exact=True).click()
    console.button("새 예약").click()
    page.get_by_label("작업").fill("/fix")
    console.button("선택하지 않음").click()
    page.get_by_role("option", name="1002").click()
    console.button("매월").click()
    page.get_by_label("날짜").select_option("L")
    page.get_by_label("시각").fill("18:30")
    expect(console.text("매월 마지막 날 18시 30분")).to_be_visible()
    assert console.axe() == []
    console.button("예약 시작").click()

    console.button("지금 실행").click()
    expect(console.text("승인을 기다리는 제안이 있습니다.")).to_be_visible()
    expect(page.locator(".schedule")).to_contain_text("성공")
    assert console.axe() == []
    console.button("일시 정지").click()
    expect(console.button("재개")).to_be_visible()
    console.button("수정").click()
    console.button("cron 식").click()
    page.get_by_label("분, 시, 일, 월, 요일").fill("* * * * *")
    expect(console.text("15분 이상이어야 합니다")).to_be_visible()
    console.button("매일").click()
    console.button("저장").click()
    expect(page.locator(".schedule .card-sub")).to_contain_text("매일 18시 30분")
    assert [(each["status"], each["channels"]) for each in listed(console)] == [("paused", ["1002"])]
    console.button("삭제").click()
    page.get_by_role("dialog").get_by_role("button", name="삭제").click()
    expect(console.text("예약이 없습니다")).to_be_visible()
