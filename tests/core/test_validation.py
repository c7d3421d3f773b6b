"""Validation errors in both languages."""

from datetime import date
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from deskhand.core.phrases import Phrase
from deskhand.core.validation import describe


class Pair(BaseModel, extra="forbid"):
    left: int


def refuse(_):
    raise ValueError(Phrase("Not {that}.", "{그것}은 안 됩니다."))


def described(kind, value):
    with pytest.raises(ValidationError) as caught:
        TypeAdapter(kind).validate_python(value)
    return describe(caught.value)


@pytest.mark.parametrize(
    ("kind", "value", "korean"),
    [
        (Pair, {"right": 1}, "left: 필수 항목입니다; right: 알 수 없는 항목입니다"),
        (Pair, [], "본문: 객체여야 합니다"),
        (list[int], [1, "x"], "1: 정수여야 합니다"),
        (Annotated[int, Field(ge=1)], 0, "본문: 1 이상이어야 합니다"),
        (Annotated[str, Field(max_length=2)], "abc", "본문: 2자 이하여야 합니다"),
        (Annotated[list[int], Field(min_length=1)], [], "본문: 항목이 1개 이상이어야 합니다"),
        (Literal["en", "ko"], "fr", "본문: 다음 중 하나여야 합니다: 'en', 'ko'"),
        (date, "soon", "본문: 2026-01-31 형식의 날짜여야 합니다"),
        (Annotated[int, AfterValidator(refuse)], 1, "본문: {그것}은 안 됩니다."),
        (UUID, 1, "본문: 올바른 값이 아닙니다 (UUID input should be a string, bytes or UUID object)"),
    ],
)
def test_faults_are_put_into_korean(kind, value, korean):
    assert described(kind, value).ko == korean


def test_the_limit_of_nesting_that_is_named_is_the_parsers_own():
    assert TypeAdapter(list).validate_json("[" * 200 + "1" + "]" * 200)
    with pytest.raises(ValidationError) as caught:
        TypeAdapter(list).validate_json("[" * 201 + "1" + "]" * 201)
    assert "200 levels" in describe(caught.value) and "200단계" in describe(caught.value).ko


def test_the_english_is_pydantics_and_both_languages_are_bounded():
    assert described(Pair, {}) == "left: Field required"
    long = described(Pair, {"left": 1, "x" * 5000: 1})
    assert len(long) == len(long.ko) == 1000
