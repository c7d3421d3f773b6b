"""Describes a comparison as clients receive it."""

from typing import Literal

from pydantic import BaseModel, Field

from ...core.events import Activity
from ...core.excerpts import from_difference
from ...core.phrases import Language
from ...records.values import as_text
from ..channels import ChosenChannel
from ..replies import FileCard, shorten
from .differences import Difference, Pair

_SHOWN = 100
_FIELDS = 10
_CHARACTERS = 300


class ChangedRecord(BaseModel):
    label: str
    fields: list[dict[Literal["name", "a", "b"], str]]
    more: int


class ComparedResource(BaseModel):
    name: str
    copyable: bool
    counts: dict[str, int]
    only_a: list[str]
    only_b: list[str]
    changed: list[ChangedRecord]


class Comparison(Activity):
    type = "comparison"
    a: ChosenChannel
    b: ChosenChannel
    resources: list[ComparedResource]
    unread: list[dict[Literal["resource", "reason"], str]]
    file: FileCard | None = Field(None, exclude_if=lambda file: file is None)


def compared(difference: Difference, copyable: bool, language: Language) -> ComparedResource:
    counts = {name: len(getattr(difference, name)) for name in ("only_a", "only_b", "changed")}
    return ComparedResource(
        name=difference.resource,
        copyable=copyable,
        counts=counts | {"same": difference.same},
        only_a=[each.label for each in difference.only_a[:_SHOWN]],
        only_b=[each.label for each in difference.only_b[:_SHOWN]],
        changed=[_changed(pair, language) for pair in difference.changed[:_SHOWN]],
    )


def _changed(pair: Pair, language: Language) -> ChangedRecord:
    details = list(pair.details(language))
    shown = ChangedRecord(label=pair.a.label, fields=[], more=len(details[_FIELDS:]))
    for name, *values in details[:_FIELDS]:
        a, b = from_difference(as_text(values[0]), as_text(values[1]), _CHARACTERS)
        shown.fields.append({"name": name, "a": shorten(a, _CHARACTERS), "b": shorten(b, _CHARACTERS)})
    return shown
