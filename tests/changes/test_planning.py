"""Every row of a sheet becomes an item, converted and compared by code."""

import random

import pytest

from tests.changes.job import book_of, counts, rules, saved, table, titles


def test_rows_are_created_updated_or_left_and_a_second_import_writes_nothing(stored_job, desk):
    job = stored_job
    job.add(title="환불", instruction="old", priority=1)
    job.add(title="Delivery  Time", instruction="same", condition=None)
    job.add(title="교환", instruction="x", condition="개봉")
    sheet = table(
        [" TITLE", "Instruction", "condition"],
        ["환불", "new", ""],
        ["delivery time", "same", ""],
        ["교환", "x", ""],
    )
    update, same, create = job.items(job.preview(sheet))
    assert (update["action"], update["body"], update["changed"]) == (
        "update",
        {"instruction": "new"},
        ["instruction"],
    )
    assert (update["before"]["instruction"], update["after"]["priority"]) == ("old", 1)
    assert (same["status"], create["action"]) == ("unchanged", "create")
    job.approve()
    again = job.preview(sheet)
    assert (counts(again), again["can"]["approve"], len(desk.writes)) == ({"unchanged": 3}, False, 2)


def test_text_is_posted_as_shown_and_other_types_by_value(job, desk):
    header = ["title", "instruction", "code", "priority", "live"]
    job.imported(table(header, ["9100000000000000017", "안녕\n하세요", "04524", "12", "FALSE"]))
    assert desk.writes[0].body == dict(
        zip(header, ["9100000000000000017", "안녕\n하세요", "04524", 12, False], strict=True)
    )


def test_a_bad_row_is_set_aside_with_its_place_and_the_rest_go_on(job):
    rows = [
        ["a", "x", 1],
        ["b", "#N/A", 1],
        ["c", "x", "high"],
        ["d", "x" * 2001, 1],
        ["A ", "y", 1],
        [None, "x", 1],
    ]
    change = job.imported(saved(book_of(FAQ=[["title", "instruction", "priority"], *rows])))
    assert (change["status"], job.titles()) == ("applied", ["a"])
    set_aside = job.items(change, status="quarantined")
    assert [
        (item["source"], item["problems"][0]["cell"], item["problems"][0]["column"]) for item in set_aside
    ] == [
        ([{"sheet": "FAQ", "row": int(cell[1])}], cell, column)
        for cell, column in [
            ("B3", "instruction"),
            ("C4", "priority"),
            ("B5", "instruction"),
            ("A6", "title"),
            ("A7", "title"),
        ]
    ]
    assert "same key as FAQ row 2" in set_aside[3]["reason"]


def test_what_is_left_out_is_named(job):
    rows = [["title", "instruction", "memo"], ["shown", "x", "m"], ["hidden", "x", "m"]]
    book = book_of(
        FAQ=rows, Old=rows, Prices=[["item", "price"], ["a", 1]], More=[["name", "text"], ["n", "t"]]
    )
    book["FAQ"].row_dimensions[3].hidden, book["Old"].sheet_state = True, "hidden"
    change = job.preview(saved(book))
    assert [(item["resource"], item["status"]) for item in job.items(change)] == [
        ("rules", "pending"),
        ("rules", "skipped"),
        ("notes", "pending"),
    ]
    for named in (
        "Hidden sheets are not imported: Old",
        "hidden rows",
        "not imported: memo",
        "Sheet Prices is not",
    ):
        assert named in " ".join(change["warnings"])
    job.approve(job.revise(change, include=[1]))
    assert job.titles() == ["hidden", "shown"]


def test_what_the_api_respells_is_not_written_again(stored_job, desk):
    desk.respell = lambda record: (
        record | {name: record[name].lstrip("#").lower() for name in ("title", "code")}
    )
    sheet = table(["title", "instruction", "code"], ["#Red", "x", "#FF0000"])
    stored_job.imported(sheet)
    assert counts(stored_job.preview(sheet)) == {"unchanged": 1}


@pytest.mark.parametrize(
    ("sheet", "command", "cause"),
    [
        (None, "/import", "no spreadsheet yet"),
        ("line,n\na,1\n", "/import logs", "gives it no `key`"),
        (rules(1), "/import nothing", "The resources are: rules"),
        ("이름,값\na,1\n", "/import rules", "It has: 이름, 값"),
        ("title,instruction,Title\na,b,c\n", "/import", "Columns A and C"),
        (None, "/export", "rules, notes"),
    ],
)
def test_what_cannot_be_done_says_why(job, sheet, command, cause):
    if sheet:
        job.upload(sheet)
    events = job.say(command)
    assert (cause in events.text, events.activities("change_set")) == (True, [])


def test_the_models_mapping_is_checked_and_a_better_one_replaces_it(job):
    file = job.upload(table(["유형", "멘트", "메모"], ["환불", "안내", "내부용"]))

    def mapped(**mapping):
        return "propose_import", {"file_id": file["id"], "resource": "rules", "mapping": mapping}

    results = job.use(
        mapped(유형="title"),
        mapped(title="유형", instruction="답변"),
        mapped(title="유형", instruction="메모"),
        mapped(title="유형", instruction="멘트"),
    )
    assert ("from field to column" in results[0], "Its columns: 유형, 멘트, 메모" in results[1]) == (
        True,
        True,
    )
    changes = job.user.ok("GET", f"/v1/chats/{job.chat}/changes")["items"]
    assert [change["status"] for change in changes] == ["proposed", "rejected"]
    job.approve()
    assert job.records()[0]["instruction"] == "안내"


def test_what_the_model_is_sent_does_not_grow_with_the_rows(job, model):
    sizes = []
    for count in (20, 1200):
        each = job.another()
        file = each.upload(rules(count) + "".join(f"no reply {number},\n" for number in range(count)))
        model.reset()
        [result] = each.use(("propose_import", {"file_id": file["id"], "resource": "rules"}))
        assert f"{count} to create, {count} quarantined" in result
        assert counts(each.newest()) == {"pending": count, "quarantined": count}
        sizes.append(sum(model.sizes))
    assert sizes[1] - sizes[0] < 100


@pytest.mark.parametrize("seed", range(6))
def test_every_row_belongs_to_one_item_and_no_key_is_written_twice(job, desk, seed):
    chance, expected, sheets = random.Random(seed), set(), {}
    for title in chance.sample(titles(40), 12):
        job.add(title=title, instruction=chance.choice(["안내", "old"]))
    for name in ("하나", "Two"):
        sheets[name] = [["title", "instruction", "priority"]]
        for number in range(2, chance.randint(20, 60)):
            cells = [[*titles(40), None, "#REF!"], ["안내", "안내", "new", None], [1, 1, 2, -1, "high"]]
            blank = chance.random() < 0.1
            sheets[name].append([] if blank else [chance.choice(options) for options in cells])
            expected |= set() if blank else {(name, number)}
    book = book_of(**sheets)
    for name, number in chance.sample(sorted(expected), 4):
        book[name].row_dimensions[number].hidden = True
    change = job.imported(saved(book))
    items = job.items(change)
    assert sorted((source["sheet"], source["row"]) for item in items for source in item["source"]) == sorted(
        expected
    )
    assert (change["status"], change["counts"]["done"]) == ("applied", len(desk.writes))
    assert len(set(job.titles())) == len(job.titles())
    assert job.report(change)["rules"].max_row == len(expected) + 1
    assert job.preview(saved(book))["counts"]["pending"] == 0
