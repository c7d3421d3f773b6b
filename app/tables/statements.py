"""Reads SQL only as far as its words: where a statement ends, and which tables it names."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from .names import API, ROW

_TOKEN = re.compile(
    r"""'[^']*'|(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))|"(?P<double>(?:[^"]|"")*)"|`(?P<tick>[^`]*)`"""
    r"|\[(?P<square>[^\[\]]*)\]|(?P<bare>\w+)|(?P<mark>[.,;()*=])",
    re.DOTALL,
)
_COMBINING = re.compile(".?[\u0300-\u036f\u1100-\u11ff\u3099\u309a]+")
_BEFORE_A_TABLE = ("from", "join", "update", "into")
_ON_CONFLICT = ("rollback", "abort", "replace", "fail", "ignore")
_VERBS = ("select", "values", "insert", "replace", "update", "delete")
_AFTER_FROM = ("select", "values", "with", "where", "group", "order", "window", "limit", "returning", ";")


def composed(text: str) -> str:
    """Joins decomposed letters. Unlike NFC, it does not swap one Chinese character for its twin."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return _COMBINING.sub(lambda found: unicodedata.normalize("NFC", found[0]), text)


@dataclass(frozen=True)
class Sql:
    text: str

    @cached_property
    def words(self) -> list[str]:
        """Its names, keywords and punctuation, in lower case. Texts and comments are left out."""
        found = _TOKEN.finditer(self.text)
        return [each[each.lastgroup].lower() for each in found if each.lastgroup not in (None, "comment")]

    def split(self) -> list["Sql"]:
        ends = [each.end() for each in _TOKEN.finditer(self.text) if each["mark"] == ";"]
        parts = (
            Sql(self.text[start:end].strip()) for start, end in zip([0, *ends], [*ends, None], strict=True)
        )
        return [each for each in parts if set(each.words) - {";"}]

    @property
    def writes(self) -> bool:
        """Whether it is an INSERT, UPDATE or DELETE, with or without WITH."""
        depth = 0
        for word in self.words if self.words[:1] == ["with"] else self.words[:1]:
            depth += (word == "(") - (word == ")")
            if depth == 0 and word in _VERBS:
                return word not in ("select", "values")
        return False

    def resources(self, names: Collection[str], sheets: Collection[str]) -> list[str]:
        """Returns those of `names` that it uses. `api.` may be left out where no sheet has the name."""
        used, in_from = set(), [False]
        for first, second, word in zip(["", "", *self.words], ["", *self.words], self.words, strict=False):
            # `UPDATE OR IGNORE rules`, `FROM a, rules` and `FROM (rules JOIN …)` name a table too.
            is_table = second in _BEFORE_A_TABLE or (first == "or" and second in _ON_CONFLICT)
            is_table |= in_from[-1] and second in (",", "(")
            if (first, second) == (API, ".") or (is_table and word not in sheets):
                used.add(word)
            if word == "(":
                in_from.append(is_table)
            elif word == ")" and in_from[1:]:
                in_from.pop()
            elif word == "from" or word in _AFTER_FROM:
                in_from[-1] = word == "from"
        return [name for name in names if name.lower() in used]

    def sheets(self, names: Collection[str]) -> list[str]:
        """Returns those of `names` that it uses, in the order in which it does."""
        before = zip(["", "", *self.words], ["", *self.words], self.words, strict=False)
        return list(dict.fromkeys(word for *lead, word in before if word in names and lead != [API, "."]))

    def mentions(self, column: str) -> bool:
        """Whether it may read a column: by its name, or by `*` other than in `count(*)`."""
        pairs = zip(["", *self.words], self.words, strict=False)
        return any(word == column.lower() or (word == "*" and lead != "(") for lead, word in pairs)

    @property
    def gives_source(self) -> bool:
        """Whether it writes `_row`: in the column list of an INSERT, or after SET."""
        if ROW in takewhile(lambda word: word not in (")", "select", "values"), self._after("into")):
            return True
        assigned = self._after("set")
        triples = zip([",", *assigned], assigned, assigned[1:], strict=False)
        return (",", ROW, "=") in triples

    def strict(self) -> str:
        """Turns "column" into `column`, since SQLite would read a misspelt "column" as a text."""

        def requoted(match: re.Match[str]) -> str:
            if match["double"] is None:
                return match[0]
            return "`" + match["double"].replace('""', '"').replace("`", "``") + "`"

        return _TOKEN.sub(requoted, self.text)

    def _after(self, keyword: str) -> list[str]:
        return self.words[self.words.index(keyword) + 1 :] if keyword in self.words else []
