"""Images and scans, and the pictures that are drawn of them."""

import io

import pytest
from PIL import Image

from deskhand.core.errors import BadInput, NotFound
from deskhand.files import view
from deskhand.files.pictures import SIDE, picture
from deskhand.files.reading import parse
from tests.files.documents import image


def opened(drawn):
    return Image.open(io.BytesIO(drawn.data))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"])
def test_an_image_is_kept_and_drawn_smaller(kind):
    data = image((400, 200), kind)
    assert parse("pasted", data).kind == "image"
    assert "view_image" in view.read(parse("pasted", data), None, None)
    drawn = picture("pasted", data, side=100)
    assert (opened(drawn).size, drawn.media_type) == ((100, 50), "image/png")
    assert opened(drawn).getpixel((50, 25))[0] > 240 > 20 > opened(drawn).getpixel((50, 25))[2]


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Ann"
    drawn = opened(picture("t.jpg", image((40, 20), "JPEG", exif=exif)))
    assert drawn.size == (20, 40) and not drawn.getexif()


def test_what_is_transparent_becomes_white():
    assert opened(picture("t.png", image(mode="RGBA", colour=(0, 0, 0, 0)))).getpixel((0, 0)) == (
        255,
        255,
        255,
    )


def test_a_scrolling_screenshot_is_cut_into_pages():
    data = image((500, 4000), mode="L", colour=0)
    assert (picture("t.png", data, 3).pages, len(parse("t.png", data).page_starts)) == (3, 3)
    assert picture("t.png", data).width > 450


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_each_page_of_a_scan_can_be_looked_at(kind):
    data = image((200, 300), kind, save_all=True, append_images=[Image.new("RGB", (200, 300), "blue")])
    assert "2 pages, with no text" in view.grep(parse("scan", data), "x", None)
    drawn = picture("scan", data, 2)
    assert opened(drawn).getpixel((50, 50))[2] > 240 and drawn.height <= SIDE
    with pytest.raises(NotFound, match="the file has 2"):
        picture("scan", data, 3)


def test_other_files_have_no_picture():
    with pytest.raises(BadInput, match="Only an image"):
        picture("t.csv", b"a,b")
