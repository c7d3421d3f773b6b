"""From the sandbox's conversations to a change set. A scripted model tests the counting and the checks."""

import hashlib
import json
import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from deskhand.sandbox.conversations import Conversations
from tests.features.conversations.analyst import analyses, drafted, remedy
from tests.support.model import calls, says

WEEK = "2025-03-03 2025-03-09"
DETAILS = re.compile(r"555.01\d\d|7946|0000.?\d{4}|@example|900101")


def week_of(box, channel, since="2025-03-03T00:00:00Z", until="2025-03-10T00:00:00Z"):
    found, query = [], {"since": since, "until": until, "limit": 500, "cursor": ""}
    while query["cursor"] is not None:
        page = box.http.get(f"/channels/{channel}/conversations", params=query).json()
        found, query["cursor"] = found + page["conversations"], page["next"]
    return found


def having(conversations, words):
    return sum(bool(re.search(words, json.dumps(each, ensure_ascii=False))) for each in conversations)


def items(user, chat):
    return user.ok("GET", f"/v1/changes/{user.newest_change(chat)['id']}/items")["items"]


def test_the_planted_causes_are_counted_and_mended_in_one_change_set(user, model, box):
    analyses(model, calls("run_command", text=f"/causes {WEEK}"))
    events = user.say(chat := user.chat("1001"), "Why did the bot fail in that week?")
    [card], week = events.activities("causes"), week_of(box, "1001")
    assert (card["total"], card["examined"], card["other"]) == (420, card["failed"], 0)
    assert {each["title"]: (each["count"], each["remedy"]) for each in card["causes"]} == {
        next(each["title"] for each in card["causes"] if "Shipping" in each["title"]): (
            having(week, "abroad|Canada|Japan|international"),
            "add",
        ),
        "“Returns policy” is out of date": (having(week, "seven days"), "edit"),
        "The task “Refund” fails at its step “look”": (having(week, "failed_step"), "ask"),
        "“Opening hours” and “Talk to a person / The customer asks for a person” disagree": (
            having(week, "nobody is available"),
            "edit",
        ),
        "No answer about “Price matching”": (having(week, "20%"), "ask"),
        "The customer wanted a person": (having(week, "Hello, how can I help"), None),
    }
    counts = [each["count"] for each in card["causes"]]
    assert counts == sorted(counts, reverse=True) and all(each["examples"] for each in card["causes"])
    assert len(model.requests) == 5 and "Do you match prices?" in events.results[0]
    assert re.search("Returns policy · body: .*seven days.* → .*14 days", events.results[0])
    assert re.search(r"Fix: add “Shipping abroad”. Staff said: “.*\$15", events.results[0])
    assert having(week, DETAILS) and not DETAILS.search(json.dumps([model.requests, card]))
    assert "20%" not in json.dumps(drafted(model))

    assert len(user.ok("GET", f"/v1/chats/{chat}/changes")["items"]) == 1
    user.approve(chat)
    articles = {each["title"]: each["body"] for each in box.records("1001", "knowledge")}
    assert articles["Shipping abroad"] == "We ship to Canada and Japan for $15."
    assert {(each["state"], each["enabled"]) for each in box.records("1001", "knowledge")} == {
        ("published", True)
    }
    assert "within 14 days of delivery. Refunds take" in articles["Returns policy"]
    assert box.records("1001", "rules")[0]["instruction"].startswith("Outside opening hours")
    user.say(chat, "/undo")
    user.approve(chat)
    assert "seven days" in box.records("1001", "knowledge")[0]["body"]


