"""Tells a PDF, a picture or a web page by how it begins, without the libraries that read them."""

import re

HEAD_BYTES = 1024


def is_pdf(name: str, data: bytes) -> bool:
    return data.startswith(b"%PDF-") or (name.lower().endswith(".pdf") and b"%PDF-" in data[:HEAD_BYTES])


def is_web_page(text: str) -> bool:
    """A title may stand before the first tag. A separator there means a csv with HTML in a cell."""
    return re.match(r'\s*<|[^\t,;|"]{1,500}<table\b', text, re.IGNORECASE) is not None


def is_image(data: bytes) -> bool:
    return (
        data.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"))
        or (data.startswith(b"RIFF") and data[8:12] == b"WEBP")
        or (data.startswith(b"BM") and data[6:10] == bytes(4))
        or data[4:12] == b"ftypavif"
    )
