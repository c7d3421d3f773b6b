"""The `sql` scene, played by a scripted model through a real server, on both sizes."""

import json

from deskhand.files.reading import parse
from tests.support.model import Turn, calls, says

SHEET = "문의 유형,금액\n" + "".join(f"{'환불' if n % 3 else '배송'},{n}\n" for n in range(120))
DONE = says(json.dumps({"status": "done", "note": "", "writes": {"figures": "환불이 80건입니다."}}))
BLOCKED = says(json.dumps({"status": "blocked", "note": "No query ran.", "blockers": ["Which column?"]}))
WRONG = calls("query_tables", sql="SELECT kind FROM export")
RIGHT = calls("query_tables", sql="SELECT * FROM export")


def asked(user):
    chat = user.chat()
    user.upload(chat, "export.csv", SHEET)
    user.upload(chat, "staff.csv", "Name,Salary\nKim,10\n")
    return user.say(chat, "/sql 어떤 문의 유형이 가장 많나요?")


def test_the_user_sees_the_sql_and_downloads_all_that_the_model_saw_fifty_rows_of(server, user, model):
    model.script(WRONG, RIGHT, DONE)
    events = asked(user)
    assert events.ending == "success" and "환불이 80건입니다." in events.text
    first = json.dumps(model.requests[0], ensure_ascii=False)
    assert "CREATE TABLE export" in first and "Salary" not in first

    _, error, rows = events.results
    assert "no such column: kind" in error and "Corrections left: 3" in error
    assert len(rows.splitlines()) == 52 and "120 rows in all; the first 50 are shown" in rows

    failed, shown = events.activities("sql")
    assert failed["sql"] == "SELECT kind FROM export" and "no such column" in failed["error"]
    assert (shown["sql"], shown["total"], len(shown["rows"])) == ("SELECT * FROM export", 120, 50)
    path = f"/v1/files/{shown['file']['id']}/content"
    result = parse("result.xlsx", user.get(path).content).sheets[0]
    assert [row.cells[2].value for row in result.rows] == list(range(120))
    assert server.client().get(path).status_code == 404


def test_after_three_failed_corrections_no_query_runs(user, model):
    together = Turn(calls=WRONG.calls * 2)
    model.script(together, WRONG, WRONG, WRONG, RIGHT, RIGHT, BLOCKED)
    events = asked(user)
    assert [text.rpartition(". ")[2] for text in events.results[1:5]] == [
        f"Corrections left: {n}." for n in (3, 3, 2, 1)
    ]
    assert "That was the last correction" in events.results[5]
    assert [text.partition(":")[0] for text in events.results[6:]] == ["Error (too_many_corrections)"] * 2
    assert len(events.activities("sql")) == 5
