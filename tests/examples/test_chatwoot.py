"""examples/chatwoot, against a mock that validates with Chatwoot's spec. No live Chatwoot takes part."""

import json
import time

import httpx2
import pytest

from deskhand.cli.pack import check
from tests.examples.chatwoot import TOKEN, Chatwoot
from tests.examples.importing import EXAMPLES, checks, counts, diagnose, preview
from tests.features.conversations.analyst import analyses
from tests.support.json_server import json_server
from tests.support.model import calls, says
from tests.support.needs import public_data

PACK = EXAMPLES / "chatwoot"


@pytest.fixture(scope="module")
def spec():
    return public_data("specs/chatwoot-application.yaml")


@pytest.fixture(scope="module")
def mock(spec):
    with json_server(Chatwoot(spec), with_query=True) as running:
        yield running


@pytest.fixture(scope="module")
def server_settings(mock, spec):
    pack = {"DESKHAND_PACK": str(PACK), "CHATWOOT_SPEC": str(spec)}
    return pack | {"CHATWOOT_URL": mock.url, "CHATWOOT_TOKEN": TOKEN}


@pytest.fixture
def chatwoot(mock):
    mock.violations, mock.writes = [], []
    yield mock
    assert mock.violations == []


def rule(name, active=True, **actions):
    listed = [{"action_name": action, "action_params": params} for action, params in actions.items()]
    return {"name": name, "event_name": "message_created", "active": active, "actions": listed}


def test_the_pack_is_sound_with_no_spec_at_hand():
    assert check(PACK, {}, None) == 0


def test_the_pack_agrees_with_the_spec(spec, capsys):
    assert check(PACK, {"CHATWOOT_SPEC": str(spec)}, None) == 0
    assert "warning" not in capsys.readouterr().out


def test_the_mock_notices_what_breaks_the_spec(chatwoot):
    labels = f"{chatwoot.url}/api/v1/accounts/{chatwoot.add_account()}/labels"
    with httpx2.Client(headers={"api_access_token": TOKEN}, trust_env=False) as http:
        for values in ({"title": "aa", "colour": "#fff"}, {"title": "bb", "show_on_sidebar": "yes"}):
            http.post(labels, json=values)
        http.get(f"{labels}/all")
    for cause in ("'colour' was unexpected", "'yes' is not of type 'boolean'", "not in the spec"):
        assert any(cause in each for each in chatwoot.violations)
    chatwoot.violations.clear()


def test_inboxes_bots_and_rules_are_diagnosed(chatwoot, user):
    account = chatwoot.add_account(
        inboxes=[
            {"name": "홈페이지", "greeting_enabled": True, "greeting_message": None},
            {"name": "메일", "working_hours_enabled": True, "enable_auto_assignment": False},
        ],
        agent_bots=[{"name": "안내 봇", "bot_type": "webhook", "outgoing_url": ""}],
        automation_rules=[
            rule("환불 배정", assign_team=["999"], add_label=["환불"]),
            rule("옛 규칙", active=False, assign_team=["999"]),
            rule("빈 규칙"),
        ],
    )
    diagnosis = diagnose(user, account)
    assert checks(diagnosis) == [
        "bot-without-webhook",
        "empty-greeting",
        "no-auto-assignment",
        "rule-label-missing",
        "rule-off",
        "rule-team-missing",
        "rule-without-actions",
        "silent-out-of-hours",
    ]
    [fix] = [finding["fix"] for finding in diagnosis["findings"] if finding["fix"]]
    assert (fix["resource"], fix["action"], fix["values"]) == ("labels", "create", {"title": "환불"})
    assert checks(diagnose(user, chatwoot.add_account())) == ["no-inbox"]
    assert chatwoot.writes == []


def test_a_healthy_account_has_no_findings(chatwoot, user):
    inbox = {
        "name": "Site",
        "greeting_enabled": True,
        "greeting_message": "Hi",
        "enable_auto_assignment": True,
    }
    account = chatwoot.add_account(
        inboxes=[inbox],
        agent_bots=[{"name": "Bot", "outgoing_url": "https://bot.example.com"}],
        teams=[{"id": 7, "name": "Billing"}],
        labels=[{"title": "refund"}],
        automation_rules=[
            rule("In", assign_team=["7"], add_label=["refund"]),
            rule("Out", assign_team=["nil"]),
        ],
    )
    assert checks(diagnose(user, account)) == []


