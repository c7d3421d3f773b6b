"""The console on another pack and with no model, when work waits for someone or goes wrong."""

from contextlib import closing

import openpyxl
import pytest
from playwright.sync_api import expect

from deskhand.storage.database import Database
from tests.changes.test_outages import away
from tests.console.desk import serving_desk
from tests.console.driving import sheet
from tests.support.client import eventually
from tests.support.server import serving


@pytest.fixture(scope="module")
def desk_server():
    with serving_desk() as running:
        yield running


@pytest.fixture
def desk(desk_server):
    desk_server.reset()
    yield desk_server
    desk_server.release.set()


@pytest.fixture(scope="module")
def server(desk_server, tmp_path_factory):
    pack = desk_server.pack(tmp_path_factory.mktemp("pack"))
    with serving(tmp_path_factory.mktemp("server"), {"DESKHAND_PACK": str(pack)}) as running:
        yield running
        assert "Traceback" not in running.log, running.log


def rows(*titles):
    return [(title, "A reply.") for title in titles]


def cancel_is_stored(server):
    """The route answers only once the run has ended, which here waits for the test."""
    with closing(Database(server.database_url)) as db, db.engine.connect() as connection:
        return connection.exec_driver_sql("SELECT count(*) FROM runs WHERE cancel").scalar()


def test_with_no_model_the_first_screen_says_how_to_set_one(console):
    console.text("How to set one").click()
    expect(console.text("OPENAI_API_KEY")).to_be_visible()
    expect(console.text("Diagnose a sample channel")).to_be_hidden()
    console.text("Diagnose a channel").click()
    console.page.get_by_role("option", name="Front desk").click()
    expect(console.page.get_by_role("article", name="Diagnosis of Front desk")).to_be_visible()


def test_an_apply_shows_its_progress_and_is_stopped_and_resumed(server, console, desk):
    card = console.propose("7", rows("Slow", "Held", "Third", "Fourth"))
    console.button("Approve 4 changes").click()
    expect(card.get_by_role("progressbar")).to_have_accessible_name("1 of 4 done")
    console.page.reload()
    expect(card.get_by_role("progressbar")).to_have_accessible_name("1 of 4 done")
    card.get_by_role("button", name="Stop").click()
    expect(card.get_by_role("button", name="Stop")).to_be_disabled()
    eventually(lambda: cancel_is_stored(server))
    desk.release.set()
    expect(card.get_by_role("status")).to_have_text("Stopped")
    assert desk.titles == ["Slow", "Held"]
    console.button("Resume").click()
    expect(card.get_by_role("status")).to_have_text("Applied")
    assert desk.titles == ["Slow", "Held", "Third", "Fourth"]


def test_an_apply_says_that_it_waits_for_the_database(server, console, desk):
    card = console.propose("7", rows("Slow", "Held", "Third"))
    console.button("Approve 3 changes").click()
    expect(card.get_by_role("progressbar")).to_have_accessible_name("1 of 3 done")
    with closing(Database(server.database_url)) as db, away(db):
        desk.release.set()
        expect(console.text("Waiting for the database…")).to_be_visible(timeout=30_000)
    expect(card.get_by_role("status")).to_have_text("Applied")
    expect(console.text("Waiting for the database…")).to_be_hidden()
    assert desk.titles == ["Slow", "Held", "Third"]


def test_a_person_decides_unknown_rows_and_retries_failed_ones(console, desk):
    desk.statuses = {"In doubt": 500, "Refused": 422}
    card = console.propose("7", rows("Fine", "In doubt", "Refused"))
    console.button("Approve 3 changes").click()
    expect(card.get_by_role("status")).to_have_text("Partly applied")
    expect(card.get_by_role("row", name="Refused")).to_contain_text("The desk says no.")
    console.idle()
    assert console.axe() == []
    card.get_by_text("Decide", exact=True).click()
    console.button("Send again").click()
    expect(console.button("Resume")).to_be_enabled()
    assert desk.titles == ["Fine"]
    console.button("Retry 1 failed").click()
    expect(card.get_by_role("status")).to_have_text("Applied")
    assert desk.titles == ["Fine", "In doubt", "Refused"]


def test_a_second_approver_finds_the_proposal_in_their_inbox(visit, desk):
    proposer = visit("proposer")
    card = proposer.propose("7", rows("Reviewed"), environment="production")
    expect(card).to_contain_text("Another person must approve this.")
    expect(card.get_by_role("button", name="Approve")).to_have_count(0)

    approver = visit("approver")
    inbox = approver.page.get_by_role("heading", name="Waiting for your approval")
    expect(inbox).to_be_visible()
    approver.page.get_by_role("link", name="proposer · Front desk").click()
    expect(approver.page.get_by_role("grid")).to_contain_text("Reviewed")
    assert approver.axe() == []
    approver.button("Approve 1 change").click()
    expect(approver.page.locator(".change").get_by_role("status")).to_have_text("Applied")
    expect(inbox).to_be_hidden()
    assert desk.titles == ["Reviewed"]
    proposer.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(card).to_contain_text("Approved by approver")


