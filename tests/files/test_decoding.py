"""Text in legacy encodings."""

import pytest

from deskhand.core.errors import BadInput
from deskhand.files.reading import parse
from tests.files.making import sheet_of, texts

SENTENCES = {
    "cp932": "返品,返品は七日以内にお願いします",
    "gb18030": "退货,请在七天之内申请退货",
    "big5": "退貨,請在七天之內申請退貨",
    "cp1250": "Zwroty,Prosimy o zwrot w ciągu siedmiu dni od złożenia zamówienia",
    "cp1251": "Возврат,Верните товар в течение семи дней",
    "cp1252": "Retours,Échangez à la caisse dès réception",
    "cp949": "환불,7일 안에 신청해 주세요",
}


@pytest.mark.parametrize("encoding", SENTENCES)
def test_a_legacy_encoding_is_found_and_named(encoding):
    sheet = sheet_of(f"name,note\n{SENTENCES[encoding]}\n".encode(encoding))
    assert texts(sheet) == [SENTENCES[encoding].split(",")]
    assert sheet.notes[0].startswith(f"Read as {encoding}")


def test_a_single_korean_or_western_word_stays_right():
    words = {
        "cp949": "예 네 박 환불 배송 홍길동 1000원",
        "cp1252": "£5 €5 café naïve Hélène Müller 25°C it’s ½",
    }
    for encoding, listed in words.items():
        for word in listed.split():
            assert texts(sheet_of(f"name,note\nMug,{word}\n".encode(encoding))) == [["Mug", word]]


def test_korean_is_found_after_much_ascii_and_despite_a_declaration():
    for before in ("a,b\n" * 80_000, "<meta charset=cp1252>\n"):
        assert parse("t.md", f"{before}배송은 내일".encode("cp949")).lines[-1] == "배송은 내일"


def test_the_user_can_choose_the_encoding():
    data = "name,note\nMug,Καλημέρα\n".encode("cp1253")
    parsed = parse("t.csv", data, encoding="Windows-1253")
    assert (texts(parsed.sheets[0]), parsed.encoding) == ([["Mug", "Καλημέρα"]], "cp1253")
    for encoding, message in (("utf-8", "line 2"), ("zlib", "no encoding"), ("a\0", "no encoding")):
        with pytest.raises(BadInput, match=message):
            parse("t.csv", data, encoding=encoding)


@pytest.mark.parametrize("encoding", SENTENCES)
def test_one_row_among_english_ones_decides(encoding):
    english = "Mug,Ships within two days\n" * 100
    sheet = sheet_of(f"name,note\n{english}{SENTENCES[encoding]}\n{english}".encode(encoding))
    assert texts(sheet)[100] == SENTENCES[encoding].split(",")


def test_one_korean_word_among_english_rows_decides():
    for word in ("네", "환불", "홍길동"):
        text = "name,note\n" + "Mug,Ships within two days\n" * 100 + f"Cap,{word}\n"
        assert texts(sheet_of(text.encode("cp949")))[-1] == ["Cap", word]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_utf_16_whose_bytes_look_like_ascii(encoding):
    rows = [["Mug", "ありがとうございます"], ["Cap", "Возвращение"], ["Pen", "Ships within two days"]]
    assert texts(sheet_of("\n".join(["name,note", *map(",".join, rows)]).encode(encoding))) == rows
