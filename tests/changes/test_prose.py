"""A scripted model reads rows of prose. What is tested is how code accounts for them, not the reading."""

import json

from tests.changes.job import counts, table
from tests.support.model import says


def rows_in(request):
    task = next(
        m["content"] for m in request["messages"] if m["role"] == "user" and "Columns: " in m["content"]
    )
    return [json.loads(line) for line in task.splitlines() if line.startswith('{"row"')]


def interpret(job, file, read):
    """`read(rows, attempt)` is the model's answer to one batch."""

    def answer(request):
        if request.get("tools"):
            return says("Done.")
        attempt = sum(message["role"] == "assistant" for message in request["messages"])
        return says(json.dumps(read(rows_in(request), attempt)))

    job.model.fallback = answer
    return job.use(("interpret_rows", {"file_id": file["id"], "resource": "rules"}))[0]


def prose(job, count):
    return job.upload(table(["유형", "설명"], *([f"유형 {n}", f"{n}일 안이면 환불"] for n in range(count))))


def record(rows, title, confidence=0.9, **values):
    return {
        "rows": rows,
        "confidence": confidence,
        "values": {"title": title, "instruction": "안내", **values},
    }


def test_records_keep_their_rows_and_doubt_is_set_aside(job):
    records = [
        record([2, 3], "merged", priority=None),
        record([3], "second of a row"),
        record([4], "guessed", 0.4),
        record([5], "wrong value", priority="high"),
        record([6], "no confidence", 0),
    ]
    interpret(
        job, prose(job, 6), lambda *_: {"records": records, "unused": [{"row": 7, "reason": "a heading"}]}
    )
    change = job.newest()
    items = job.items(change)
    assert [[source["row"] for source in item["source"]] for item in items] == [
        [2, 3],
        [3],
        [4],
        [5],
        [6],
        [7],
    ]
    assert [item["code"] for item in items] == [None, None, "unsure", "invalid", "unsure", "invalid"]
    filled_in = [{"index": 5, "values": {"title": "typed", "instruction": "x"}}]
    job.approve(job.revise(change, include=[2], correct=filled_in))
    assert job.titles() == ["guessed", "merged", "second of a row", "typed"]


def test_a_forgotten_row_is_asked_for_again_and_a_batch_that_stays_wrong_is_set_aside(job):
    batches = set()

    def read(rows, attempt):
        batches.add(len(rows))
        if rows[0]["row"] == 2:
            return {"records": [record([99], "invented")]}
        return {"records": [record([row["row"]], row["cells"][0]) for row in rows[0 if attempt else 1 :]]}

    assert "12 to create, 8 quarantined" in interpret(job, prose(job, 20), read)
    assert [item["source"][0]["row"] for item in job.items(job.newest())] == list(range(2, 22))
    assert batches == {8, 4}


def test_too_many_rows_are_refused_before_any_is_read(job, model):
    assert interpret(job, prose(job, 20_001), None).startswith("Error (too_many_rows)")
    assert len(model.requests) == 2


def test_a_thousand_rows_are_read_and_a_second_reading_costs_nothing(job, model):
    def read(rows, _):
        return {"records": [record([row["row"]], row["cells"][0]) for row in rows]}

    file = prose(job, 1000)
    assert "1000 to create" in interpret(job, file, read).replace(",", "")
    assert "1000 to create" in interpret(job, file, None).replace(",", "")
    assert len(model.requests) == 125 + 4


def test_a_row_with_an_error_cell_is_not_given_to_the_model(job):
    file = job.upload(table(["유형", "설명"], ["환불", "#N/A"], ["배송", "내일"]))
    interpret(job, file, lambda rows, _: {"records": [record([row["row"]], row["cells"][0]) for row in rows]})
    assert counts(job.newest()) == {"pending": 1, "quarantined": 1}
    assert job.items(job.newest())[0]["problems"][0]["cell"] == "B2"
