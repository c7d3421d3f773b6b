"""Which files a run sees, and what is left of one that was deleted."""

import base64
import json
import threading

from tests.support.client import eventually
from tests.support.model import calls, says

HEADER = "Inquiry type,Reply\n"


def sent(model, index=-1):
    return json.dumps(model.requests[index]["messages"], ensure_ascii=False)


def draft(user, chat, name, text):
    return user.ok("POST", f"/v1/chats/{chat}/files?draft=true", files={"file": (name, text.encode())})


def labels(user, chat):
    change = user.newest_change(chat)
    return [item["label"] for item in user.ok("GET", f"/v1/changes/{change['id']}/items")["items"]]


def test_a_removed_attachment_is_neither_imported_nor_mentioned(user, model):
    chat = user.chat("1003")
    user.upload(chat, "right.csv", HEADER + "Right,Yes\n")
    wrong = user.upload(chat, "wrong.csv", HEADER + "Wrong,No\n")["id"]
    assert user.delete(f"/v1/files/{wrong}").status_code == 204
    assert user.delete(f"/v1/files/{wrong}").status_code == 404
    user.say(chat, "/import")
    assert labels(user, chat) == ["Right"]
    user.say(chat, "What now?")
    assert "right.csv" in sent(model) and "wrong.csv" not in sent(model)


def test_a_file_that_was_read_is_gone_from_everywhere(server, user, model):
    chat = user.chat()
    kept = user.upload(chat, "kept.txt", "The okapi stays.")["id"]
    file = user.upload(chat, "pay.csv", "name,animal\nKim,zebra\nLee,zebra\n")["id"]
    model.script(
        calls("read_file", file_id=file),
        calls("read_file", file_id=kept),
        calls("query_tables", sql="SELECT animal FROM pay"),
        says("Read."),
    )
    read = user.say(chat, "Read these", files=[file]).results
    assert ["zebra" in each for each in read] == [True, False, True]
    assert server.client().delete(f"/v1/files/{file}").status_code == 404
    user.ok("DELETE", f"/v1/files/{file}")

    user.say(chat, "Once more")
    assert "zebra" not in json.dumps(user.say(chat, "/query SELECT animal FROM pay"))
    assert [word in sent(model) for word in ("zebra", "pay.csv", "okapi")] == [False, False, True]
    assert user.get(f"/v1/files/{file}/content").status_code == 404
    assert user.ok("GET", f"/v1/chats/{chat}/search", params={"q": "zebra"})["items"] == []


def test_while_a_run_works_only_an_unsent_file_can_be_deleted(user, model):
    chat, gate = user.chat(), threading.Event()
    used = user.upload(chat, "used.txt", "Used.")["id"]
    model.script(says("Wait", gate))
    with user.sending(chat, "Look at this") as stream:
        later = user.upload(chat, "later.txt", "Later.")["id"]
        assert user.delete(f"/v1/files/{used}").json()["code"] == "chat_busy"
        assert user.delete(f"/v1/files/{later}").status_code == 204
        gate.set()
        stream.rest()
    assert user.get(f"/v1/files/{used}/content").text == "Used."


def test_a_draft_goes_only_with_the_message_that_names_it(user):
    chat = user.chat("1003")
    file = draft(user, chat, "draft.csv", HEADER + "Draft,Yes\n")
    assert file["origin"] == "upload"
    assert "no spreadsheet yet" in user.say(chat, "/import").text
    user.say(chat, "/import", files=[file["id"]])
    assert labels(user, chat) == ["Draft"]
    assert user.delete(f"/v1/files/{file['id']}?if_unsent=true").json()["code"] == "file_in_use"


def test_a_queued_events_attachment_is_hidden_from_the_runs_before_it(user, model):
    gate = threading.Event()
    model.script(says("First", gate), calls("read_file", file_id="none"), says("Second"), says("Third"))
    content = base64.b64encode(b"Of the third.").decode()
    for number, files in enumerate([[], [], [{"name": "third.txt", "content": content}]]):
        event = {"id": str(number), "thread": "t", "text": "Hello there", "attachments": files}
        user.ok("POST", "/v1/inbound", json=event)
    gate.set()
    eventually(lambda: len(model.requests) == 4)
    assert ["third.txt" in sent(model, at) for at in range(4)] == [False, False, False, True]


def test_no_sheet_is_passed_over_in_silence(user):
    chat = user.chat("1003")
    sheets = {"a.csv": HEADER + "A,Yes\n", "odd.csv": "x,y\n1,2\n", "b.csv": HEADER + "B,Yes\n"}
    user.say(chat, "/import", files=[draft(user, chat, *each)["id"] for each in sheets.items()])
    change = user.newest_change(chat)
    assert (labels(user, chat), change["title"]) == (["A", "B"], "Import a.csv, b.csv into rules")
    assert any(each.startswith("odd.csv is not imported.") for each in change["warnings"])

    user.upload(chat, "c.csv", HEADER + "C,Yes\n")
    user.upload(chat, "d.csv", HEADER + "D,Yes\n")
    user.say(chat, "/import")
    assert labels(user, chat) == ["D"]
    assert "d.csv, is imported, and not c.csv." in " ".join(user.newest_change(chat)["warnings"])
