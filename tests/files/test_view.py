"""What the model gets from `read_file` and `grep_file`."""

import re
import unicodedata

import pytest

from deskhand.core.errors import BadInput
from deskhand.files.reading import parse
from deskhand.files.view import grep, read
from tests.files.making import pdf, xlsx

BOOK = parse(
    "t.xlsx",
    xlsx(
        [["FAQ"], [], ["질문", "답변"], ["배송", "내일\n도착"], ["a|b", "c"]],
        혜택=[["이름", "값"], ["쿠폰", 5]],
    ),
)


def text(content):
    return parse("t.log", content.encode())


def pages(parsed, limit=None):
    start = 1
    while start:
        page = read(parsed, start, limit)
        yield page
        more = re.search(r"\[More follows: start=(\d+)\]$", page)
        start = more and int(more[1])


def test_a_workbook_is_read_with_the_row_numbers_a_person_sees():
    assert read(BOOK, None, None).split("\n") == [
        '[Sheets: "Sheet" 2 rows, start=1; "혜택" 1 rows, start=6]',
        '# Sheet "Sheet"',
        "1 (not data): FAQ",
        "3 (header): 질문 | 답변",
        "4: 배송 | 내일\\n도착",
        "5: a\\|b | c",
        '# Sheet "혜택"',
        "1 (header): 이름 | 값",
        "2: 쿠폰 | 5",
        "[End of file]",
    ]


def test_reading_from_the_middle_repeats_the_columns():
    assert read(BOOK, 4, 1) == '# Sheet "Sheet": 질문 | 답변\n4: 배송 | 내일\\n도착\n[More follows: start=5]'


def test_reading_past_the_end_says_where_it_is():
    assert "ends at 7" in read(BOOK, 99, None)


def test_replies_are_clamped():
    short, long = text("x\n" * 1000), text(f"{'가나다 ' * 40}\n" * 1000)
    assert read(short, 2, 10**6).endswith("201: x\n[More follows: start=202]")
    assert 3_500 < len(read(long, None, None).encode()) < 4_200
    assert 15_000 < len(read(long, None, 10**6).encode()) <= 16_000
    assert read(short, -3, -1) == read(short, None, None)


@pytest.mark.parametrize("limit", [None, 1, 200])
def test_every_character_of_a_long_line_is_reachable(limit):
    line = "".join(f"{number}번 😀 " for number in range(6000))
    replies = list(pages(text(f"first\n{line}\nlast"), limit))
    assert "".join(re.findall(r"^2 \(part \d+/\d+\): (.*)$", "\n".join(replies), re.M)) == line
    assert "3: last" in replies[-1]
    assert max(len(reply.encode()) for reply in replies) <= 16_000


def test_grep_gives_the_sheet_and_row_of_a_later_sheet():
    assert grep(BOOK, "쿠폰", None) == '# Sheet "혜택": 이름 | 값\nrow 2 (start=7): 쿠폰 | 5\n[1 match]'
    assert "2: 쿠폰" in read(BOOK, 7, 1)


def test_grep_gives_the_page_and_line_with_neighbours():
    parsed = parse("t.pdf", pdf([["one", "two"], ["Refund", "four", "five"]]))
    assert grep(parsed, "refund", 1) == "  2: two\npage 2, line 3 (start=3): Refund\n  4: four\n[1 match]"


def test_grep_ignores_case_and_unicode_form():
    parsed = text(unicodedata.normalize("NFD", "환불 CAFÉ\n（ＡＢＣ）\nㅋㅋ"))
    for pattern in (
        "환불 café",
        unicodedata.normalize("NFD", "환불"),
        "abc",
        "（abc）",
        "ㅋ+",
        "^[가-힣]{2} ",
    ):
        assert grep(parsed, pattern, 0).endswith("[1 match]")


def test_anchors_mean_the_ends_of_a_cell():
    assert "row 2" in grep(BOOK, "^5$", 0)


def test_grep_leads_to_each_match_in_a_long_line():
    parsed = text(f"{'가 ' * 9000}needle1{' 나' * 9000}needle2")
    found = re.findall(r"start=(\d+)\): .*(needle\d)", grep(parsed, "needle", 0))
    assert [word for _, word in found] == ["needle1", "needle2"]
    assert all(word in read(parsed, int(start), 1) for start, word in found)


def test_grep_is_clamped_and_says_so():
    assert grep(text("x\n" * 80), "x", 0).endswith(
        "(start=50): x\n[50 of at least 80 matches. Narrow the pattern, or read on from start=51.]"
    )
    assert len(grep(text((f"{'가나 ' * 300}\n" * 20 + "x\n") * 60), "x", 99).encode()) <= 16_000


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert grep(text("a" * 50_000 + "!"), "(a+)+$", 0).startswith("[No match")


@pytest.mark.parametrize("pattern", ["(", "a(?=b)", "", "*"])
def test_a_bad_pattern_is_explained(pattern):
    with pytest.raises(BadInput) as raised:
        grep(BOOK, pattern, None)
    assert raised.value.code == "bad_pattern"
