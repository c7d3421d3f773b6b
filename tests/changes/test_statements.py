"""`/query`, `/change` and `/replace` through a real server, against an API that counts its writes."""

import json
import unicodedata

import pytest

from tests.changes.job import counts, table
from tests.files.making import pdf
from tests.support.model import Turn


def rows(job, sql):
    [shown] = job.say(f"/query {sql}").activities("sql")
    assert "error" not in shown, shown["error"]
    return shown["rows"]


def proposed(job, sql, command="/change"):
    events = job.say(f"{command} {sql}")
    assert events.activities("change_set"), events.text
    return job.newest()


def change(sql, **more):
    return "propose_changes", {"sql": sql, **more}


def add_rules(job, *titles, **values):
    return [job.add(title=title, **{"instruction": "안내", **values}) for title in titles]


def bodies(job):
    return [write.body for write in job.desk.writes]


def test_an_update_is_previewed_applied_and_undone(stored_job):
    job = stored_job
    add_rules(job, "봄맞이 할인", unicodedata.normalize("NFD", "봄맞이 배송"), "환불")
    start = [dict(record) for record in job.records()]
    preview = proposed(job, "UPDATE api.rules SET live = false WHERE title LIKE '%봄맞이%'")
    assert (counts(preview), preview["warnings"], job.desk.writes) == ({"pending": 2}, [], [])
    assert job.approve()["status"] == "applied"
    assert json.dumps(bodies(job)) == '[{"live": false}, {"live": false}]'
    assert rows(job, "SELECT live, count(*), _channel FROM rules GROUP BY 1") == [
        [0, 2, job.channel],
        [1, 1, job.channel],
    ]
    job.say("/undo")
    job.approve()
    assert job.records() == start


def test_a_query_has_every_field_but_the_hidden_ones(job):
    job.add("notes", name="Ä", secret="s3cret", extra={"Secret": "deep", "n": [1]}, big=2**70)
    events = job.say("/query ```sql\nSELECT * -- all of it\nFROM api.notes WHERE lower(name) = 'ä'\n```")
    [shown] = events.activities("sql")
    assert shown["columns"] == ["id", "name", "text", "rule_id", "extra", "big", "_channel"]
    assert shown["rows"][0][1:6] == ["Ä", None, None, '{"n":[1]}', str(2**70)]
    assert shown["resources"] == ["notes"] and "| id | name |" in events.text
    assert "no such column: secret" in job.say("/query SELECT secret FROM api.notes").text


def test_a_replacing_write_keeps_the_values_that_the_statement_left_alone(job):
    name = unicodedata.normalize("NFD", "안내")
    job.add("notes", name=name, text="a", rule_id=2**70, secret="s3cret")
    proposed(job, "UPDATE api.notes SET text = 'b', rule_id = rule_id, name = name")
    job.approve()
    assert bodies(job) == [{"name": name, "text": "b", "rule_id": 2**70, "secret": "s3cret"}]


def test_values_that_a_field_cannot_take_quarantine_their_rows(job):
    add_rules(job, "id", "number", "channel", "good", "flag")
    statements = [
        "UPDATE api.rules SET id = 0 WHERE title = 'id'",
        "UPDATE api.rules SET priority = 'high' WHERE title = 'number'",
        "UPDATE api.rules SET _channel = 'other' WHERE title = 'channel'",
        "UPDATE api.rules SET priority = '1,200', code = 7 WHERE title = 'good'",
        "UPDATE api.rules SET live = 'perhaps' WHERE title = 'flag'",
    ]
    items = job.items(proposed(job, ";\n".join(statements)))
    assert [(item["label"], item["status"]) for item in items] == [
        *((label, "quarantined") for label in ("id", "number", "channel")),
        *(("good", "pending"), ("flag", "quarantined")),
    ]
    assert items[0]["reason"] == "id is read-only" and items[3]["body"] == {"code": "7", "priority": 1200}


