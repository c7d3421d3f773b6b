"""Documents for the tests: by other libraries where one exists, and otherwise from each format's rules."""

import io
import struct
import zlib

import docx
import pptx
import pypdf
from PIL import Image
from pypdf.annotations import Link
from pypdf.generic import DictionaryObject, NameObject, NumberObject, StreamObject, TextStringObject

from tests.files.making import unzipped, zipped


def saved(book, *arguments, **options):
    output = io.BytesIO()
    book.save(output, *arguments, **options)
    return output.getvalue()


def image(size=(40, 20), kind="PNG", mode="RGB", colour="red", **options):
    return saved(Image.new(mode, size, colour), kind, **options)


def word(edit):
    edit(document := docx.Document())
    return saved(document)


def fill(table, rows):
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(number, column).text = text
    return table


def raw_docx(body, numbering="", styles="", footnotes=""):
    def related(*pairs):
        return "<Relationships>{}</Relationships>".format(
            "".join(f'<Relationship Id="{kind}" Type="x/{kind}" Target="{to}"/>' for kind, to in pairs)
        )

    parts = {"numbering": numbering, "styles": styles, "footnotes": footnotes}
    links = [(kind, f"{kind}.xml") for kind in parts] + [("hyperlink", "https://example.com/a")]
    return zipped(
        {
            "_rels/.rels": related(("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": related(*links),
            "word/document.xml": f"<w:document><w:body>{body}</w:body></w:document>",
            **{f"word/{kind}.xml": f"<w:{kind}>{xml}</w:{kind}>" for kind, xml in parts.items()},
        }
    )


def slides():
    deck = pptx.Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text = "환불 안내"
    body = first.placeholders[1].text_frame
    body.text = "7일 안에"
    run = body.add_paragraph().add_run()
    run.text, run.hyperlink.address = "신청", "https://example.com/form"
    for paragraph in body.paragraphs:
        properties = paragraph._p.get_or_add_pPr()
        properties.append(
            properties.makeelement(f"{properties.tag[:-3]}buAutoNum", {"type": "alphaLcParenR"})
        )
    first.notes_slide.notes_text_frame.text = "천천히"
    second = deck.slides.add_slide(deck.slide_layouts[5])
    second.shapes.title.text = "요금"
    rows = [["구분", "지역", "요금"], ["기본", "서울", "3000"], ["", "제주", "6000"]]
    table = fill(second.shapes.add_table(3, 3, 0, 0, 900, 900).table, rows)
    table.cell(1, 0).merge(table.cell(2, 0))
    second._element.set("show", "0")
    return saved(deck)


def _dictionary(**items):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if type(value) is str else value
            for key, value in items.items()
        }
    )


def drawn_pdf(pages, links=(), cjk=None, rotate=0):
    """Each page is its drawing commands, with the fonts /F and /B. `cjk` is a character map and its set."""
    writer = pypdf.PdfWriter()
    fonts = {
        name: _dictionary(Type="/Font", Subtype="/Type1", BaseFont=base)
        for name, base in (("F", "/Helvetica"), ("B", "/Helvetica-Bold"))
    }
    if cjk:
        system = _dictionary(
            Registry=TextStringObject("Adobe"), Ordering=TextStringObject(cjk[1]), Supplement=NumberObject(1)
        )
        inner = _dictionary(Type="/Font", Subtype="/CIDFontType0", BaseFont="/Absent", CIDSystemInfo=system)
        descendants = pypdf.generic.ArrayObject([inner])
        fonts["F"] = _dictionary(
            Type="/Font",
            Subtype="/Type0",
            BaseFont="/Absent",
            Encoding=f"/{cjk[0]}",
            DescendantFonts=descendants,
        )
    for commands in pages:
        page = writer.add_blank_page(800, 800).rotate(rotate)
        page["/Resources"][NameObject("/Font")] = _dictionary(**fonts)
        stream = StreamObject()
        stream.set_data((f"0 1 -1 0 800 0 cm {commands}" if rotate else commands).encode())
        page.replace_contents(stream)
        page.compress_content_streams()
    for area, address in links:
        writer.add_annotation(0, Link(rect=area, url=address))
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()


