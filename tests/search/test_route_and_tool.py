"""Keyword search through a real server, on both sizes."""

import re
import unicodedata

import pytest
import sqlalchemy as sa

from deskhand.storage.database import Database
from deskhand.storage.search_tables import search_parts
from tests.files.making import pdf, xlsx
from tests.support.model import Turn, calls, last_output
from tests.support.sandbox import sandbox


@pytest.fixture(scope="module")
def box(size, tmp_path_factory):
    """A new one for each size, since these tests add records."""
    with sandbox(tmp_path_factory.mktemp("sandbox")) as running:
        yield running


def found(user, chat, q, **filters):
    return user.ok("GET", f"/v1/chats/{chat}/search", params={"q": q, **filters})["items"]


def test_hits_keep_their_page_row_or_line(user):
    chat = user.chat()
    manual = user.upload(chat, "manual.pdf", pdf([["Welcome."], ["Refunds take five days."], ["Bye."]]))
    rows = [["Question", "Answer"], ["Shipping?", "Two days"], ["Warranty?", "One year"]]
    sheet = user.upload(chat, "faq.xlsx", xlsx(rows))
    user.upload(chat, "notes.md", "Filler text. " * 40 + "\n\n# Parking\nBehind the building.\n")

    [hit] = found(user, chat, "how long does a refund need")
    assert (hit["file_id"], hit["name"], hit["page"]) == (manual["id"], "manual.pdf", 2)
    assert hit["text"] == "Refunds take five days." and 0 < hit["score"] <= 1
    [hit] = found(user, chat, "warranty")
    assert (hit["file_id"], hit["page"], hit["row"]) == (sheet["id"], None, 3)
    assert hit["text"] == "Question: Warranty? | Answer: One year"
    assert found(user, chat, "parking")[0]["line"] == 3

    assert len(found(user, chat, "days")) == 2
    for filters in ({"kind": "pdf"}, {"file_id": manual["id"]}, {"page": 2}):
        assert [hit["name"] for hit in found(user, chat, "days", **filters)] == ["manual.pdf"]
    assert {hit["name"] for hit in found(user, chat, ["parking", "warranty"])} == {"notes.md", "faq.xlsx"}


def test_korean_is_found_whatever_its_particles_spacing_and_form(user):
    chat = user.chat()
    user.upload(chat, "배송.txt", "배송비는 삼천 원이며 도서 지역은 따로 받습니다.")
    user.upload(chat, "환불.txt", "환불은 영업일 기준으로 사흘이 걸립니다. 책을 보내 주세요.")
    for query in ("환불이 언제 되나요", "환불기간", unicodedata.normalize("NFD", "환불"), "책"):
        assert found(user, chat, query)[0]["name"] == "환불.txt", query


def test_the_best_seven_come_first_and_a_query_is_only_words(user):
    chat = user.chat()
    assert found(user, chat, "anything") == []
    user.upload(chat, "a.csv", "No,Text\n" + "".join(f"{n},apple {'pie ' * n}\n" for n in range(30)))
    hits = found(user, chat, "apple")
    assert [hit["row"] for hit in hits] == list(range(2, 9))
    assert len(found(user, chat, "apple", limit=20)) == 20
    for query in ('"apple', "apple AND -(", "terms:apple*", "apple\0"):
        assert found(user, chat, query) == hits
    assert found(user, chat, "?!") == []


def test_bad_requests_name_their_cause(user):
    path = f"/v1/chats/{user.chat()}/search"
    for params, said in (
        ({}, "q: Field required"),
        ({"q": "  "}, "1 to 5 queries"),
        ({"q": list("abcdef")}, "1 to 5 queries"),
        ({"q": "a" * 1001}, "1,000 characters"),
        ({"q": "a", "limit": 0}, "limit"),
        ({"q": "a", "kind": "video"}, "pdf, docx, rules, knowledge"),
        ({"q": "a", "metadata": "[1"}, "metadata"),
    ):
        reply = user.get(path, params=params)
        assert reply.status_code == 422 and said in reply.json()["detail"], reply.text


def test_nothing_is_found_outside_the_chat(server, user):
    chat, other = user.chat(), server.client()
    file = user.upload(chat, "secret.txt", "The launch is in March.")["id"]
    assert found(user, chat, "launch")
    assert other.get(f"/v1/chats/{chat}/search", params={"q": "launch"}).status_code == 404
    for client in (user, other):
        elsewhere = client.chat()
        assert found(client, elsewhere, "launch") == []
        params = {"q": "launch", "file_id": file}
        assert client.get(f"/v1/chats/{elsewhere}/search", params=params).status_code == 404


