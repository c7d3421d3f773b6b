"""What a user sees while their heavy job waits for its turn."""

from playwright.sync_api import expect

from tests.runtime.chat.test_large_files import CSV, LINES, large_job, server_settings  # noqa: F401
from tests.support.model import calls, says


def test_an_upload_and_a_run_say_that_they_wait_and_then_go_on(visit, model):
    console = visit(locale="ko-KR")
    file = console.api.upload(chat := console.api.chat(), "lines.txt", LINES)
    console.open(chat)
    waiting = console.text("다른 작업이 끝나기를 기다리는 중…")
    with large_job(console.api, model) as end:
        model.script(calls("grep_file", file_id=file["id"], pattern="^1299 "), says("있습니다."))
        console.send("찾아 주세요")
        expect(waiting).to_be_visible()
        console.attach("big.csv", CSV.decode())
        expect(console.text("차례를 기다리는 중…")).to_be_visible()
        end()
    expect(console.text("1,300행")).to_be_visible()
    expect(console.text("있습니다.").first).to_be_visible()
    expect(waiting).to_be_hidden()
