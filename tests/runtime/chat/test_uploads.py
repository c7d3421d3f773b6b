"""Uploads over HTTP: what is said about them, and in which language."""

from deskhand.files.store import File
from tests.files.documents import hwp, image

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


def test_a_text_file_is_read_in_the_encoding_that_was_chosen(user):
    chat, upload = user.chat(), {"file": ("a.txt", "Καλημέρα".encode("cp1253"))}
    file = user.ok("POST", f"/v1/chats/{chat}/files?encoding=windows-1251", files=upload)
    copy = user.ok("POST", f"/v1/files/{file['id']}/copies", json={"encoding": "cp1253"})
    assert (file["encoding"], copy["encoding"]) == ("cp1251", "cp1253")
    lines = user.ok("GET", f"/v1/files/{copy['id']}/lines", headers=KOREAN)
    assert lines["items"] == ["Καλημέρα"] and lines["notes"][0].startswith("cp1253 인코딩으로")
    assert user.post(f"/v1/chats/{chat}/files?encoding=x", files=upload).json()["code"] == "unknown_encoding"


def test_a_picture_is_drawn_for_its_owner_only(user, server):
    file = user.upload(user.chat(), "shot.jpg", image((400, 200), "JPEG"))
    drawn = user.get(path := f"/v1/files/{file['id']}/picture?side=100")
    assert (file["kind"], drawn.headers["content-type"], drawn.content[:4]) == (
        "image",
        "image/png",
        b"\x89PNG",
    )
    assert user.get(f"{path}&page=2").json()["code"] == "page_not_found"
    assert server.client("someone-else").get(path).status_code == 404


def test_a_documents_table_can_be_queried(user):
    chat = user.chat()
    assert [sheet["name"] for sheet in user.upload(chat, "policy.hwp", hwp())["sheets"]] == [
        "Sections",
        "Table 1",
    ]
    assert "9000" in user.say(chat, "/query SELECT sum(요금) FROM policy_table_1").text.replace(",", "")
