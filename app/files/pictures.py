"""Makes a downscaled picture of an image file or a PDF page, for the model to look at or for a thumbnail."""

from dataclasses import dataclass

from ..core.errors import BadInput
from ..core.phrases import Phrase
from .formats import limits
from .formats.signatures import is_image, is_pdf

SIDE = 1568
"""The longest side by default. Model providers scale anything larger down themselves."""


@dataclass(frozen=True)
class Picture:
    data: bytes
    media_type: str
    width: int
    height: int
    pages: int
    """How many pages the file has to look at."""


def picture(name: str, data: bytes, page: int = 1, side: int = SIDE) -> Picture:
    """Draws one page, from 1, with no side longer than `side`. None of the file's metadata is kept."""
    # Pillow and PDFium would cost the server and every other worker time and memory.
    from .formats import drawing

    with limits.refusing_damage():
        if is_pdf(name, data):
            image, pages = drawing.pdf_page(data, page, side)
        elif is_image(data):
            image, pages = drawing.image_page(data, page, side, SIDE)
        else:
            detail = Phrase(
                "Only an image or a page of a PDF can be shown as a picture.",
                "이미지와 PDF만 그림으로 볼 수 있습니다.",
            )
            raise BadInput("not_a_picture", detail)
        return Picture(*drawing.encode(image), *image.size, pages)
