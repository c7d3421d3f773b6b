"""Makes a downscaled picture of an image file or a PDF page, for the model to look at or for a thumbnail."""

import io
import math
from dataclasses import dataclass

from PIL import Image, ImageOps

from ..core.errors import BadInput, NotFound
from ..core.phrases import Phrase
from .formats import limits
from .formats.documents.pdf_file import is_pdf, open_pdf

SIDE = 1568
"""The longest side by default. Model providers scale anything larger down themselves."""
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
# A scrolling screenshot would be unreadable as one picture, so it is cut into pages that overlap a little.
_TALL, _PAGE_SHAPE, _OVERLAP = 3, 1.5, 0.05
# Text stays sharper in PNG. A photograph is far smaller in JPEG.
_LARGEST_PNG = 400_000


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
    with limits.refusing_damage():
        if is_pdf(name, data):
            image, pages = _pdf_page(data, page, side)
        elif is_image(data):
            image, pages = _image_page(data, page, side)
        else:
            detail = Phrase(
                "Only an image or a page of a PDF can be shown as a picture.",
                "이미지와 PDF만 그림으로 볼 수 있습니다.",
            )
            raise BadInput("not_a_picture", detail)
        return _encode(image, pages)


def is_image(data: bytes) -> bool:
    return (
        data.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"))
        or (data.startswith(b"RIFF") and data[8:12] == b"WEBP")
        or (data.startswith(b"BM") and data[6:10] == bytes(4))
        or data[4:12] == b"ftypavif"
    )


def _pdf_page(data: bytes, page: int, side: int) -> tuple[Image.Image, int]:
    with open_pdf(data) as document:
        _require_page(page, len(document))
        drawn = document[page - 1]
        # PDFium rounds each side up.
        bitmap = drawn.render(scale=(side - 0.01) / max(drawn.get_size()))
        image = bitmap.to_pil().copy()
        bitmap.close()
        return image, len(document)


def _image_page(data: bytes, page: int, side: int) -> tuple[Image.Image, int]:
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
        step = max(round(width * _PAGE_SHAPE), SIDE)
        pages = math.ceil(height / step) if height > max(_TALL * width, SIDE) else 1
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


def _encode(image: Image.Image, pages: int) -> Picture:
    # On white, because providers show transparent pixels as black, which hides black text.
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    output, media_type = io.BytesIO(), "image/png"
    flat.save(output, "PNG", compress_level=3)
    if output.tell() > _LARGEST_PNG:
        output, media_type = io.BytesIO(), "image/jpeg"
        flat.save(output, "JPEG", quality=85)
    return Picture(output.getvalue(), media_type, *flat.size, pages)
