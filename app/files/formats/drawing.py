"""Draws a page of an image file or a PDF. Each such function also gives the number of pages."""

import io
import math

from PIL import Image, ImageOps

from ...core.errors import NotFound
from ...core.phrases import Phrase
from . import limits
from .documents.pdf_file import open_pdf

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
# A scrolling screenshot would be unreadable as one picture, so it is cut into pages that overlap a little.
_TALL, _PAGE_SHAPE, _OVERLAP = 3, 1.5, 0.05
# Text stays sharper in PNG. A photograph is far smaller in JPEG.
_LARGEST_PNG = 400_000


def pdf_page(data: bytes, page: int, side: int) -> tuple[Image.Image, int]:
    with open_pdf(data) as document:
        _require_page(page, len(document))
        drawn = document[page - 1]
        # PDFium rounds each side up.
        bitmap = drawn.render(scale=(side - 0.01) / max(drawn.get_size()))
        image = bitmap.to_pil().copy()
        bitmap.close()
        return image, len(document)


def image_page(data: bytes, page: int, side: int, tallest: int) -> tuple[Image.Image, int]:
    """An image that is no higher than `tallest` is never cut into pages."""
    try:
        image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise limits.PIXELS.refusal() from error
    # A TIFF's frames are the pages of a scan. Of an animation, only the first frame is shown.
    pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    limits.PAGES.check(pages)
    if pages > 1:
        _require_page(page, pages)
        image.seek(page - 1)
    limits.PIXELS.check(image.width * image.height)
    ImageOps.exif_transpose(image, in_place=True)
    if pages == 1:
        width, height = image.size
        step = max(round(width * _PAGE_SHAPE), tallest)
        pages = math.ceil(height / step) if height > max(_TALL * width, tallest) else 1
        limits.PAGES.check(pages)
        _require_page(page, pages)
        if pages > 1:
            top = (page - 1) * step
            image = image.crop((0, top, width, min(height, top + round(step * (1 + _OVERLAP)))))
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 256)
    if image.mode not in ("RGB", "RGBA", "L"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return image, pages


def _require_page(page: int, pages: int) -> None:
    if not 1 <= page <= pages:
        detail = Phrase(
            f"There is no page {page}: the file has {pages}.",
            f"{page}쪽은 없습니다. 파일은 모두 {pages}쪽입니다.",
        )
        raise NotFound("page_not_found", detail)


def encode(image: Image.Image) -> tuple[bytes, str]:
    # On white, because providers show transparent pixels as black, which hides black text.
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    output, media_type = io.BytesIO(), "image/png"
    flat.save(output, "PNG", compress_level=3)
    if output.tell() > _LARGEST_PNG:
        output, media_type = io.BytesIO(), "image/jpeg"
        flat.save(output, "JPEG", quality=85)
    return output.getvalue(), media_type
