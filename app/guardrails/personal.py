"""Masks customers' phone numbers, e-mail addresses, card numbers and resident numbers."""

import re
from collections.abc import Collection
from typing import Any

MARK = re.compile(r"\[masked (?:phone|email|card|resident number)\]", re.IGNORECASE)

# Each character stays one character, so a match in the plain text has the same place in the original.
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\u3161\u30fc\u00b7"), ord("-")),
    **dict.fromkeys(map(ord, "\t\u00a0\u2009\u200b\u200c\u200d\u202f\u2060\u3000\ufeff"), ord(" ")),
}
_GAP = r"[ .()/_-]{0,3}"
_SPOKEN = "[공영일이삼사오육칠팔구0-9]"
# Every repeat is bounded, so the time is linear. `\b` would not do: Korean particles touch a number.
_DETAILS = re.compile(
    rf"""
    (?P<email>
        (?:(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+'-]{{1,64}}+ | (?<!\w)[^\W!-~]{{1,64}}+)
        (?:@ | [ ]@[ ] | %40 | [ ]?(?:[(\[]at[)\]]|골뱅이)[ ]?)
        (?:[\w-]{{1,63}}+(?:\.|[ ]?[(\[]dot[)\]][ ]?)){{1,5}}(?:[A-Za-z]{{2,24}}|한국))
  | (?<!\d)(?:
        (?P<card> \d{{4}}(?:[ ./-]{{1,3}}[\d*]{{4}}){{2}}[ ./-]{{1,3}}\d{{3,4}}(?:[ -]\d{{3}}(?![\d-]))?
                | \d{{4}}[ -]\d{{6}}[ -]\d{{4,5}} | [1-9]\d{{13,18}})
      | (?P<resident> \d\d(?:0[1-9]|1[0-2])[0-3]\d{_GAP}[1-8][\d*]{{6}} | \d{{3}}-\d\d-\d{{4}})
      | (?P<phone> \+[ ]?\(?[1-9](?:{_GAP}\d){{7,14}}
                 | (?:\(?82\)?{_GAP}0?|0)?1[016789][ .-]\d{{3,4}}[ .-]\d{{4}} | 820?1[016789]\d{{7,8}}
                 | \(?0\d{{1,3}}{_GAP}\d{{3,4}}{_GAP}\d{{4}}
                 | (?<!\d[.,:/-])(?!\d\d[./-]\d\d[./-]\d{{4}})\(?0(?:{_GAP}\d){{8,14}}
                 | (?:1{_GAP})?\(?[2-9]\d\d{_GAP}[2-9]\d\d{_GAP}\d{{4}}
                 | [공영]일{_SPOKEN}(?:{_GAP}{_SPOKEN}){{7,8}})
    )(?!\d)""",
    re.VERBOSE,
)
_WORTH_A_LOOK = re.compile(rf"\d(?:{_GAP}[\d*]){{7}}|@|%40|at[)\]]|골뱅이|[공영]일")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]{5,18}(?:Z|[+-]\d\d:?\d\d)?)?")
_PHONE_FIELD = re.compile(r"(?:.*_)?(?:phone|mobile|tel)(?:_?(?:number|no))?", re.IGNORECASE)


def mask(text: str) -> str:
    """Replaces each personal detail by a mark that names its kind, such as `[masked phone]`."""
    parts, end = [], 0
    for found in _find(text):
        kind = "resident number" if found.lastgroup == "resident" else found.lastgroup
        parts += [text[end : found.start()], f"[masked {kind}]"]
        end = found.end()
    return "".join([*parts, text[end:]])


def details_in(text: str) -> set[str]:
    return {found[0] for found in _find(text)}


def mask_values(value: Any, kept_fields: Collection[str] = (), kept_values: Collection[Any] = ()) -> Any:
    """Masks every text of a JSON value, but for the IDs and cursors that further requests depend on."""

    def masked(node: Any, name: str) -> Any:
        if isinstance(node, dict):
            return {key: masked(each, key) for key, each in node.items()}
        if isinstance(node, list):
            return [masked(each, name) for each in node]
        if not node or type(node) not in (str, int) or node in kept_values:
            return node
        if name in kept_fields and not (isinstance(node, str) and ("@" in node or node[0] in "+0")):
            return node
        if _PHONE_FIELD.fullmatch(name):
            return "[masked phone]"
        return mask(node) if isinstance(node, str) else node

    return masked(value, "")


def _find(text: str) -> list[re.Match[str]]:
    plain = text.translate(_PLAIN)
    if not _WORTH_A_LOOK.search(plain) or _ISO_TIME.fullmatch(plain) or _UUID.fullmatch(plain):
        return []
    return list(_DETAILS.finditer(plain))
