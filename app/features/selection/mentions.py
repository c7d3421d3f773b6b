"""Finds the channels that a user names in a message, in English or Korean.

A mention is *certain* when the words around it say that it is a channel to work on, as in "to channels
1004-1023". Code selects those. Any other mention, such as a bare "1004", counts only once the model has
also read it as a channel. Whatever this module misses costs the user one click, so it errs on that side.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.text import fold
from ...upstream.channels import ChannelInfo
from .queries import in_range

_LONGEST = 2000
_QUOTED = re.compile(
    r"""```.*?(?:```|\Z)|"([^"]*)"|“([^”]*)”|‘([^’]*)’|「([^」]*)」|`([^`]*)`|"""
    r"""(?<![a-z0-9])'([^'\n]*)'(?![a-z0-9])""",
    re.DOTALL,
)
_ROW = re.compile(r"\s*[>{\[]|.*[\t|]|(?:[^,]*,(?! )){2}[^,]*[^\W\d][^,]*,|[^\s,]*[^\W\d][^\s,]*,[^\s]+,")
_COLON = re.compile(r"(?<!channel)(?<!channels)(?<!채널)(?<!ids):(?=\s|$)")
_REPORTS = re.compile(
    r"\b(?:wrote|writes|says?|said|asks?|asked|message|e?mail|from|subject|note|text|data|this|following)\b"
    r"|문의|메일|메시지|내용|다음|아래"
)
_CUE = re.compile(r"(?<![a-z])channels?(?![a-z])|채널")
# A number that runs on into a date, a time, an amount, a phone number or an address is no ID.
_START, _END = r"(?<![a-z0-9_@/+$₩.:~–-])", r"(?![a-z0-9_@%]|[-~–./:][a-z0-9]|,[0-9]{3}(?![0-9]))"
_UNIT = r"(?!\s?(?:[원년월일개건명]|won\b|dollars\b))"
_RANGE = re.compile(
    rf"{_START}([0-9]{{1,18}})번?(?: ?[-~–] ?| (?:to|through|thru) |"
    r"(?:부터|에서) ?(?=[0-9]+번?(?: ?채널)? ?까지))"
    rf"([0-9]{{1,18}}){_END}{_UNIT}"
)
_BETWEEN = re.compile(r"번?(?: ?채널)?(?:,? and|,|&|와|과|이?랑|하고|및|그리고| )* ?(?:channels? |채널 ?)?#?")
_CUE_BEFORE = re.compile(r"(?:(?<![a-z])channels?(?: ids?| numbers?)?|채널(?:은|을)?):?\s*(?:from )?[#(]?$")
_CUE_AFTER = re.compile(r"번?(?:까지의?)? ?채널|\)? channels?(?![a-z])")
_PLACE_BEFORE, _PLACE_AFTER = re.compile(r"\b(?:in|to|for|on|of) $"), re.compile(r"에|의")
_LEAD = r"(?: (?:the|for|in|on|to|channels?))* #?$"
_TRAIL = r"번?(?:까지)?(?: ?채널)?"
_EXCEPT_BEFORE = re.compile(rf"\b(?:except|excluding|but not|but|without|skip|leave out|other than){_LEAD}")
_EXCEPT_AFTER = re.compile(rf"{_TRAIL}[은는을를만]? ?(?:빼|제외|말고)")
_NEGATION = re.compile(r"\b(?:not|never|don['’]?t|except|leave|skip|unless)\b|지 ?마|지 ?말|말고|빼|제외")
_COMPARES = re.compile(r"\b(?:compar|differ|versus|vs\b|same as|than\b)|비교|차이")
_COPIES = re.compile(r"\b(?:cop(?:y|ies)|clone|sync|like|match|template)|복사|복제|처럼|같이|같게|가져[와오]")
_TARGET_BEFORE = re.compile(r"\b(?:to|into|onto)(?: the)?(?: channels?)? #?$")
_TARGET_AFTER = re.compile(rf"{_TRAIL}들?(?:에(?!서| 있)|으?로)")
_ADDS = re.compile(
    r"\b(?:this|these|current|selected) channels? and\b|(?:이|현재|선택한) 채널(?:과|이랑|하고)"
)


@dataclass(frozen=True)
class Mentions:
    certain: list[ChannelInfo]
    """The channels to work on, if the message leaves no doubt about them."""
    possible: set[str]
    """The ID of every channel that the user's own words may name."""
    words: str
    """The user's own words, folded."""


@dataclass
class _Span:
    start: int
    end: int
    channels: list[ChannelInfo]
    by_name: bool = False


def may_name_channels(text: str) -> bool:
    """Tells whether it is worth listing the user's channels to read this message."""
    return bool(_CUE.search(text[: _LONGEST * 4].casefold()))