def test_an_insert_keeps_its_source_row_and_runs_twice_for_nothing(job):
    job.upload(
        table(["Product", "Q", "A", "Retired"], ["A", "q1", "a1", ""], ["B", "q2", "a2", "y"]), "faq.csv"
    )
    sql = (
        "INSERT INTO api.rules (title, instruction, _row) "
        "SELECT product || ': ' || q, a, _row FROM faq WHERE retired IS NULL"
    )
    [item] = job.items(proposed(job, sql))
    assert item["body"] == {"title": "A: q1", "instruction": "a1"} and item["source"][0]["row"] == 2
    job.approve()
    assert counts(proposed(job, sql)) == {"unchanged": 1} and len(job.desk.writes) == 1


def test_an_item_from_a_document_names_its_page(job):
    job.upload(pdf([["Returns take 30 days."], ["Delivery is free."]]), "manual.pdf")
    sql = "INSERT INTO api.rules (title, instruction, _row) SELECT 'Page ' || page, text, _row FROM manual"
    sheets = [item["source"][0]["sheet"] for item in job.items(proposed(job, sql))]
    assert sheets == ["manual.pdf (p. 1)", "manual.pdf (p. 2)"]


def test_trimming_is_a_change_that_can_be_undone(job):
    add_rules(job, "a ", "b")
    assert counts(proposed(job, "UPDATE api.rules SET title = trim(title)")) == {"pending": 1}
    job.approve()
    assert job.titles() == ["a", "b"]
    job.say("/undo")
    job.approve()
    assert job.titles() == ["a ", "b"]


def test_the_preview_warns_of_surprises(job):
    add_rules(job, "a", "b", "c", condition="always")
    job.records()[0]["live"] = False

    def warnings(sql):
        return " ".join(proposed(job, sql)["warnings"])

    assert "cleared in rules.condition: 1" in warnings(
        "UPDATE api.rules SET condition = NULL WHERE title = 'a'"
    )
    assert "every record of rules: all 3" in warnings("UPDATE api.rules SET live = 0")
    assert "deletes every record" in (said := warnings("DELETE FROM api.rules")) and "delete: 3" in said
    assert warnings("UPDATE api.rules SET title = replace(title, 'a', 'z')") == ""


def test_a_statement_that_changes_nothing_makes_no_change_set(job):
    add_rules(job, "a")
    assert "No record matches" in job.say("/change DELETE FROM api.rules WHERE title = 'z'").text
    assert "Records that matched: 1" in job.say("/change UPDATE api.rules SET live = 1").text
    assert job.user.ok("GET", f"/v1/chats/{job.chat}/changes")["items"] == []


def test_deleting_duplicates_never_takes_the_last_copy(stored_job):
    job = stored_job
    first, *_ = add_rules(job, "a", "b") + add_rules(job, "c", "d", instruction="other")
    sql = "DELETE FROM api.rules WHERE rowid NOT IN (SELECT min(rowid) FROM api.rules GROUP BY instruction)"
    preview = proposed(job, sql)
    job.desk.remove(job.channel, first)
    assert counts(job.approve(preview)) == {"done": 1, "failed": 1}
    assert job.titles() == ["b", "c"] and job.items(preview)[0]["code"] == "conflict"


def test_a_second_statement_builds_on_the_first_or_withdraws_it(job):
    add_rules(job, "a", instruction="one two")
    swap = "UPDATE api.rules SET instruction = replace(instruction, '{}', '{}')".format
    job.model.script(Turn(calls=[change(swap("one", "1")), change(swap("two", "2"))]))
    job.say("Do it")
    job.approve()
    assert job.records()[0]["instruction"] == "1 2"

    results = job.use(
        change("DELETE FROM api.rules"),
        change("UPDATE api.rules SET absent = 1", withdraw=True),
        change(swap("1", "uno"), withdraw=True, title="Spanish"),
    )
    assert "api.rules(id, title, instruction" in results[1] and "live 0|1" in results[1]
    newest, withdrawn, _ = job.user.ok("GET", f"/v1/chats/{job.chat}/changes")["items"]
    assert (newest["title"], newest["actions"]["delete"], withdrawn["status"]) == ("Spanish", 0, "rejected")
    assert job.use(change(swap("1", "eins")), change("", withdraw=True))[1] == "Withdrawn."
    assert job.newest()["status"] == "rejected"


