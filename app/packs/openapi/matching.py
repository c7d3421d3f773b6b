"""Ranks a pack's allowed operations against a query in English or Korean."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from ..config import Resource
from ..loading.consistency import ACTIONS
from ..pack import Allowed, Pack
from ..routes import Route

MAX_QUERY = 500
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\da-zA-Z_]+")
_FILLER = re.compile(r"an?|the|of|to|for|in|on|by|with|and|or|my|me|how|do|i|all|this|that|is|are|api|json")
_PARTICLES = re.compile(r"들?(을|를|이|가|은|는|의|에|에서|에게|도|만|과|와|로|으로|랑|이랑)?")
_VERBS = {
    "list": re.compile(r"(list|get|show|read|view|fetch|find)$|목록|조회|보여|확인|찾"),
    "create": re.compile(r"(create|add|new|make|post)$|추가|생성|등록|만들"),
    "update": re.compile(r"(update|edit|change|modify|rename|patch|put)$|수정|변경|바꾸|바꿔|고치|고쳐"),
    "delete": re.compile(r"(delete|remove)$|삭제|제거|지우|지워|없애"),
}
_SUBJECT, _NAMED, _COLUMN, _MENTIONED = 4.0, 2.0, 1.5, 0.5


def terms(text: str) -> list[str]:
    """Words in lower case, with `camelCase` split and English plurals made singular."""
    words = (word.casefold() for word in _WORD.findall(unicodedata.normalize("NFKC", text)))
    return [_singular(word) for word in words if not _FILLER.fullmatch(word)]


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word.removesuffix("s") if len(word) > 3 and not word.endswith("ss") else word


def literals(route: Route) -> list[str]:
    """The segments of a path that are not parameters."""
    return [segment for segment in route.template.split("/") if segment and "{" not in segment]


def _reach(route: Route) -> tuple[bool, int]:
    """Of equal matches, a collection comes before one of its records, and a short path before a long one."""
    return "{" in route.template.rpartition("/")[2], route.template.count("/")


class OperationIndex:
    def __init__(self, pack: Pack) -> None:
        self.entries = list(dict.fromkeys(pack.allowed))
        self.resources: dict[str, tuple[str, str, Resource]] = {
            pack.route(text).shape(): (name, action, resource)
            for name, resource in pack.config.resources.items()
            for action in ACTIONS
            if (text := getattr(resource, action))
        }
        self._weights: defaultdict[str, dict[int, float]] = defaultdict(dict)
        split = cache(terms)
        for number, entry in enumerate(self.entries):
            for weight, texts in self._texts(pack, entry.route):
                for term in {term for text in texts for term in split(text)}:
                    self._add(term, number, weight)
        for name, words in pack.config.words.items():
            holders = [dict(self._weights.get(term, {})) for term in terms(name)]
            for number in set(holders[0]).intersection(*holders) if holders else ():
                for term in terms(" ".join(words)):
                    self._add(term, number, min(holder[number] for holder in holders))
        self._foreign = [term for term in self._weights if not term.isascii()]

    def search(self, query: str) -> list[Allowed]:
        """Best first. A verb orders the matches, and chooses them only when it is all that the query has."""
        scores: defaultdict[int, float] = defaultdict(float)
        words = list(dict.fromkeys(terms(query[:MAX_QUERY])))
        verbs = {word: action for word in words for action, form in _VERBS.items() if form.match(word)}
        for word in words:
            weights = self._weights_of(word)
            rarity = math.log(1 + len(self.entries) / max(len(weights), 1)) * (0.1 if word in verbs else 1)
            for number, weight in weights.items():
                if word not in verbs or weight == _SUBJECT:
                    scores[number] += weight * rarity
        if verbs and len(verbs) == len(words):
            scores |= {
                n: 1.0 for n, entry in enumerate(self.entries) if self._action(entry) in verbs.values()
            }
        for number in scores:
            scores[number] *= 1.5 if self._action(self.entries[number]) in verbs.values() else 1
        floor = 0.4 * max(scores.values(), default=0)
        ranked = sorted(scores, key=lambda n: (-scores[n], _reach(self.entries[n].route), n))
        return [self.entries[number] for number in ranked if scores[number] >= floor]

    def _weights_of(self, word: str) -> dict[int, float]:
        if word.isascii():
            return self._weights.get(word, {})
        # Korean joins particles and other nouns to a word. One syllable is too little to find inside another.
        found: dict[int, float] = {}
        for term in self._foreign:
            if term in word if len(term) > 1 else word[0] == term and _PARTICLES.fullmatch(word, 1):
                for number, weight in self._weights[term].items():
                    found[number] = max(weight, found.get(number, 0))
        return found

    def _add(self, term: str, number: int, weight: float) -> None:
        self._weights[term][number] = max(weight, self._weights[term].get(number, 0))

    def _action(self, entry: Allowed) -> str:
        if entry.kind != "write":
            return "list"
        if known := self.resources.get(entry.route.shape()):
            return known[1]
        if entry.route.method == "POST":
            return "update" if "{" in entry.route.template.rpartition("/")[2] else "create"
        return "delete" if entry.route.method == "DELETE" else "update"

    def _texts(self, pack: Pack, route: Route) -> Iterable[tuple[float, Iterable[str]]]:
        yield _SUBJECT, literals(route)[-1:]
        yield _NAMED, literals(route)
        if known := self.resources.get(route.shape()):
            name, _, resource = known
            yield _SUBJECT, (name, *resource.words)
            yield _COLUMN, (*resource.key, *resource.columns)
            yield _COLUMN, (header for headers in resource.columns.values() for header in headers)
        if pack.spec and (operation := pack.spec.operation(route)):
            yield _NAMED, (operation.summary, *operation.labels)
            yield _MENTIONED, (operation.description[:300], *operation.query_schema["properties"])
            yield _MENTIONED, (operation.body_schema or {}).get("properties", ())
