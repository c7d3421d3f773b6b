"""What stands in for a value is never written as one."""

import openpyxl
import pytest

from tests.changes.job import counts, saved, table

LONG = " ".join(f"Step {number} of the refund procedure." for number in range(20))


def corrected(job, change, **values):
    return job.items(job.revise(job.get(change), correct=[{"index": 0, "values": values}]))[0]


@pytest.mark.parametrize("cell", ["#N/A", "=VLOOKUP(1,A:B,2)", "1.23457E+15"])
def test_a_refused_cell_stays_refused_until_it_is_changed(job, cell):
    book = openpyxl.Workbook()
    book.active.append(["title", "instruction"])
    book.active.append(["a", cell])
    change = job.preview(saved(book))
    [first] = job.items(change)
    assert first["status"] == "quarantined"
    for values in (first["values"], first["values"] | {"title": "b"}, {"instruction": f" {cell} "}):
        again = corrected(job, change, **values)
        assert (again["status"], again["problems"]) == ("quarantined", first["problems"])
    assert corrected(job, change, instruction="mended")["status"] == "pending"


def test_a_typed_value_is_read_like_a_cell(job):
    change = job.preview(table(["title", "instruction"], ["a", "x"]))
    for text in ("#REF!", "#TOO_LONG! 40,000 characters", "key: [redacted]"):
        assert corrected(job, change, instruction=text)["status"] == "quarantined"
    assert corrected(job, change, instruction="\u1100\u1161\r\nb")["body"]["instruction"] == "가\nb"


def test_a_sheet_cannot_save_a_placeholder(job):
    rows = [["a", "Use [redacted]"], ["b", "Well… it depends on the plan that the customer has chosen…"]]
    change = job.preview(table(["title", "instruction"], *rows))
    assert counts(change) == {"quarantined": 1, "pending": 1}
    assert job.items(change)[0]["problems"][0]["cell"] == "B2"


def test_the_model_cannot_save_a_placeholder(job):
    rule = f"rules/{job.add(title='long', instruction=LONG)['id']}"
    results = job.use(
        job.api("POST", "rules", {"title": "a", "instruction": "password: [redacted]"}),
        job.api("POST", "publish", [{"deep": ["[redacted]"]}]),
        job.api("POST", "rules", {"title": "b", "instruction": f"{LONG[:300]}…"}),
        job.api("PATCH", rule, {"instruction": "x\n[Cut. The whole is in file_id log_4.]"}),
        job.api("PATCH", rule, {"instruction": f"{LONG[:59]}… Be kind."}),
        job.api("PATCH", rule, {"instruction": f"…{LONG[200:]}"}),
        job.api("PATCH", rule, {"instruction": f"{LONG} And so on…"}),
    )
    assert ["stands in for a secret" in each for each in results[:2]] == [True] * 2
    assert ["shortened for display" in each for each in results[2:6]] == [True] * 4
    assert counts(job.newest()) == {"pending": 1}


def test_a_secret_that_the_api_echoed_is_not_overwritten_by_a_whole_record_update(job):
    job.add("notes", name="hook", text="token [redacted]")
    change = job.preview(table(["name", "rule_id"], ["hook", "3"]), "/import notes")
    assert [(each["status"], each["problems"][0]["field"]) for each in job.items(change)] == [
        ("quarantined", "text")
    ]
