"""What a change set says reaches each person in their language, and the model in English."""

import io
import re

import openpyxl
import pytest

from tests.changes.job import Job, counts, saved, table

HANGUL = re.compile("[가-힣]")
ROWS = [["good", "see https://example.com", "1"], ["bad", "x", "high"], ["good", "y", "1"], ["out", "x", "1"]]


@pytest.fixture
def korean(job):
    return Job(job.server, job.desk, job.model, language="ko")


def read(job, change, path, language):
    reply = job.user.get(f"/v1/changes/{change['id']}{path}", headers={"Accept-Language": language})
    return reply.raise_for_status()


def test_reasons_and_warnings_follow_the_chat_or_the_request(korean):
    korean.upload(table(["title", "instruction", "priority"], *ROWS))
    assert "2행과 키가 같습니다" in korean.say("/import").text
    change = korean.revise(korean.newest(), skip=[3])
    assert change["warnings"] == ["요청에 링크가 있습니다: example.com."]
    assert all(HANGUL.search(item["reason"]) for item in korean.items(change)[1:])
    assert HANGUL.search(korean.items(change)[1]["problems"][0]["reason"])
    assert read(korean, change, "", "en").json()["warnings"] == ["The requests hold links to: example.com."]
    assert not HANGUL.search(read(korean, change, "/items", "en").text)


def test_a_pause_is_korean_for_the_user_and_english_for_the_model(korean, desk):
    desk.fault = lambda write: 422
    change = korean.imported(table(["title", "instruction"], *([f"t{n}", "x"] for n in range(40))))
    assert "잇달아 같은 이유로 실패" in change["pause"]["detail"]
    assert read(korean, change, "", "en").json()["pause"]["detail"].startswith("Paused after 10")
    assert "Paused after 10 writes" in korean.told()


@pytest.mark.parametrize(("language", "header"), [("en", "Deskhand outcome"), ("ko", "Deskhand 결과")])
def test_a_report_in_either_language_imports_again(job, language, header):
    change = job.approve(
        job.revise(job.preview(table(["title", "instruction", "priority"], *ROWS)), skip=[3])
    )
    book = openpyxl.load_workbook(io.BytesIO(read(job, change, "/report.xlsx", language).content))
    assert book["rules"]["D1"].value == header
    words = [cell for row in list(book["rules"].values)[1:] for cell in row[3:] if cell]
    assert {bool(HANGUL.search(cell)) for cell in words} == {language == "ko"}
    again = job.preview(saved(book))
    assert counts(again) == {"unchanged": 1, "quarantined": 2, "skipped": 1}
    assert not any("Deskhand" in warning for warning in again["warnings"])
