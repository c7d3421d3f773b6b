"""Collects the diagnoses and query results of a run that is watched. Other runs collect nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..diagnose.report import Diagnosis


@dataclass(frozen=True)
class Result:
    """What a query gave. Unless `complete`, some of its records could not be read."""

    digest: str
    rows: int
    complete: bool


@dataclass
class Sightings:
    diagnoses: dict[str, "Diagnosis"] = field(default_factory=dict)
    """The last of each channel."""
    result: Result | None = None
    """Of the last query, since a model's earlier ones only lead up to it."""


# The tasks that a run starts inherit this, so it reaches every tool, step and worker.
_CURRENT: ContextVar[Sightings | None] = ContextVar("sightings", default=None)


@contextmanager
def watching() -> Iterator[Sightings]:
    token = _CURRENT.set(seen := Sightings())
    try:
        yield seen
    finally:
        _CURRENT.reset(token)


def saw_diagnosis(diagnosis: "Diagnosis") -> None:
    if seen := _CURRENT.get():
        seen.diagnoses[diagnosis.channel] = diagnosis


def saw_result(result: Result) -> None:
    if seen := _CURRENT.get():
        seen.result = result