def test_canned_responses_are_imported_once_and_undone(chatwoot, user):
    account = chatwoot.add_account(canned_responses=[{"short_code": "답변0", "content": "예전 답변"}])
    stored, chat = chatwoot.accounts[account]["canned_responses"], user.chat(account)
    before = [dict(each) for each in stored]
    replies = {f"답변{n}": f"{{{{contact.name}}}}님,\n{n}번 안내입니다." for n in range(30)}
    rows = [["단축어", "내용"], *replies.items(), ["빈 답변", ""]]
    assert counts(preview(user, chat, rows)) == {"pending": 30, "quarantined": 1}
    user.approve(chat)
    assert {each["short_code"]: each["content"] for each in stored} == replies
    assert counts(preview(user, user.chat(account), rows)) == {"unchanged": 30, "quarantined": 1}
    assert len(chatwoot.writes) == 30
    user.say(chat, "/undo")
    user.approve(chat)
    assert stored == before


def test_labels_are_imported_once_though_chatwoot_lowers_their_case(chatwoot, user):
    account = chatwoot.add_account()
    rows = [["라벨", "색상", "사이드바 표시"], ["VIP", "#ff0000", "예"], ["환불", "#00ff00", "아니오"]]
    rows.append(["배송 지연", "#0000ff", "예"])
    chat = user.chat(account)
    assert counts(preview(user, chat, rows)) == {"pending": 2, "quarantined": 1}
    user.approve(chat)
    stored = chatwoot.accounts[account]["labels"]
    assert {each["title"]: each["show_on_sidebar"] for each in stored} == {"vip": True, "환불": False}
    assert counts(preview(user, chat, rows)) == {"unchanged": 2, "quarantined": 1}


def test_the_model_is_not_shown_a_bots_token(chatwoot, user, model):
    account = chatwoot.add_account(agent_bots=[{"name": "안내 봇", "access_token": "the-bots-own"}])
    model.script(calls("call_api", method="GET", path=f"/api/v1/accounts/{account}/agent_bots"), says("One."))
    [result] = user.say(user.chat(account), "Which bots are there?").results
    assert ("안내 봇" in result, "the-bots-own" in result) == (True, False)


def test_recent_conversations_are_counted_and_a_missing_answer_becomes_a_canned_response(
    chatwoot, user, model
):
    now, sender = int(time.time()), {"email": "mina@example.com", "phone_number": "+821000001234"}
    recent = [{"status": "resolved", "first_reply_created_at": now * (n < 3)} for n in range(30)]
    account = chatwoot.add_account(
        conversations=[
            *(each | {"last_activity_at": now, "meta": {"sender": sender}} for each in recent),
            *({"status": "open", "last_activity_at": now - 86_400 * days} for days in range(30, 500)),
        ]
    )
    said = [
        {"sender_type": "Contact", "content": "Do you ship abroad? I am on 010-0000-1234."},
        {"sender_type": "AgentBot", "content": "I do not know."},
        {"sender_type": "User", "content": "A difficult customer.", "private": True},
        {"sender_type": "User", "content": "We ship to Japan and Canada for $15."},
    ]
    ids = [each["id"] for each in chatwoot.accounts[account]["conversations"]]
    chatwoot.messages, chatwoot.pages = dict.fromkeys(ids, said), []
    rates = diagnose(user, account)["conversations"]
    assert (rates["total"], rates["handed_off"], rates["resolved"], rates["gap"]) == (30, 3, 27, "")
    assert chatwoot.pages == [1, 2] and rates["outcomes"] == ["resolved", "handed_off"]

    analyses(
        model, calls("call_api", method="GET", path=f"/api/v1/accounts/{account}/conversations/{ids[0]}")
    )
    [cause] = user.say(chat := user.chat(account), "/causes").activities("causes")[0]["causes"]
    assert (cause["count"], cause["remedy"]) == (3, "add")
    user.approve(chat)
    assert chatwoot.accounts[account]["canned_responses"][0]["short_code"] == "Shipping abroad"
    assert "does not say which record" in user.say(chat, f"/conversation {ids[0]}").text
    assert "[masked phone]" in user.say(chat, "Who wrote it?").results[0]
    assert not any(
        each in json.dumps(model.requests) for each in ("mina@", "00001234", "0000-1234", "difficult")
    )