def test_a_channels_records_are_current_and_can_be_cited(user, box):
    chat = user.chat("1001")
    record = box.create("1001", "knowledge", title="Zebra / rental", body="Nine coins a day.", folder="Zoo")
    box.create("1002", "knowledge", title="Zebra sale", body="Another customer's text.")
    [hit] = found(user, chat, "zebra")
    assert (hit["name"], hit["kind"], hit["record_id"]) == ("Zebra / rental", "knowledge", record["id"])
    assert user.get(f"/v1/files/{hit['file_id']}/content").text == "Zebra / rental\nNine coins a day."
    assert found(user, chat, "zebra", metadata='{"Folder": "zoo"}') == [hit]
    assert found(user, chat, "zebra", metadata='{"folder": "Farm"}') == []
    assert found(user, chat, "zebra", kind="rules") == []

    path = f"/channels/1001/knowledge/{record['id']}"
    box.http.patch(path, json={"body": "Ten coins a day."}).raise_for_status()
    [edited] = found(user, chat, "zebra")
    assert "Ten coins" in edited["text"]
    assert "Nine coins" in user.get(f"/v1/files/{hit['file_id']}/content").text
    box.http.delete(path).raise_for_status()
    assert found(user, chat, "zebra") == []


def test_a_lost_grant_ends_the_search_of_that_channel(server, box):
    box.create("1003", "knowledge", title="Okapi", body="Shy.")
    before = server.client("moved", channels=["1003"])
    chat = before.chat("1003")
    before.upload(chat, "mine.txt", "An okapi of my own.")
    assert len(found(before, chat, "okapi")) == 2
    reply = server.client("moved", channels=["1001"]).ok("GET", f"/v1/chats/{chat}/search?q=okapi")
    assert [hit["name"] for hit in reply["items"]] == ["mine.txt"]
    assert not reply["complete"] and "no access to channel 1003" in reply["gaps"][0]


def test_the_model_can_open_each_place_that_it_is_given(user, model, box):
    chat = user.chat("1004")
    box.create("1004", "knowledge", title="Lemur care", body="Feed a lemur twice a day.")
    user.upload(chat, "zoo.pdf", pdf([["Cover"], ["A lemur sleeps a lot."]]))
    user.upload(
        chat, "zoo.xlsx", xlsx([["Animal", "Legs"], ["Hen", 2]], More=[["Pet", "Legs"], ["Lemur", 4]])
    )

    def open_all(request):
        places = re.findall(r"file_id (\w+).*\(start=(\d+)\)", last_output(request))
        return Turn(calls=[("read_file", {"file_id": id, "start": int(at), "limit": 1}) for id, at in places])

    model.script(calls("search_knowledge", queries=["lemur", "여우원숭이"]), open_all)
    hits, *opened = user.say(chat, "lemurs?").results
    assert "page 2" in hits and 'sheet "More" row 2' in hits and "the channel's knowledge" in hits
    assert len(opened) == 3 and all("lemur" in text.lower() for text in opened)
    assert "No close match" not in hits

    model.script(calls("search_knowledge", queries="xylophone"))
    assert user.say(chat, "and this?").results[0].startswith("[No passage matches.")


@pytest.mark.parametrize(
    ("query", "is_close"),
    [("Is the xylophone in a red case?", False), ("the refunded orders", True), ("배송비는 얼마", True)],
)
def test_passages_that_share_only_a_stray_word_are_called_no_close_match(user, model, query, is_close):
    user.upload(chat := user.chat(), "notes.txt", "The refund of an order is quick. 배송비가 있습니다.")
    model.script(calls("search_knowledge", queries=query))
    [result] = user.say(chat, "Look it up").results
    assert "The refund" in result and result.startswith("[No close match") != is_close


def test_long_passages_fit_one_tool_result(user, model):
    chat = user.chat()
    user.upload(chat, "긴 글.txt", "".join(f"{n} {'환불 안내입니다. ' * 190}\n\n" for n in range(9)))
    model.script(calls("search_knowledge", queries=["환불"]))
    [output] = user.say(chat, "환불?").results
    assert "[7] " in output and "[8] " not in output and len(output.encode()) < 14_000


async def test_passages_go_with_their_chat(server, user):
    chat = user.chat()
    file = user.upload(chat, "gone.txt", "Soon forgotten.")["id"]
    assert found(user, chat, "forgotten")
    db, query = Database(server.database_url), sa.select(search_parts).filter_by(file_id=file)
    assert await db.read(lambda connection: connection.execute(query).all())
    user.ok("DELETE", f"/v1/chats/{chat}")
    assert not await db.read(lambda connection: connection.execute(query).all())
    db.close()
