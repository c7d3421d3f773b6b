"""What an import does with struck rows, links and a document's tables, and what its preview says."""

from openpyxl.styles import Font

from tests.files.documents import fill, word
from tests.files.making import xlsx
from tests.files.workbooks import GUIDE


def test_a_struck_row_is_left_out_and_a_link_is_kept(job):
    def mark(sheet):
        sheet["B2"].hyperlink = GUIDE
        sheet["A3"].font = sheet["B3"].font = Font(strike=True)

    change = job.preview(xlsx([["title", "instruction"], ["Refunds", "Apply"], ["Old", "Gone"]], mark))
    kept, struck = job.items(change)
    assert kept["body"]["instruction"] == f"Apply ({GUIDE})"
    assert (struck["status"], struck["reason"]) == ("skipped", "The row is struck through.")
    assert "Sheet: Struck through, and so left out: row 3." in change["warnings"]


def test_a_table_in_a_document_is_imported(job):
    rows = [["title", "instruction"], ["Refunds", "Within 7 days"]]
    change = job.preview(word(lambda document: fill(document.add_table(2, 2), rows)))
    assert [item["body"]["title"] for item in job.items(change)] == ["Refunds"]
    assert "Table 1: From line 1 of the document." in change["warnings"]
