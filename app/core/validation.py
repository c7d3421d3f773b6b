"""Puts pydantic's validation errors into English and Korean."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from .phrases import Phrase, joined, localize

_MOST_FAULTS = 5
_MOST_CHARACTERS = 1000
# The limit is that of pydantic's JSON parser, whose own message does not say what it is.
TOO_DEEP = Phrase("The JSON is nested more than 200 levels deep", "JSON이 200단계보다 깊이 중첩되어 있습니다")
# By pydantic's error type, or by the first word of a family of types. Names in braces are in its context.
_KOREAN = {
    "missing": "필수 항목입니다",
    "extra_forbidden": "알 수 없는 항목입니다",
    "string_type": "문자열이어야 합니다",
    "string_too_short": "{min_length}자 이상이어야 합니다",
    "string_too_long": "{max_length}자 이하여야 합니다",
    "string_pattern_mismatch": "'{pattern}' 형식에 맞아야 합니다",
    "too_short": "항목이 {min_length}개 이상이어야 합니다",
    "too_long": "항목이 {max_length}개 이하여야 합니다",
    "greater_than": "{gt}보다 커야 합니다",
    "greater_than_equal": "{ge} 이상이어야 합니다",
    "less_than": "{lt}보다 작아야 합니다",
    "less_than_equal": "{le} 이하여야 합니다",
    "literal_error": "다음 중 하나여야 합니다: {expected}",
    "enum": "다음 중 하나여야 합니다: {expected}",
    "int": "정수여야 합니다",
    "float": "숫자여야 합니다",
    "bool": "true 또는 false여야 합니다",
    "list": "목록이어야 합니다",
    "dict": "객체여야 합니다",
    "model": "객체여야 합니다",
    "date": "2026-01-31 형식의 날짜여야 합니다",
    "datetime": "2026-01-31T09:00:00 형식의 날짜와 시각이어야 합니다",
    "json": "올바른 JSON이 아닙니다",
}


def describe(error: ValidationError) -> Phrase:
    """Returns the first few faults, each after the path of its field."""
    faults = joined(
        (
            joined([".".join(map(str, fault["loc"])) or Phrase("body", "본문"), message_of(fault)], ": ")
            for fault in error.errors()[:_MOST_FAULTS]
        ),
        "; ",
    )
    return Phrase(faults[:_MOST_CHARACTERS], faults.ko[:_MOST_CHARACTERS])


def message_of(fault: ErrorDetails) -> Phrase:
    """Returns one fault's message. A validator gives its own Korean by raising `ValueError(Phrase(...))`."""
    kind, context = fault["type"], fault.get("ctx", {})
    if kind == "json_invalid" and "recursion limit" in fault["msg"]:
        return TOO_DEEP
    if isinstance(cause := context.get("error"), ValueError) and cause.args:
        return Phrase(fault["msg"], localize(cause.args[0], "ko"))
    korean = _KOREAN.get(kind) or _KOREAN.get(kind.partition("_")[0], "올바른 값이 아닙니다 ({message})")
    expected = str(context.get("expected")).replace("' or '", "', '")
    return Phrase(fault["msg"], korean.format_map(context | {"expected": expected, "message": fault["msg"]}))
