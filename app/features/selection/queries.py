"""Reads a list of channels: IDs, ranges, `all`, and names or parts of names."""

import re
from collections.abc import Sequence

from ...core.errors import BadInput, Forbidden
from ...core.identity import Caller
from ...core.phrases import Phrase
from ...core.text import fold
from ...upstream.channels import MAX_SELECTED, ChannelDirectory, ChannelInfo, as_selection

_RANGE = re.compile(r"([0-9]{1,18})[-~–]([0-9]{1,18})")
_SPACED_RANGE = re.compile(r"(?<=[0-9])(?: ?[-~–] ?| (?:to|through) )(?=[0-9])", re.IGNORECASE)
_FILLERS = ("and", "&", "channel", "channels", "채널", "및")
_TERM = re.compile(r'["“]([^"“”]+)["”]|([^\s,]+)')


async def find_channels(directory: ChannelDirectory, caller: Caller, text: str) -> list[ChannelInfo]:
    """Returns the user's channels that `text` asks for. A term that matches none refuses the whole."""
    every, text = await directory.list(caller), text.strip()
    by_id = {each.id: each for each in every}
    if text in by_id:
        return [by_id[text]]
    if fold(text) in ("all", "전체"):
        found = every
    elif not (found := _by_name(every, text)):
        # Between commas a name may have spaces, and otherwise it needs quotes.
        parts = [text] if re.search('["“]', text) else text.split(",")
        terms = [term for part in parts for term in _terms(every, part)]
        if len(terms) > MAX_SELECTED:
            as_selection(ChannelInfo(str(n), "") for n in range(len(terms)))
        for term in terms:
            known = [by_id[term]] if term in by_id else _by_name(every, term) or _by_range(every, term)
            # A pack may have no list of channels, and a channel may be newer than the cached list.
            found += known or [await directory.find(caller, term)]
    if not found:
        detail = Phrase("No channel is listed for that.", "해당하는 채널이 목록에 없습니다.")
        raise BadInput("no_channels", detail)
    return [ChannelInfo(*pair) for pair in as_selection(found).items()]


def search_channels(channels: Sequence[ChannelInfo], text: str) -> list[ChannelInfo]:
    """Returns the channels whose ID or name holds `text`, or else those in the range that it gives."""
    found = [each for each in channels if text.casefold() in f"{each.id} {each.name}".casefold()]
    ends = None if found else _RANGE.fullmatch(text)
    return in_range(channels, int(ends[1]), int(ends[2])) if ends else found


def in_range(channels: Sequence[ChannelInfo], low: int, high: int) -> list[ChannelInfo]:
    """Returns the channels whose ID is a number from `low` to `high`, in that order."""
    numbered = (each for each in channels if re.fullmatch("[0-9]{1,18}", each.id))
    return sorted((each for each in numbered if low <= int(each.id) <= high), key=lambda each: int(each.id))


def _terms(every: Sequence[ChannelInfo], text: str) -> list[str]:
    found = _TERM.findall(_SPACED_RANGE.sub("-", text))
    terms = [quoted or bare for quoted, bare in found]
    ids = {each.id for each in every} if terms[1:] else set()
    # Words that are not a name together must not each select all the names that hold them.
    is_list = '"' in text or "“" in text or any(t in ids or t.isdigit() or _RANGE.fullmatch(t) for t in terms)
    if terms[1:] and (_by_name(every, text) or (not is_list and not all("/" in term for term in terms))):
        return [text.strip()]
    if not terms[1:]:
        return terms
    # In a list, a word such as "or" or "except" must not select every name that holds its letters.
    words = [bare for _, bare in found if bare and bare not in ids and fold(bare) not in _FILLERS]
    if vague := next((word for word in words if _is_vague(every, word)), None):
        detail = Phrase(
            f"{vague[:80]!r} is not one channel. In a list, put a name or a part of one in quotes.",
            f"{vague[:80]!r}만으로는 채널을 알 수 없습니다. 목록에서는 이름을 따옴표로 묶으세요.",
        )
        raise BadInput("ambiguous_channel", detail)
    return [quoted or bare for quoted, bare in found if quoted or bare in ids or bare in words]


def _is_vague(every: Sequence[ChannelInfo], word: str) -> bool:
    """Tells whether `word` fits several channels, or only some letters of one's name."""
    found = _by_name(every, word)
    return bool(found[1:]) or any(fold(word) not in fold(each.name).split() for each in found)


def _by_name(every: Sequence[ChannelInfo], text: str) -> list[ChannelInfo]:
    """Returns the channels with that name, or else all whose name holds it. A number is never a part."""
    wanted = fold(text).replace(" ", "")
    if not wanted or not any(char.isalpha() for char in wanted):
        return []
    names = [(each, fold(each.name).replace(" ", "")) for each in every]
    return [each for each, name in names if name == wanted] or [e for e, name in names if wanted in name]


def _by_range(every: Sequence[ChannelInfo], term: str) -> list[ChannelInfo]:
    if not (ends := _RANGE.fullmatch(term)):
        return []
    low, high = int(ends[1]), int(ends[2])
    if low > high:
        detail = Phrase(
            f"{term} runs backwards. Write the lower ID first, and both in full.",
            f"{term} 범위가 거꾸로입니다. 작은 ID를 먼저, 두 ID 모두 줄이지 말고 적어 주세요.",
        )
        raise BadInput("bad_range", detail)
    if found := in_range(every, low, high):
        return found
    detail = Phrase(f"You have no channel in {term}.", f"{term} 범위에 접근할 수 있는 채널이 없습니다.")
    raise Forbidden("channel_forbidden", detail)
