"""The report and the export are safe to open, and can be imported again."""

import io
import zipfile

from tests.changes.job import counts, saved, table

TRICKY = ["=1+1", "+82 10", "-x", "@SUM(A1)", '=HYPERLINK("http://a.example")', "04524", "TRUE", "2025-03-04"]


def has_formula(data):
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        sheets = [parts.read(name) for name in parts.namelist() if name.startswith("xl/worksheets/")]
    assert sheets
    return any(b"<f" in sheet or b"<hyperlink" in sheet for sheet in sheets)


def test_a_report_gives_each_outcome_and_can_be_corrected_and_imported(job, desk):
    desk.fault = lambda write: 422 if write.body["title"] == "refused" else None
    rows = [["good", "x", "1"], ["bad", "x", "high"], ["refused", "x", "1"], ["left out", "x", "1"]]
    change = job.approve(
        job.revise(job.preview(table(["title", "instruction", "priority"], *rows)), skip=[3])
    )
    book = job.report(change)
    assert [row[3] for row in book["rules"].values] == [
        "Deskhand outcome",
        "done",
        "quarantined",
        "failed",
        "skipped",
    ]
    assert ("C3" in book["rules"]["G3"].value, "422" in book["rules"]["G4"].value) == (True, True)
    assert counts(job.preview(saved(book))) == {"unchanged": 1, "quarantined": 1, "pending": 1, "skipped": 1}
    book["rules"]["C3"], desk.fault = 4, lambda write: None
    assert counts(job.imported(saved(book))) == {"unchanged": 1, "done": 2, "skipped": 1}
    assert job.titles() == ["bad", "good", "refused"]


def test_no_cell_of_a_report_is_a_formula(job):
    # A CSV's link to a fixed address is read as that link, so this one depends on a cell.
    texts = [text.replace('")', '?"&A1)') for text in TRICKY]
    rows = [[text, text, "1"] for text in texts] + [[f"bad {text}", text, "=2+2"] for text in texts]
    change = job.imported(table(["title", "instruction", "priority"], *rows))
    data = job.user.get(f"/v1/changes/{change['id']}/report.xlsx").content
    assert (job.titles(), has_formula(data)) == (sorted(texts), False)
    assert counts(job.preview(data)) == {"unchanged": len(TRICKY), "quarantined": len(TRICKY)}


def test_an_export_imports_back_unchanged_and_into_another_channel_alike(job, desk):
    for number, text in enumerate([*TRICKY, "#N/A", " spaced ", "줄\n바꿈", "9100000000000000017", "※ 참고"]):
        job.add(title=text, instruction=text, code=text, priority=number, live=bool(number % 2))
    data = job.export("rules")
    assert (counts(job.preview(data)), has_formula(data)) == ({"unchanged": len(job.records())}, False)
    elsewhere = type(job)(job.server, desk)
    elsewhere.imported(data)
    ours, theirs = ({each["title"]: each | {"id": 0} for each in side.records()} for side in (job, elsewhere))
    assert ours == theirs


def test_an_export_keeps_twins_apart_and_hidden_fields_out(job):
    for text in ("one", "two", "two"):
        job.add("notes", name="twin", text=text, secret="s3cr3t")
    data = job.export("notes")
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        assert not any(b"s3cr3t" in parts.read(name) for name in parts.namelist())
    assert counts(job.preview(data)) == {"unchanged": 3}
    assert job.items(job.preview(table(["name", "text"], ["twin", "three"])))[0]["code"] == "ambiguous"
