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
_UNIT = r"(?!\s?(?:[원년월일개건명곳]|군데|가지|번째|won\b|dollars\b)|[시분회줄])"
_RANGE = re.compile(
    rf"{_START}([0-9]{{1,18}})번?(?: ?[-~–] ?| (?:to|through|thru) |"
    r"(?:부터|에서) ?(?=[0-9]+번?(?: ?채널)? ?까지))"
    rf"([0-9]{{1,18}}){_END}{_UNIT}"
)
_BETWEEN = re.compile(r"번?(?: ?채널)?(?:,? and|,|&|와|과|이?랑|하고|및|그리고| )* ?(?:channels? |채널 ?)?#?")
_CUE_BEFORE = re.compile(r"(?:(?<![a-z])channels?(?: ids?| numbers?)?|채널(?:은|을)?):?\s*(?:from )?[#(]?$")
_CUE_AFTER = re.compile(r"번?(?:까지의?)? ?채널|\)? channels?(?![a-z])")
_COUNTED = re.compile(r"(?: [a-z]+)? channels(?![a-z])")
_ONE_BEFORE = re.compile(r"(?<![a-z])channel(?: id| number)? #?$")
_PLACE_BEFORE, _PLACE_AFTER = re.compile(r"\b(?:in|to|for|on|of) $"), re.compile(r"에|의")
_LEAD = r"(?: (?:the|for|in|on|to|channels?))* #?$"
_TRAIL = r"번?(?:까지)?(?: ?채널)?"
_EXCEPTION = re.compile(r"\b(?:except|excluding|but not|other than|apart from)\b|빼|제외")
_EXCEPT_BEFORE = re.compile(
    rf"\b(?:except|apart from|excluding|but not|but|without|skip|leave out|other than){_LEAD}"
)
_EXCEPT_AFTER = re.compile(rf"{_TRAIL}[은는을를만]? ?(?:빼|제외|말고)")
_NEGATION = re.compile(r"\b(?:not|never|don['’]?t|except|leave|skip|unless)\b|지 ?마|지 ?말|말고|빼|제외")
_COMPARES = re.compile(r"\b(?:compar|differ|versus|vs\b|same as|than\b)|비교|차이")
_COPIES = re.compile(r"\b(?:cop(?:y|ies)|clone|sync|like|match|template)|복사|복제|처럼|같이|같게|가져[와오]")
_TARGET_BEFORE = re.compile(r"\b(?:to|into|onto)(?: the)?(?: channels?)? #?$")
_TARGET_AFTER = re.compile(rf"{_TRAIL}들?(?:에(?!서| 있)|으?로)")
# The channels that the chat has now, unless a list follows, as in "these channels: 1004, 1007".
_HERE = re.compile(
    r"(?:\b(?:this|these|those|current|selected)(?: [0-9]+)? channels?+"
    r"|(?<!\w)(?:이|현재|선택한|선택된) (?:[0-9]+개 )?채널들?+)(?![:,]? ?[(#]?[0-9])"
)
# What a record is to say, or is searched for.
_CONTENT_BEFORE = re.compile(r"\b(?:say(?:s|ing)?|tell(?:s|ing)?|mention(?:s|ing)?|refer(?:s|ring)?)\b")
_CONTENT_AFTER = re.compile(r"[라다]는 |[라다]고 |언급")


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
    closed: bool = False
    """The list has had its "and", so a comma ends it."""


def may_name_channels(text: str) -> bool:
    """Tells whether it is worth listing the user's channels to read this message."""
    return bool(_CUE.search(text[: _LONGEST * 4].casefold()))


def find_mentions(text: str, channels: Sequence[ChannelInfo]) -> Mentions:
    words = own_words(text, {fold(name) for each in channels for name in (each.id, each.name)})
    targets: list[ChannelInfo] = []
    excluded: set[ChannelInfo] = set()
    possible: set[str] = set()
    bare: set[ChannelInfo] = set()
    doubtful = bool(_COMPARES.search(words) or _HERE.search(words))
    unexplained = len(_EXCEPTION.findall(words))
    for span in _lists(words, channels):
        before, after = words[: span.start], words[span.end :]
        if exception := _EXCEPT_BEFORE.search(before) or _EXCEPT_AFTER.match(after):
            excluded.update(span.channels)
            unexplained -= bool(_EXCEPTION.search(exception[0]))
            continue
        text = words[span.start : span.end]
        if text.isdigit() and _COUNTED.match(after) and not _CUE_BEFORE.search(before):
            continue  # It says how many, as in "these 20 channels".
        possible.update(each.id for each in span.channels)
        if _COPIES.search(words) and not (_TARGET_BEFORE.search(before) or _TARGET_AFTER.match(after)):
            continue  # It is the source of a copy.
        placed = span.by_name and (_PLACE_BEFORE.search(before) or _PLACE_AFTER.match(after))
        if placed or _CUE_BEFORE.search(before) or _CUE_AFTER.match(after):
            doubtful |= _is_unclear(span, before, text, after)
            targets += span.channels
            clause = re.split(r"[.;!?] ", before)[-1] + re.split(r"[.;!?] ", after)[0][:20]
            doubtful |= bool(_NEGATION.search(_without_exceptions(clause)))
        else:
            bare.update(span.channels)
    # Something more is said of the list, as in "except the Korean ones" or "1010 must stay as it is".
    doubtful |= unexplained > 0 or (len(set(targets)) > 1 and not bare.isdisjoint(targets))
    certain = [] if doubtful else [each for each in dict.fromkeys(targets) if each not in excluded]
    return Mentions(certain, possible, words)


def _is_unclear(span: _Span, before: str, text: str, after: str) -> bool:
    """Tells whether a mention may be a count, or part of what a record says, though it reads as a channel."""
    if not span.channels[1:]:
        is_count = text == "1" and not _CUE_BEFORE.search(before)
        return is_count or bool(_CONTENT_BEFORE.search(before) or _CONTENT_AFTER.search(after))
    if _ONE_BEFORE.search(before):  # "In channel 4, 5 rules are wrong"
        return not (_CUE.search(text) or _RANGE.fullmatch(text))
    # "2-3 channels"
    return bool(re.fullmatch(r"[0-9]{1,2}\D+[0-9]{1,2}", text) and _COUNTED.match(after))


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
        between = words[last.end : span.start] if last else ""
        # One that the list holds already starts another, as in "1004-1023, 1010 빼고".
        apart = last and (span.channels[0] in last.channels or (last.closed and between.strip() == ","))
        if last and not apart and _BETWEEN.fullmatch(between):
            last.end, last.channels = span.end, last.channels + span.channels
            last.closed = "and" in between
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
