"""Uploads over HTTP: what is said about them, and in which language."""

from deskhand.files.store import File

KOREAN = {"Accept-Language": "ko-KR,ko;q=0.9,en;q=0.8"}


def test_notes_and_refusals_come_in_the_language_asked_for(user):
    chat = user.chat()
    file = user.upload(chat, "a.csv", "FAQ\nquestion,answer\nWhen?,Soon\n")
    assert file["sheets"][0]["notes"] == ['Left out row 1 above the table: "FAQ".']
    stored = user.ok("GET", f"/v1/files/{file['id']}", headers=KOREAN)["sheets"][0]
    assert stored["notes"] == ['표 위에 있는 1행은 제외했습니다: "FAQ"']
    assert user.ok("GET", f"/v1/files/{file['id']}/rows", headers=KOREAN)["sheet"] == stored
    refused = user.post(f"/v1/chats/{chat}/files", files={"file": ("b.csv", b" ")}, headers=KOREAN).json()
    assert (refused["code"], refused["detail"]) == ("empty_file", "빈 파일입니다.")


def test_notes_that_were_stored_in_english_only_stay_english():
    file = File("file_1", "chat_1", "ann", "a.csv", 1, "sheet", "upload", [{"notes": ["Hidden."]}], 0)
    assert [note.ko for note in file.summaries()[0]["notes"]] == ["Hidden."]
