"""Comparisons, and what a variable may still hold once some of them are known to be true."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": operator.contains,
}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<", "contains": "lacks"}
OPERATORS_FOR = {
    "number": ("==", "!=", "<", "<=", ">", ">="),
    "string": ("==", "!=", "contains"),
    "boolean": ("==", "!="),
}
# Forgetting the rest keeps the work linear. It can hide a dead case, but never accuse a live one.
_REMEMBERED = 100


@dataclass(frozen=True, slots=True)
class Values:
    """A bound is (number, nudge): a nudge of 1 or -1 means just above or below, for an open end."""

    only: Any = None
    low: tuple[float, int] = (-math.inf, 0)
    high: tuple[float, int] = (math.inf, 0)
    excluded: frozenset[Any] = frozenset()
    has: frozenset[str] = frozenset()
    lacks: frozenset[str] = frozenset()

    def given(self, op: str, value: Any) -> "Values | None":
        """What is left if the comparison holds, or None if it cannot."""
        if self.only is not None:
            holds = value not in self.only if op == "lacks" else OPERATORS[op](self.only, value)
            return self if holds else None
        left = self._narrowed(op, value)
        return left if left._possible() else None

    def either(self, other: "Values") -> "Values":
        """What is known where two paths meet."""
        if self == other:
            return self
        return Values(
            low=min(self.low, other.low),
            high=max(self.high, other.high),
            excluded=self.excluded & other.excluded,
            has=self.has & other.has,
            lacks=self.lacks & other.lacks,
        )

    def _narrowed(self, op: str, value: Any) -> "Values":
        match op:
            case "==" | "!=" if isinstance(value, bool):
                return Values(only=value == (op == "=="))
            case "==" if isinstance(value, str):
                return replace(self, only=value)
            case "==":
                return replace(self._narrowed("<=", value)._narrowed(">=", value), only=value)
            case "!=":
                return replace(self, excluded=_with(self.excluded, value))
            case "<" | "<=":
                return replace(self, high=min(self.high, (value, -1 if op == "<" else 0)))
            case ">" | ">=":
                return replace(self, low=max(self.low, (value, 1 if op == ">" else 0)))
            case "contains":
                return replace(self, has=_with(self.has, value))
        return replace(self, lacks=_with(self.lacks, value))

    def _possible(self) -> bool:
        if self.low > self.high or (self.low == self.high and self.low[0] in self.excluded):
            return False
        if isinstance(self.only, str):
            whole = self.only not in self.excluded and all(part in self.only for part in self.has)
            return whole and not any(part in self.only for part in self.lacks)
        return not any(part in text for part in self.lacks for text in ("", *self.has))


def _with(known: frozenset[Any], value: Any) -> frozenset[Any]:
    return known | {value} if len(known) < _REMEMBERED else known