def find_mentions(text: str, channels: Sequence[ChannelInfo]) -> Mentions:
    words = own_words(text, {fold(name) for each in channels for name in (each.id, each.name)})
    targets: list[ChannelInfo] = []
    excluded: set[ChannelInfo] = set()
    possible: set[str] = set()
    doubtful = bool(_COMPARES.search(words) or _ADDS.search(words))
    for span in _lists(words, channels):
        before, after = words[: span.start], words[span.end :]
        if _EXCEPT_BEFORE.search(before) or _EXCEPT_AFTER.match(after):
            excluded.update(span.channels)
            continue
        possible.update(each.id for each in span.channels)
        if _COPIES.search(words) and not (_TARGET_BEFORE.search(before) or _TARGET_AFTER.match(after)):
            continue  # It is the source of a copy.
        placed = span.by_name and (_PLACE_BEFORE.search(before) or _PLACE_AFTER.match(after))
        if placed or _CUE_BEFORE.search(before) or _CUE_AFTER.match(after):
            targets += span.channels
            clause = re.split(r"[.;!?] ", before)[-1] + re.split(r"[.;!?] ", after)[0][:20]
            doubtful |= bool(_NEGATION.search(_without_exceptions(clause)))
    certain = [] if doubtful else [each for each in dict.fromkeys(targets) if each not in excluded]
    return Mentions(certain, possible, words)


def own_words(text: str, names: set[str]) -> str:
    """Returns the first paragraph without what is quoted or pasted. A name in quotes is kept."""

    def unquoted(found: re.Match[str]) -> str:
        inside = fold("".join(filter(None, found.groups())))
        return inside if inside in names and not inside.isdigit() else "…"

    text = _QUOTED.sub(unquoted, unicodedata.normalize("NFKC", text[: _LONGEST * 4]).casefold())
    prose = "\n".join("" if _ROW.match(line) else line for line in text.splitlines())
    words = re.split(r"\n\s*\n", prose.strip())[0]
    if len(words) > _LONGEST:
        # A list that the limit cuts in two must not count as a shorter list.
        words = words[: max(words.rfind(". ", 0, _LONGEST), 0)]
    for colon in _COLON.finditer(words):
        before, after = words[: colon.start()], words[colon.end() :]
        if not after.split("\n")[0].strip() or _CUE.search(before) or _REPORTS.search(before):
            return fold(before)
    return fold(words)


def _without_exceptions(clause: str) -> str:
    """Drops "except 1010" and "1010 빼고", which are understood, so that any other negation stands out."""
    clause = re.sub(
        r"\b(?:except|but not|skip|leave out)(?: (?:for|in|on|to|channels?))*(?: [0-9]|[ a-z]*$)", "", clause
    )
    return re.sub(rf"[0-9]{_TRAIL}[은는을를만]? ?(?:빼|제외|말고)", "", clause)


def _lists(words: str, channels: Sequence[ChannelInfo]) -> list[_Span]:
    """Joins mentions that stand side by side, as in "1004, 1007 and 1010-1012"."""
    lists: list[_Span] = []
    for span in sorted(_spans(words, channels), key=lambda each: (each.start, -each.end)):
        last = lists[-1] if lists else None
        if last and span.start < last.end:
            continue
        apart = _EXCEPT_AFTER.match(words[span.end :]) and last and len(last.channels) > 1
        if last and not apart and _BETWEEN.fullmatch(words[last.end : span.start]):
            last.end, last.channels = span.end, last.channels + span.channels
        else:
            lists.append(span)
    return lists


def _spans(words: str, channels: Sequence[ChannelInfo]) -> Iterator[_Span]:
    ids = {each.id for each in channels}
    for found in _RANGE.finditer(words):
        # Both ends must be channels, which a phone number or a span of years hardly ever is.
        if {found[1], found[2]} <= ids and (inside := in_range(channels, int(found[1]), int(found[2]))):
            yield _Span(*found.span(), inside)
    named: dict[str, list[ChannelInfo]] = {}
    for each in channels:
        named.setdefault(fold(each.name), []).append(each)
        if (key := fold(each.id)) in words:
            for found in re.finditer(_START + re.escape(key) + _END + _UNIT, words):
                yield _Span(*found.span(), [each])
    squeezed = words.replace(" ", "")
    for name, same in named.items():
        if len(same) == 1 and name and not name.isdigit() and name.replace(" ", "") in squeezed:
            pattern = " ?".join(map(re.escape, name.replace(" ", "")))
            # A name of one plain word, such as Support, is too easily just that word.
            distinct = " " in name or (not name.isascii() and len(name) >= 4)
            for found in re.finditer(rf"(?<!\w){pattern}(?![a-z0-9])", words):
                yield _Span(*found.span(), same, by_name=distinct)
