"""Opens a PDF with PDFium, after checking that it unpacks within the limit."""

import io
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2 as pdfium

from ....core.errors import Problem
from ..limits import MAX_BYTES, PAGES, password_protected, too_large_unpacked

# PDFium must not be called from two threads at once, even for different files.
_LOCK = threading.Lock()

_CONTENT_BYTES = 2 * MAX_BYTES
# What pypdf unpacks of any one stream.
_STREAM_BYTES = 75_000_000


@contextmanager
def open_pdf(data: bytes) -> Iterator[pdfium.PdfDocument]:
    """Everything that was taken from the document is closed with it. One that only bars copying opens."""
    with _LOCK:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise password_protected() from error
            raise
        with closing(document):
            PAGES.check(len(document))
            yield document


def check_unpacked_size(data: bytes) -> None:
    """Measures what the pages draw with pypdf, because PDFium unpacks without any limit."""
    # It takes 14 MB, which the server and the workers for other formats need not hold.
    import pypdf

    seen: set[int] = set()
    room = _CONTENT_BYTES

    def measure(holder: Any, contents: Any) -> None:
        nonlocal room
        if (room := room - (0 if contents is None else len(contents.get_data()))) < 0:
            raise too_large_unpacked(_CONTENT_BYTES)
        forms = holder.get("/Resources", {}).get_object().get("/XObject") if "/Resources" in holder else None
        for form in (each.get_object() for each in (forms.get_object().values() if forms else ())):
            if form.get("/Subtype") == "/Form" and id(form) not in seen:
                seen.add(id(form))
                measure(form, form)

    with _ignoring_damage():
        reader = pypdf.PdfReader(io.BytesIO(data))
        PAGES.check(len(reader.pages))
        for page in reader.pages:
            with _ignoring_damage():
                measure(page, page.get_contents())


@contextmanager
def _ignoring_damage() -> Iterator[None]:
    """Leaves it to PDFium, which mends more than pypdf does, to say whether a file is damaged."""
    from pypdf.errors import LimitReachedError

    try:
        yield
    except Problem:
        raise
    except LimitReachedError as error:
        raise too_large_unpacked(_STREAM_BYTES) from error
    except Exception:
        return