def test_one_click_connects_an_account_and_takes_up_what_waited(console, desk):
    page, connect = console.page, console.page.get_by_role("link", name="Connect account")
    console.origins.append(f"{desk.url}/authorize")
    console.button("Choose a channel").click()
    console.button("personal").click()
    expect(connect).to_have_attribute("href", "/auth/connect?environment=personal")

    console.open(console.api.chat(environment="personal"))
    console.send("/channel 7")
    connect.click()
    expect(page.get_by_role("button", name="Channel: Front desk")).to_be_visible()
    expect(page.locator(".bubble")).to_have_count(1)

    card = console.propose("7", rows("Mine"), environment="personal")
    desk.revoked = True
    console.button("Approve 1 change").click()
    card.get_by_role("link", name="Connect account").click()
    expect(card.get_by_role("status")).to_have_text("Applied")
    assert desk.titles == ["Mine"]


def test_the_page_outlives_a_restart_of_the_server(server, console):
    console.send("/help")
    expect(console.page.locator(".prose")).to_contain_text("/diagnose")
    console.idle()
    server.stop()
    console.send("/channels")
    expect(console.text("Reconnecting…")).to_be_visible()
    server.start()
    console.page.evaluate("dispatchEvent(new Event('online'))")
    expect(console.page.locator(".prose").last).to_contain_text("Front desk")
    expect(console.page.locator(".bubble")).to_have_text(["/help", "/channels"])


def test_a_second_approver_must_look_again_at_a_revised_proposal(server, visit, desk):
    proposer = server.client()
    chat = proposer.chat("7", environment="production")
    proposer.upload(chat, "rules.csv", sheet(rows("Kept", "Altered", "Dropped")))
    proposer.say(chat, "/import rules")
    change = proposer.newest_change(chat)
    approver = visit()
    page = approver.page
    page.goto(f"/?change={change['id']}")
    expect(page.get_by_role("grid")).to_contain_text("Dropped")
    correct = [{"index": 1, "values": {"reply": "A refund."}}]
    revision = {"digest": change["digest"], "skip": [2], "correct": correct}
    proposer.ok("POST", f"/v1/changes/{change['id']}/revise", json=revision)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    differing = page.get_by_role("list", name="Rows that differ").get_by_role("listitem")
    expect(differing).to_contain_text(["A reply. → A refund.", "Create → Skipped"])
    expect(approver.button("Approve 2 changes")).to_be_disabled()
    assert approver.axe() == []
    approver.button("I have looked").click()
    approver.button("Approve 2 changes").dblclick()
    expect(page.locator(".change").get_by_role("status")).to_have_text("Applied")
    assert desk.titles == ["Kept", "Altered"]


def test_rows_are_decided_together_and_the_report_is_in_the_chosen_language(console, desk):
    page = console.page
    desk.statuses = {"One": 500, "Two": 500}
    card = console.propose("7", [*rows("One", "Two", "One"), ("Three", "#N/A"), ("Four", "#N/A")])
    page.get_by_role("button", name="Settings").click()
    console.button("한국어").click()
    expect(card).to_contain_text("되돌릴 수 없는")
    console.button("한꺼번에 결정").click()
    groups = page.get_by_role("dialog").get_by_role("listitem")
    expect(groups).to_contain_text(["전체 3개 행", "2개 행", "1개 행"])
    groups.nth(1).get_by_role("button", name="제외하기").click()
    expect(groups).to_contain_text(["1개 행"])
    expect(groups).to_have_count(1)
    page.keyboard.press("Escape")
    with page.expect_download() as report:
        card.get_by_role("link", name="보고서").click()
    with report.value.path().open("rb") as file:
        assert "Deskhand 결과" in next(openpyxl.load_workbook(file).active.values)

    console.button("2건 승인").click()
    console.button("한꺼번에 결정").click()
    console.button("다시 보내기").first.click()
    console.button("이어서 적용").click()
    expect(card.get_by_role("status")).to_have_text("적용 완료")
    assert desk.titles == ["One", "Two"]


def test_a_waiting_set_says_what_it_waits_for_and_can_be_stopped(server, console, desk):
    other = server.client()
    chat = other.chat("7")
    other.upload(chat, "rules.csv", sheet(rows("Held")))
    other.say(chat, "/import rules")
    first = other.newest_change(chat)
    card = console.propose("7", rows("Behind"))
    other.ok("POST", f"/v1/changes/{first['id']}/approve", json={"digest": first["digest"]})
    console.button("Approve 1 change").click()
    expect(card).to_contain_text("Waiting for its turn in Front desk")
    card.get_by_role("button", name="Stop").click()
    expect(card.get_by_role("status")).to_have_text("Stopped")
    desk.release.set()
    eventually(lambda: desk.titles == ["Held"])
