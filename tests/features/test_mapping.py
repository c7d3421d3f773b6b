"""Importing a sheet whose headers the pack does not know, with no model."""

import random
import secrets

import pytest

from deskhand.features.imports.choices import Choices

SHEET = "번호,구분,고객 안내 글,운영\n1,배송,이틀 걸립니다.,사용\n2,환불,사흘 걸립니다.,중지\n"
MAPPED = (
    'rules title="구분" instruction="고객 안내 글" state="운영" state["사용"]="live" state["중지"]="paused"'
)


def opened(user, sheet=SHEET):
    chat = user.chat("1003")
    user.upload(chat, "sheet.csv", sheet)
    return chat


def chosen(card):
    fields = card["targets"][0]["fields"]
    return {
        each["name"]: card["columns"][each["column"]]["name"] for each in fields if each["column"] is not None
    }


def proposed(user, chat):
    return user.ok("GET", f"/v1/changes/{user.newest_change(chat)['id']}/items")["items"]


@pytest.fixture
def user(server):
    return server.client(f"user-{secrets.token_hex(4)}", ["1003"])


def test_unknown_headers_get_a_card_with_guesses_and_a_command_that_works(user):
    chat = opened(user)
    events = user.say(chat, "/import rules")
    [card] = events.activities("mapping")
    assert (chosen(card), card["remembered"]) == ({"title": "구분", "instruction": "고객 안내 글"}, False)
    assert card["columns"][3]["values"] == ["사용", "중지"]
    user.say(chat, events.text.splitlines()[-1].strip())
    assert [item["label"] for item in proposed(user, chat)] == ["배송", "환불"]


def test_similar_headers_and_known_values_pick_the_resource(user):
    chat = opened(user, "Article name,Full answer text,Folders,Now\nHours,We open at nine.,Shop,published\n")
    [card] = user.say(chat, "/import").activities("mapping")
    assert card["targets"][0]["resource"] == "knowledge"
    assert chosen(card) == {
        "title": "Article name",
        "body": "Full answer text",
        "folder": "Folders",
        "state": "Now",
    }


def test_constants_and_mapped_values_are_written_and_offered_again_to_that_user_alone(user, server):
    chat = opened(user)
    user.say(chat, f'/import {MAPPED} handoff:="Says \\"agent\\"" condition="운영"')
    written = [
        [item["after"][name] for name in ("state", "condition", "handoff")] for item in proposed(user, chat)
    ]
    assert written == [["live", "사용", 'Says "agent"'], ["paused", "중지", 'Says "agent"']]

    reordered = "운영,구분,번호,고객 안내 글\n사용,교환,1,교환은 무료입니다.\n"
    [card] = user.say(opened(user, reordered), "/import").activities("mapping")
    fields = {each["name"]: each for each in card["targets"][0]["fields"]}
    assert (card["remembered"], chosen(card)["state"]) == (True, "운영")
    assert (fields["state"]["values"], fields["handoff"]["constant"]) == (
        {"사용": "live", "중지": "paused"},
        'Says "agent"',
    )
    other = server.client(f"user-{secrets.token_hex(4)}", ["1003"])
    assert not other.say(opened(other), "/import").activities("mapping")[0]["remembered"]


def test_headers_that_fit_are_imported_as_ever_with_a_note_of_the_earlier_mapping(user):
    chat = opened(user, "Inquiry type,Reply,Draft\nHours,At nine.,At ten.\n")
    user.say(chat, '/import rules instruction="Draft"')
    user.say(chat, "/import")
    assert proposed(user, chat)[0]["after"]["instruction"] == "At nine."
    assert any("/map" in each for each in user.newest_change(chat)["warnings"])
    assert chosen(user.say(chat, "/map").activities("mapping")[0])["instruction"] == "Draft"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('rules title="구분" instruction="고객 안내 글" state:="on"', "is not one of"),
        (f'{MAPPED} state["사용"]="on"', "is not one of"),
        (f'{MAPPED} colour:="red"', "has no field 'colour'"),
        (f'{MAPPED} title:="x"', "either a column or a constant"),
        (f'{MAPPED} handoff["a"]="b"', "handoff has no column"),
        ('state:="live"', "need the resource's name"),
        ('rules title="없는 열"', "has no column '없는 열'"),
    ],
)
def test_a_wrong_mapping_names_its_cause_and_proposes_nothing(user, arguments, cause):
    events = user.say(opened(user), f"/import {arguments}")
    assert cause in events.text
    assert not events.activities("change_set")


def test_any_text_survives_the_command():
    chance = random.Random(17)

    def text():
        return "".join(
            chance.choices(['"', "\\", "“", "]", "[", "=", ":", " ", "\n", "a", "값"], k=chance.randint(1, 6))
        )

    for _ in range(500):
        choices = Choices("rules", {"a.b": text(), "c": None}, {"d": text()}, {"a.b": {text(): text()}})
        assert Choices.parse(choices.arguments()) == choices