def test_a_second_statement_sees_and_changes_the_records_that_the_first_creates(stored_job):
    job = stored_job
    job.use(
        change("INSERT INTO api.rules (title, instruction) VALUES ('a', 'x'), ('b', 'x')"),
        change("UPDATE api.rules SET instruction = title || instruction WHERE title = 'a'"),
        change("INSERT INTO api.notes (name, text) SELECT title, instruction FROM api.rules"),
        change("DELETE FROM api.rules WHERE instruction = 'x'"),
    )
    assert counts(job.approve()) == {"done": 6}
    assert [(each["title"], each["instruction"]) for each in job.records()] == [("a", "ax")]
    assert [(each["name"], each["text"]) for each in job.records("notes")] == [("a", "ax"), ("b", "x")]


@pytest.mark.parametrize("meanwhile", ["nothing", "left out", "edited"])
def test_a_delete_that_counts_on_an_earlier_update_goes_only_if_that_update_can(job, meanwhile):
    add_rules(job, "a", instruction="one")
    add_rules(job, "b", instruction="two")
    job.use(
        change("UPDATE api.rules SET instruction = 'two' WHERE title = 'a'"),
        change("DELETE FROM rules WHERE rowid NOT IN (SELECT min(rowid) FROM rules GROUP BY instruction)"),
    )
    if meanwhile == "left out":
        job.revise(job.newest(), skip=[0])
    elif meanwhile == "edited":
        job.records()[0]["instruction"] = "three"
    job.approve()
    assert job.titles() == (["a"] if meanwhile == "nothing" else ["a", "b"])


def test_replace_reaches_every_writable_text_and_no_other(job):
    job.add(title="Call 1588-1234", instruction="'1588-1234' or 1588-1234.", code="1588")
    job.add("notes", name="n", text=unicodedata.normalize("NFD", "전화 1588-1234"), secret="1588-1234")
    job.add("logs", line="1588-1234")
    assert counts(proposed(job, '"1588-1234" "1600-0000" notes', "/replace")) == {"pending": 1}
    assert counts(proposed(job, "“1588-1234” '1600 \"0\"'", "/replace")) == {"pending": 2}
    job.approve()
    assert bodies(job) == [
        {"title": 'Call 1600 "0"', "instruction": '\'1600 "0"\' or 1600 "0".'},
        {"name": "n", "text": '전화 1600 "0"', "secret": "1588-1234"},
    ]
    assert "nothing is proposed" in job.say('/replace "1588-1234" "x"').text
    for wrong in ("", '"a"', '"" "b"', '"a "b"', "a b c d"):
        assert "Give the old text" in job.say(f"/replace {wrong}").text
    assert "are the same" in job.say("/replace a a").text
    assert "allows no update of logs" in job.say("/replace a b logs").text


def test_a_viewer_can_query_and_cannot_change(job):
    add_rules(job, "a")
    viewer = job.another(user=job.server.client(role="viewer"))
    assert rows(viewer, "SELECT title FROM api.rules") == [["a"]]
    for line in ("/change DELETE FROM api.rules", "/replace a b", "/query DELETE FROM api.rules"):
        assert not viewer.say(line).activities("change_set")


def test_the_model_is_told_the_tables_without_a_call(job):
    job.upload(table(["Product name", "Q"], ["A", "q"]), "FAQ 2024.csv")
    job.say("Import it")
    system, *_, asked = job.model.requests[0]["messages"]
    assert "api.notes(id, name, text, rule_id)" in system["content"]
    assert 'faq_2024(\\"Product name\\", Q), 1 rows' in asked["content"]