def text_at(x, y, text, size=10, font="F"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


def pdf_table(top, rows, ruled=True):
    """A cell is its text, or (text, rows, columns). None is a place that a merged cell covers."""
    commands = ""
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if cell is not None:
                text, down, across = (cell, 1, 1) if isinstance(cell, str) else cell
                x, y = 50 + 120 * column, top - 30 * number
                commands += f"{x} {y} {120 * across} {-30 * down} re S\n" if ruled else ""
                for at, line in enumerate(text.split("\n")):
                    commands += text_at(x + 4, y - 12 - 12 * at, line)
    return commands


def compound(streams):
    """An OLE file. A stream is padded past 4,096 bytes, which keeps it out of the table of small ones."""
    end, sectors, table, entries = 0xFFFFFFFE, b"", [], [["Root Entry", 5, -1, -1, 0xFFFFFFFE, 0]]
    folders = {"": 0}

    def store(data):
        nonlocal sectors
        first, data = len(table), data + bytes(-len(data) % 512)
        table.extend([*range(first + 1, first + len(data) // 512), end])
        sectors += data
        return first

    def enter(folder, name, kind, first=end, size=0):
        parent = entries[folders[folder]]
        entries.append([name, kind, parent[3], -1, first, size])
        parent[3] = len(entries) - 1
        return parent[3]

    for path, data in streams.items():
        folder, _, name = path.rpartition("/")
        if folder not in folders:
            folders[folder] = enter("", folder, 1)
        data = data.ljust(4096, b"\0")
        enter(folder, name, 2, store(data), len(data))
    directory = store(
        b"".join(
            struct.pack("<64sHBBiii36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, -1, *rest)
            for name, kind, *rest in entries
        )
    )
    count = len(table) // 127 + 1
    own = range(len(table), len(table) + count)
    table += [0xFFFFFFFD] * count
    header = struct.pack(
        "<8s16x5H10xII4x5I",
        bytes.fromhex("d0cf11e0a1b11ae1"),
        62,
        3,
        0xFFFE,
        9,
        6,
        count,
        directory,
        4096,
        end,
        0,
        end,
        0,
    )
    header += struct.pack(f"<{count}I", *own).ljust(436, b"\xff")
    return header + sectors + struct.pack(f"<{len(table)}I", *table).ljust(512 * count, b"\xff")


def record(tag, level, data=b""):
    size = struct.pack("<I", len(data)) if len(data) >= 0xFFF else b""
    return struct.pack("<I", tag | level << 10 | min(len(data), 0xFFF) << 20) + size + data


def _string(text):
    return struct.pack("<H", len(text)) + text.encode("utf-16-le")


def _control(code):
    return f"{chr(code)}\0\0\0\0\0\0{chr(code)}"


def hwp_paragraph(text, shape=0, level=0, char_shape=0, controls=b""):
    return (
        record(66, level, struct.pack("<IIHBB10x", len(text), 0, shape, 0, 0))
        + record(67, level + 1, f"{text}\r".encode("utf-16-le"))
        + record(68, level + 1, struct.pack("<II", 0, char_shape))
        + controls
    )


# The text, the paragraph shape (1 is a heading, 2 and 3 are two levels of a list), and whether it is struck.
POLICY = [
    ("환불 정책 😀", 1, 0),
    ("7일 안에 신청", 2, 0),
    ("영수증", 3, 0),
    ("상자", 3, 0),
    ("식품 제외", 2, 0),
    ("옛 규정", 0, 1),
]
# The text, the column and the row, and how many of each the cell spans.
FEES = [
    ("구분", 0, 0, 1, 1),
    ("지역", 1, 0, 1, 1),
    ("요금", 2, 0, 1, 1),
    ("기본", 0, 1, 1, 2),
    ("서울", 1, 1, 1, 1),
]
FEES += [("3000", 2, 1, 1, 1), ("제주", 1, 2, 1, 1), ("6000", 2, 2, 1, 1)]
_SHAPES = [(0, 0, 0), (1, 0, 0), (2, 2, 0), (2, 2, 1)]
_LISTS = [[("^1.", 2)], [("^1)", 0), ("^2.", 8)]]
_LINK = r"https\://example.com/form;1;0;0;"


def hwp_streams():
    info = record(17, 0) + b"".join(record(21, 1, struct.pack("<46xI22x", bits)) for bits in (0, 1 << 18))
    for levels in _LISTS:
        heads = (struct.pack("<I8x", code << 5) + _string(form) for form, code in (levels * 7)[:7])
        info += record(23, 1, b"".join(heads) + struct.pack("<H7I", 1, *[1] * 7))
    info += b"".join(record(25, 1, struct.pack("<I26xH22x", k << 23 | at << 25, n)) for k, n, at in _SHAPES)
    body = hwp_paragraph(_control(2), controls=record(71, 1, b"dces" + struct.pack("<14xH", 1)))
    body += b"".join(hwp_paragraph(text, shape, char_shape=struck) for text, shape, struck in POLICY)
    table = record(71, 1, b" lbt") + record(77, 2)
    for text, *place in FEES:
        table += record(72, 2, struct.pack("<8x4H", *place)) + hwp_paragraph(text, level=2)
    body += hwp_paragraph(_control(11), controls=table)
    controls = record(71, 1, b"klh%" + bytes(5) + _string(_LINK))
    controls += record(71, 1, b"  nf") + record(72, 2) + hwp_paragraph("회원만", level=2)
    body += hwp_paragraph(f"{_control(3)}신청서{_control(4)}{_control(17)}", controls=controls)
    return {"DocInfo": info, "BodyText/Section0": body}


def hwp(streams=None, flags=1):
    def packed(data):
        packer = zlib.compressobj(wbits=-15)
        return packer.compress(data) + packer.flush()

    header = b"HWP Document File".ljust(32, b"\0") + struct.pack("<II", 0x05010000, flags)
    return compound({"FileHeader": header} | {k: packed(v) for k, v in (streams or hwp_streams()).items()})


def hwpx_paragraph(inside, shape=0, char_shape=0):
    inside = inside if inside.startswith("<") else f"<hp:t>{inside}</hp:t>"
    return f'<hp:p paraPrIDRef="{shape}"><hp:run charPrIDRef="{char_shape}">{inside}</hp:run></hp:p>'


def hwpx(body=None, **more_parts):
    formats, kinds = {0: "DIGIT", 2: "ROMAN_CAPITAL", 8: "HANGUL_SYLLABLE"}, ("NONE", "OUTLINE", "NUMBER")
    header = "".join(
        f'<hh:charPr id="{n}"><hh:strikeout shape="{s}"/></hh:charPr>' for n, s in enumerate(("3D", "SOLID"))
    )
    for number, levels in enumerate(_LISTS, 1):
        heads = (
            f'<hh:paraHead level="{at}" numFormat="{formats[code]}">{form}</hh:paraHead>'
            for at, (form, code) in enumerate(levels, 1)
        )
        header += f'<hh:numbering id="{number}">{"".join(heads)}</hh:numbering>'
    for number, (kind, listed, level) in enumerate(_SHAPES):
        heading = f'<hh:heading type="{kinds[kind]}" idRef="{listed}" level="{level}"/>'
        header += f'<hh:paraPr id="{number}">{heading}</hh:paraPr>'
    cells = "".join(
        f'<hp:tc><hp:subList>{hwpx_paragraph(text)}</hp:subList><hp:cellAddr colAddr="{x}" rowAddr="{y}"/>'
        f'<hp:cellSpan colSpan="{across}" rowSpan="{down}"/></hp:tc>'
        for text, x, y, across, down in FEES
    )
    link = (
        f'<hp:ctrl><hp:fieldBegin type="HYPERLINK"><hp:parameters><hp:stringParam name="Command">{_LINK}'
        "</hp:stringParam></hp:parameters></hp:fieldBegin></hp:ctrl>"
        "<hp:t>신<hp:deleteBegin/>지운 글<hp:deleteEnd/>청서</hp:t><hp:ctrl><hp:fieldEnd/></hp:ctrl>"
        f"<hp:ctrl><hp:footNote><hp:subList>{hwpx_paragraph('회원만')}</hp:subList></hp:footNote></hp:ctrl>"
    )
    body = body or (
        hwpx_paragraph('<hp:secPr outlineShapeIDRef="1"/>')
        + "".join(hwpx_paragraph(*each) for each in POLICY)
        + hwpx_paragraph(f"<hp:tbl><hp:tr>{cells}</hp:tr></hp:tbl>")
        + hwpx_paragraph(link)
    )
    parts = {
        "mimetype": "application/hwp+zip",
        "Contents/content.hpf": "<opf:package/>",
        "Contents/header.xml": f"<hh:head>{header}</hh:head>",
        "Contents/section0.xml": f"<hs:sec>{body}</hs:sec>",
    }
    return zipped(parts | more_parts)


def edited(data, part, old, new):
    parts = unzipped(data)
    assert old.encode() in parts[part]
    return zipped(parts | {part: parts[part].replace(old.encode(), new.encode())})
