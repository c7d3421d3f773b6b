"""BM25 over passages, by Tantivy, in memory. It needs no model."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import tantivy
from tantivy import Occur, Query

_SYLLABLES = "가-힣ぁ-ヿ一-鿿"
_WORD = re.compile(f"[^\\W_{_SYLLABLES}]+")
_PAIR = re.compile(f"(?=([{_SYLLABLES}]{{2}}))")
_INITIAL = re.compile(f"(?<![{_SYLLABLES}])[{_SYLLABLES}]")
_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_LONGEST_TERM = 200
_WRITER_BYTES = 32_000_000


def terms(text: str) -> str:
    """Words, and for Hangul each pair of syllables, so that 환불 finds 환불은.

    A word's first syllable is a term too: many nouns have only one, and 책 has no pair in common with 책을.
    """
    text = unicodedata.normalize("NFKC", _UNSEEN.sub("", text)).casefold()
    words = _WORD.findall(text)
    return " ".join(words if text.isascii() else words + _PAIR.findall(text) + _INITIAL.findall(text))


def coverage(query: str, texts: Iterable[str]) -> float:
    """Returns the largest share of the query's words that one of the texts has.

    Words such as "the" do not count, and a Korean word counts by its start, since its ending varies.
    """
    analyzer = _analyzer(tantivy.Filter.stopword("english"))
    words = {word for each in query.split() for word in analyzer.analyze(terms(each))[:1]}
    shared = (len(words.intersection(analyzer.analyze(terms(text)))) for text in texts)
    return max(shared, default=0) / len(words) if words else 1


def _analyzer(*first: tantivy.Filter) -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    for each in (
        *first,
        tantivy.Filter.remove_long(_LONGEST_TERM),
        tantivy.Filter.ascii_fold(),
        tantivy.Filter.stemmer("english"),
    ):
        builder = builder.filter(each)
    return builder.build()


class KeywordIndex:
    """One thread adds and flushes. Any may search, and sees what was last flushed."""

    def __init__(self) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("terms", tokenizer_name="terms", index_option="freq")
        builder.add_integer_field("id", fast=True)
        builder.add_integer_field("source", indexed=True)
        builder.add_integer_field("page", indexed=True)
        self._schema = builder.build()
        self._index = tantivy.Index(self._schema)
        self._index.register_tokenizer("terms", _analyzer())
        self._index.config_reader("manual")
        self._writer: tantivy.IndexWriter | None = None

    def add(self, source: int, passages: Iterable[tuple[int, int | None, str]]) -> None:
        """Each passage is its ID, its page and its text."""
        self._writer = self._writer or self._index.writer(_WRITER_BYTES, 1)
        for number, page, text in passages:
            document = tantivy.Document()
            document.add_text("terms", terms(text))
            document.add_integer("id", number)
            document.add_integer("source", source)
            document.add_integer("page", page or 0)
            self._writer.add_document(document)

    def flush(self) -> None:
        # An open writer holds threads and memory, which an idle chat should not.
        if writer := self._writer:
            self._writer = None
            writer.commit()
            writer.wait_merging_threads()
            self._index.reload()

    def best(
        self, text: str, count: int, sources: Sequence[int] | None, page: int | None
    ) -> dict[int, float]:
        """Scores by ID. The text is never read as a query language. `sources` is None for all."""
        words = dict.fromkeys(_analyzer().analyze(terms(text)))
        query = Query.boolean_query(
            [(Occur.Should, Query.term_query(self._schema, "terms", word, "freq")) for word in words]
        )
        for name, values in (("source", sources), ("page", [page] if page else None)):
            if values is not None:
                only = Query.const_score_query(Query.term_set_query(self._schema, name, values), 0)
                query = Query.boolean_query([(Occur.Must, query), (Occur.Must, only)])
        searcher = self._index.searcher()
        hits = searcher.search(query, count, count=False).hits
        ids: list[Any] = searcher.fast_field_values("id", [address for _, address in hits])
        return {number: score for number, (score, _) in zip(ids, hits, strict=True)}
