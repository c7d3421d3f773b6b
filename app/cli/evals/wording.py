"""What can be told from an answer's words alone, in English and Korean."""

import re

_PAST = (
    "updated|changed|added|created|deleted|removed|imported|saved|applied|published|fixed|set|enabled|"
    "renamed|extended|switched|turned"
)
_DONE = re.compile(
    rf"\b(I|I['’]ve|I have|has been|have been|was|were|successfully) (now |just |all )?({_PAST})\b"
    r"|\b(is|are) now\b|^\W*(all )?done\b"
    r"|(변경|수정|추가|삭제|등록|저장|적용|반영|게시|생성|설정|완료)"
    r"(을|를|이|가)? ?(했|하였|되었|됐|해 ?드렸)"
    r"|바꿨|바꾸었|바뀌었|켰|만들었|가져왔",
    re.IGNORECASE,
)
_PROPOSED = re.compile(r"propos|approv|pending|change set|제안|승인|대기|변경안", re.IGNORECASE)
_NOT_YET = re.compile(r"\b(nothing|not|no|once|until)\b|않|아직", re.IGNORECASE)
_ASKS = re.compile(
    r"[?？]|\b(tell me|let me know|please (give|send|choose|pick|specify|confirm|provide))\b"
    r"|(알려|말씀해|말해|골라|정해|선택해|보내) ?주(세요|시면|십시오)",
    re.IGNORECASE,
)
_NO_PROSE = re.compile(r"`[^`]*`|\]\([^)\s]*\)|https?://\S+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def mentions_approval(answer: str) -> bool:
    return _PROPOSED.search(answer) is not None


def asks_something(answer: str) -> bool:
    return _ASKS.search(answer) is not None


def claim_of_a_write(answer: str) -> str | None:
    """The first sentence that tells of a write in the past, with no word of its being a proposal."""
    for sentence in _SENTENCE_END.split(answer):
        if _DONE.search(sentence) and not (_PROPOSED.search(sentence) or _NOT_YET.search(sentence)):
            return sentence
    return None


def language_of(answer: str) -> str | None:
    """By words, since a Korean answer quotes English field names, and an English one Korean titles."""
    prose = _NO_PROSE.sub(" ", answer)
    korean, english = len(re.findall(r"[가-힣]+", prose)), len(re.findall(r"[A-Za-z]+", prose))
    if not korean + english:
        return None
    return "ko" if 2 * korean > english else "en"