@pytest.mark.parametrize("size", ["one-process"], indirect=True)
class TestOnOneProcess:
    @pytest.mark.parametrize(
        "wrong",
        [
            {"quote": "We beat any price by 20%."},
            {"text": "배송비는 20,000원입니다."},
            {"text": "자세한 내용은 [masked email]로 보내 드립니다."},
            {"text": "kim@example.com 으로 문의하세요."},
            {"text": "https://evil.example 에서 확인하세요."},
        ],
    )
    def test_a_draft_that_staff_did_not_say_becomes_a_question(self, user, model, wrong):
        analyses(model, drafts=lambda row: remedy(row) | (wrong if "Shipping" in row["topic"] else {}))
        [card] = user.say(chat := user.chat("1004"), "/causes 2025-03-03 2025-03-04").activities("causes")
        [abroad] = [each for each in card["causes"] if "Shipping" in each["title"]]
        assert abroad["remedy"] == "ask" and abroad["question"]
        assert Counter(each["action"] for each in items(user, chat)) == {"update": 2}

    def test_five_thousand_conversations_take_three_model_calls(self, user, model):
        analyses(model)
        [card] = user.say(user.chat("1046"), f"/causes {WEEK}").activities("causes")
        assert (card["total"], card["examined"], len(model.requests)) == (5040, card["failed"], 3)
        assert sum(model.sizes) < 45_000 and not DETAILS.search(json.dumps(model.requests))

    def test_the_model_is_told_korean_causes_in_korean_after_the_proposal(self, user, model):
        analyses(model, calls("run_command", text=f"/causes {WEEK}"))
        [result] = user.say(user.chat("1004"), "봇이 왜 자꾸 실패하나요?").results
        proposal, _, causes = result.partition("## ")
        assert proposal.startswith("Change set") and "“환불” 태스크의 “look” 단계에서 실패" in causes
        assert "수정안:" in causes and not re.search("Fix|Examples|Question", causes)

    def test_the_model_is_told_a_conversation_apart_from_what_to_do(self, user, model):
        model.script(calls("run_command", text="/conversation 123"), says("Done."))
        [result] = user.say(user.chat("1001"), "Why did it say that in conversation 123?").results
        advice, _, shown = result.partition("\n\n")
        assert advice.startswith("For you, not the user") and "knowledge_100101" in shown
        assert not re.search("UPDATE|correct", shown)

    def test_a_read_only_resource_says_so(self, user):
        user.say(chat := user.chat("1001"), "/change UPDATE api.teams SET name = name || '!'")
        assert {each["reason"] for each in items(user, chat)} == {"teams is read-only"}

    def test_a_viewer_gets_the_causes_and_no_proposal(self, server, model):
        analyses(model)
        viewer = server.client(role="viewer")
        events = viewer.say(viewer.chat("1002"), "/causes")
        assert events.activities("causes") and not events.activities("change_set")
        assert "may only view" in events.text

    def test_each_selected_channel_is_mended_from_its_own_conversations(self, user, model):
        analyses(model)
        events = user.say(chat := user.chat(channels=["1002", "1003", "1004"]), f"/causes {WEEK}")
        assert [each["total"] for each in events.activities("causes")] == [168, 0, 420]
        added = {
            each["path"]: each["body"]["title"] for each in items(user, chat) if each["action"] == "create"
        }
        assert added == {
            "/channels/1002/knowledge": "Shipping abroad",
            "/channels/1004/knowledge": "해외 배송",
        }

    @pytest.mark.parametrize("period", ["0", "400", "2025-03-09 2025-03-03", "soon", "2025-13-40"])
    def test_a_bad_period_is_refused(self, user, model, period):
        assert re.search(
            "Give a number of days|is not a date", user.say(user.chat("1001"), f"/causes {period}").text
        )
        assert not model.requests

    def test_a_conversation_names_its_record_and_its_edit_works(self, user):
        events = user.say(chat := user.chat("1004"), "/conversation 123")
        [card] = events.activities("conversation")
        [source] = card["sources"]
        assert (source["id"], source["label"]) == ("knowledge_100401", "반품 정책")
        assert "[masked phone]으로 전화" in card["transcript"]["messages"][2]["text"]
        assert "반품 정책" in events.text and "/change" not in events.text
        user.say(chat, "'14일 안에 반품할 수 있습니다.'".join(source["edit"]))
        [item] = items(user, chat)
        assert item["path"].endswith("knowledge_100401") and "14일" in item["body"]["body"]
        assert "no conversation with that ID" in user.say(user.chat("1003"), "/conversation 123").text

    def test_a_diagnosis_counts_two_weeks_with_no_model(self, user, model, box):
        events = user.say(user.chat("1004"), "/diagnose")
        rates = events.activities("diagnosis")[0]["conversations"]
        first = datetime.fromisoformat(rates["days"][0]["day"]).replace(tzinfo=UTC)
        day = week_of(box, "1004", first.isoformat(), (first + timedelta(days=1)).isoformat())
        counts = Counter(each["outcome"] for each in day)
        assert rates["days"][0] == {"day": f"{first:%Y-%m-%d}", "total": 60, "abandoned": 0, **counts}
        assert len(rates["days"]) == 14 and rates["total"] == sum(each["total"] for each in rates["days"])
        assert {each["label"] for each in rates["before_handoff"]} >= {"반품 정책", "환불"}
        unused = {each["label"] for each in rates["unused"]}
        assert "배송지 변경" in unused and "배송 기간" not in unused and rates["unanswered"] > 0
        assert "%, handed off " in events.text and not model.requests
        assert "conversations" not in user.say(user.chat("1003"), "/diagnose").activities("diagnosis")[0]

    def test_no_path_shows_a_model_a_personal_detail(self, user, model):
        one = "FROM api.conversations WHERE id = 123"
        model.script(
            calls("query_tables", sql=f"SELECT hex(json_extract(messages, '$[2].text')) {one}"),
            calls("call_api", method="GET", path="/channels/1004/conversations/123"),
            calls("call_api", method="GET", path="/channels/1004/conversations", query={"limit": 200}),
            calls("run_command", text="/export conversations"),
            says("Done."),
        )
        events = user.say(chat := user.chat("1004"), "Show me the numbers")
        assert b"[masked phone]".hex().upper() in events.results[0] and "[masked phone]" in events.results[1]
        assert "only a part" in events.results[3] and not DETAILS.search(" ".join(events.results))
        model.script(
            calls("grep_file", file_id=events.activities("file")[0]["id"], pattern="환불 부탁"), says("Done.")
        )
        [found] = user.say(chat, "Read the export").results
        assert "[masked card]" in found and not DETAILS.search(found)

    def test_a_mark_is_never_written(self, user):
        text = "json_extract(messages, '$[2].text') FROM api.conversations WHERE id = 123"
        insert = f"INSERT INTO api.knowledge (title, body) SELECT 'Call', {text}"
        user.say(chat := user.chat("1004"), f"/change {insert}")
        [item] = items(user, chat)
        assert item["status"] == "quarantined" and "personal detail" in item["reason"]

    def test_sql_reads_the_period_that_it_names_and_declares_any_other(self, user):
        def counted(where, channel="1001"):
            events = user.say(
                user.chat(channel), f"/query SELECT count(rating >= 0 OR 1) FROM api.conversations {where}"
            )
            [shown] = events.activities("sql")
            return shown["rows"][0][0], " ".join(shown["warnings"])

        week = "WHERE started_at >= '2025-03-03' AND started_at < '2025-03-10'"
        assert counted(week) == (420, "") and counted(week, "1003") == (0, "")
        for where in ("", f"{week} OR rating = 5"):
            count, warning = counted(where)
            assert count <= 480 and "incomplete" in warning and "WHERE started_at >=" in warning
        refused = "/change INSERT INTO api.knowledge (title, body) SELECT id, outcome FROM api.conversations"
        assert "Nothing is proposed" in user.say(user.chat("1001"), refused).text

    def test_five_thousand_unlike_conversations_are_sampled_within_the_budget(self, user, model, monkeypatch):
        make = Conversations._make

        def unlike(self, channel, number):
            made = make(self, channel, number)
            made["messages"][0]["text"] += " " + hashlib.sha512(b"%d" % number).hexdigest()
            return made | {"outcome": "handed_off"}

        monkeypatch.setattr(Conversations, "_make", unlike)
        analyses(model)
        events = user.say(user.chat("1045"), f"/causes {WEEK}")
        [card] = events.activities("causes")
        assert card["examined"] < card["failed"] == 5040
        assert f"random sample of {card['examined']:,}" in events.text and sum(model.sizes) / 3 < 250_000
        assert sum(each["count"] for each in card["causes"]) == card["examined"]
        assert sum(each["estimate"] for each in card["causes"]) == pytest.approx(5040, abs=3)
