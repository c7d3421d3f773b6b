"""Cutting loses no word, and each passage knows its place."""

from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.files import view
from deskhand.files.parsed import Parsed
from deskhand.files.reading import parse
from deskhand.search.passages import MAX_CHARACTERS, passages_of
from deskhand.search.sources import articles_of


@settings(deadline=None, max_examples=60)
@given(st.lists(st.sampled_from([0, 1, 5, 40, 200, 330, 900]), max_size=12), st.sampled_from([" ", ". "]))
def test_every_word_is_in_a_passage_that_opens_at_its_place(lengths, space):
    lines = [space.join(f"말{line}w{n}" for n in range(count)) for line, count in enumerate(lengths)]
    parsed = Parsed("text", lines=lines)
    passages = list(passages_of(parsed))
    assert {word for each in passages for word in each.text.split()} == set(" ".join(lines).split())
    for passage in passages:
        first, last = passage.text.split()[0], passage.text.split()[-1]
        assert len(passage.text) <= MAX_CHARACTERS
        assert first in lines[passage.first - 1] and last in lines[passage.last - 1]
        assert first[:1] in view.read(parsed, passage.start, 1)


def test_text_without_spaces_is_still_cut():
    passages = list(passages_of(Parsed("text", lines=["가" * 10_000 + "끝"])))
    assert max(len(each.text) for each in passages) <= MAX_CHARACTERS and passages[-1].text.endswith("끝")


def test_no_passage_crosses_a_page():
    parsed = Parsed("pdf", lines=["one", "two", "three"], page_starts=[0, 2, 2])
    assert [(each.page, each.text) for each in passages_of(parsed)] == [(1, "one\ntwo"), (3, "three")]


def test_short_rows_of_a_long_sheet_share_passages():
    parsed = parse("a.csv", ("Name,Age\n" + "".join(f"n{n},{n}\n" for n in range(3000))).encode())
    passages = list(passages_of(parsed))
    assert len(passages) < 500
    assert [n for each in passages for n in range(each.first, each.last + 1)] == list(range(2, 3002))


def test_each_passage_of_a_long_record_has_its_title():
    records = [{"id": 1, "title": "Returns", "body": "Keep the box. " * 500}, {"id": 2}]
    [article] = articles_of("knowledge", records, "id", ["title", "body"])
    texts = [each.text for each in article.passages()]
    assert len(texts) > 3 and all(text.startswith("Returns\n") for text in texts)
