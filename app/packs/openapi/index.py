"""Ranks a pack's allowed operations against a request in English or Korean, with Tantivy's BM25."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import tantivy
from tantivy import Occur, Query

from ..config import Resource
from ..loading.consistency import ACTIONS
from ..pack import Allowed, Pack
from ..routes import Route
from .shapes import literals
from .vocabulary import KOREAN, OPENING_WORDS, PLAIN_VERBS, STOP_WORDS, SYNONYMS

MAX_QUERY = 500
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\da-zA-Z_]+")
_PARTICLES = re.compile(r"들?(을|를|이|가|은|는|의|에|에서|에게|도|만|과|와|로|으로|랑|이랑)?")
# What a match counts for in each text of an operation. The subject is the last word of the path.
_WEIGHTS = {"resource": 1.0, "subject": 1.0, "path": 1.0, "summary": 1.0, "fields": 0.4, "description": 0.4}
_COMMAND = re.compile(r"\s*[a-z]+ (an?|the|this|that|all|my|our) ", re.IGNORECASE)
_DETAILS = re.compile(r" (?:by|with|whose|named|called) (.*)", re.IGNORECASE)
_DETAIL = 0.4
_UNASKED_WORD = 0.88
_SYNONYM = 0.6
_RIGHT_ACTION = 1.6
_WEAKEST_SHARE = 0.4
_WRITER_BYTES = 15_000_000

# The stems that one word of a request may stand for, each with its weight.
Meanings = dict[str, float]


def _words(text: str) -> list[str]:
    """Splits a text, `camelCase` included, into lower-case words, and drops the stop words."""
    words = (word.casefold() for word in _WORD.findall(unicodedata.normalize("NFKC", text)))
    return [word for word in words if word not in STOP_WORDS]


def _contains(word: str, known: str) -> bool:
    """Says whether a Korean word holds a known one. A single syllable counts only before a particle."""
    return known in word if len(known) > 1 else word[0] == known and bool(_PARTICLES.fullmatch(word, 1))


def _undone(verb: str) -> str:
    """Returns `pin` for `unpin`, and "" for a word without that prefix."""
    return verb[2:] if verb.startswith("un") and len(verb) > 4 else ""


def _actions_asked(request: str, words: list[str], verbs: dict[str, str]) -> set[str]:
    """Returns the kinds of action that a request may ask for. It is empty when the request does not say."""
    first = words[0] if words else ""
    if first in verbs:
        return {verbs[first]}
    if actions := {action for action, openers in OPENING_WORDS.items() if first in openers}:
        return actions
    if _COMMAND.match(request):
        # There are few verbs for reading, so a command with any other verb changes something.
        return {"create", "update", "delete"} if _undone(first) else {"create", "update"}
    return set(list(verbs.values())[-1:])


def _is_one_record(route: Route) -> bool:
    return "{" in route.template.rpartition("/")[2]


class OperationIndex:
    """A search index of a pack's allowed operations. It is built once, and any thread may search it."""

    def __init__(self, pack: Pack) -> None:
        self.entries = list(dict.fromkeys(pack.allowed))
        self.resources: dict[str, tuple[str, str, Resource]] = {
            pack.route(text).shape(): (name, action, resource)
            for name, resource in pack.config.resources.items()
            for action in ACTIONS
            if (text := getattr(resource, action))
        }
        stemmer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
        self._stemmer = stemmer.filter(tantivy.Filter.stemmer("english")).build()
        self._actions = [self._action(entry) for entry in self.entries]
        paths = [set(self._stems(" ".join(literals(entry.route)))) for entry in self.entries]
        counts = Counter(stem for path in paths for stem in path)
        self._paths = [{stem for stem in path if counts[stem] * 2 <= len(paths)} for path in paths]
        self._aliases: defaultdict[str, Meanings] = defaultdict(dict)
        for name, words in (*KOREAN.items(), *pack.config.words.items()):
            for word in self._stems(" ".join(words)):
                self._aliases[word] |= dict.fromkeys(self._stems(name), 1.0)
        self._synonyms = {
            stem: group for line in SYNONYMS for group in [self._stems(" ".join(line))] for stem in group
        }
        self._foreign = {word for word in self._aliases if not word.isascii()}
        builder = tantivy.SchemaBuilder()
        for field in _WEIGHTS:
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
        builder.add_integer_field("number", fast=True)
        self._schema = builder.build()
        self._searcher = self._build(pack).searcher()

    def search(self, request: str) -> list[Allowed]:
        """Returns the matches, best first. A verb orders them, and chooses them only if it stands alone."""
        request = request[:MAX_QUERY]
        words = list(dict.fromkeys(_words(request)))
        verbs = {word: action for word in words if (action := self._plain_verb(word))}
        actions = _actions_asked(request, words, verbs)
        if words and (undone := _undone(words[0])):
            words.append(undone)
        # In "find orders by date", the date says how, and is not what the operation is about.
        details = _words(" ".join(_DETAILS.findall(request)))
        topics = [
            {stem: weight * (_DETAIL if word in details else 1) for stem, weight in meanings.items()}
            for word in words
            if word not in verbs
            for meanings in self._meanings(word)
        ]
        if len(verbs) == len(words):
            scores = {number: 1.0 for number, action in enumerate(self._actions) if action in actions}
        else:
            scores = self._scores(topics, self._stems(" ".join(verbs)))
        named = {stem for meanings in topics for stem in meanings}
        for number in scores:
            scores[number] *= _RIGHT_ACTION if self._actions[number] in actions else 1
            # A word of the path that the request lacks makes the operation narrower than what was asked.
            scores[number] *= _UNASKED_WORD ** len(self._paths[number] - named)
        floor = _WEAKEST_SHARE * max(scores.values(), default=0)
        ranked = sorted(scores, key=lambda n: (-scores[n], _is_one_record(self.entries[n].route), n))
        return [self.entries[number] for number in ranked if scores[number] >= floor]

    def _scores(self, topics: list[Meanings], verbs: list[str]) -> dict[int, float]:
        """Returns the BM25 score of each operation that has a topic. No text is read as a query language."""
        if not topics or not self.entries:
            return {}
        clauses = [(Occur.Must, Query.boolean_query([(Occur.Should, self._query(each)) for each in topics]))]
        # A verb may be a noun too, as in "credential list" or "blog post".
        clauses += [(Occur.Should, self._query({verb: 0.3})) for verb in verbs]
        hits = self._searcher.search(Query.boolean_query(clauses), len(self.entries), count=False).hits
        numbers: list[Any] = self._searcher.fast_field_values("number", [address for _, address in hits])
        return {number: score for number, (score, _) in zip(numbers, hits, strict=True)}

    def _query(self, meanings: Meanings) -> Query:
        """Scores one word by its best match, so that two matching words outweigh one that is repeated."""
        matches = [
            Query.boost_query(Query.term_query(self._schema, field, stem, "freq"), weight * share)
            for stem, share in meanings.items()
            for field, weight in _WEIGHTS.items()
        ]
        return Query.disjunction_max_query(matches, 0.2)

    def _meanings(self, word: str) -> Iterator[Meanings]:
        """Yields the meanings of a word or, as Korean joins nouns and particles, of each of its parts."""
        if word.isascii():
            parts = self._stemmer.analyze(word)
        else:
            found = sorted(known for known in self._foreign if _contains(word, known))
            parts = [
                part
                for part in found
                if part not in self._aliases
                or not any(part in other for other in found if other != part and other in self._aliases)
            ]
        for part in parts:
            exact = {part: 1.0, **self._aliases.get(part, {})}
            yield {other: _SYNONYM for stem in exact for other in self._synonyms.get(stem, ())} | exact

    def _plain_verb(self, word: str) -> str | None:
        for action, verbs in PLAIN_VERBS.items():
            if word in verbs or (not word.isascii() and word.startswith(tuple(verbs))):
                return action
        return None

    def _stems(self, text: str) -> list[str]:
        return self._stemmer.analyze(" ".join(_words(text)))

    def _build(self, pack: Pack) -> tantivy.Index:
        index = tantivy.Index(self._schema)
        index.config_reader("manual")
        writer, stems_of = index.writer(_WRITER_BYTES, 1), cache(self._stems)
        for number, entry in enumerate(self.entries):
            document = tantivy.Document()
            document.add_integer("number", number)
            for field, texts in self._texts(pack, entry.route):
                stems = dict.fromkeys(stem for text in texts for stem in stems_of(text))
                foreign = [stem for stem in stems if not stem.isascii()]
                # A spec in Korean says 규칙을 where a request says 규칙.
                bare = [w[:n] for w in foreign for n in range(2, len(w)) if _PARTICLES.fullmatch(w, n)]
                self._foreign.update(foreign, bare)
                document.add_text(field, " ".join([*stems, *bare]))
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        return index

    def _texts(self, pack: Pack, route: Route) -> Iterator[tuple[str, Iterable[str]]]:
        yield "subject", literals(route)[-1:]
        yield "path", literals(route)
        if known := self.resources.get(route.shape()):
            name, _, resource = known
            headers = (header for each in resource.columns.values() for header in each)
            yield "resource", (name, *resource.words)
            yield "fields", (*resource.key, *resource.columns, *headers)
        if pack.spec and (operation := pack.spec.operation(route)):
            body = operation.body_schema or {}
            holders = (operation.query_schema, *body.get("anyOf", [body]))
            inputs = [field for holder in holders for field in pack.spec.schemas.properties(holder).items()]
            choices = (str(choice) for _, schema in inputs for choice in schema.get("enum", ()))
            yield "summary", (operation.summary, *operation.labels[:1])
            yield "fields", (*(name for name, _ in inputs), *choices)
            yield "description", (operation.description[:300], *operation.labels[1:])

    def _action(self, entry: Allowed) -> str:
        """Returns read, create, update or delete: as the pack says, or else by the method and the path."""
        if entry.kind != "write":
            return "read"
        if known := self.resources.get(entry.route.shape()):
            return known[1]
        if entry.route.method == "POST":
            return "update" if _is_one_record(entry.route) else "create"
        return "delete" if entry.route.method == "DELETE" else "update"
