"""One short manual, as a Word file and as a PDF. Returns are on page 1, and delivery on page 2."""

import io

import docx

from tests.files.documents import drawn_pdf, fill, pdf_table, text_at

RETURNS = "You may return a product within 30 days. A refund takes five days."
DELIVERY = "We deliver on weekdays, and these answers apply."
ROWS = [["Question", "Answer"], ["Is it free", "Over 50 dollars"], ["Can I track it", "By text message"]]


def word():
    document, output = docx.Document(), io.BytesIO()
    document.add_heading("Returns")
    document.add_paragraph(RETURNS)
    document.add_page_break()
    document.add_heading("Delivery")
    document.add_paragraph(DELIVERY)
    fill(document.add_table(3, 2), ROWS)
    document.save(output)
    return output.getvalue()


def pdf():
    first = text_at(50, 750, "Returns", 18, "B") + text_at(50, 720, RETURNS)
    second = text_at(50, 750, "Delivery", 18, "B") + text_at(50, 720, DELIVERY) + pdf_table(680, ROWS)
    return drawn_pdf([first, second])


MANUALS = {"manual.docx": word, "manual.pdf": pdf}
