"""What a pack's `pack.py` can add in Python: checks for the diagnosis, and validators of records."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from ..core.calls import Record
from .checks import Finding, Resources, Text

CheckFunction = Callable[[Resources], Iterable[Finding]]
ValidatorFunction = Callable[[Record, Resources], list[str]]


@dataclass(frozen=True, slots=True)
class CodeCheck:
    id: str
    needs: tuple[str, ...]
    run: CheckFunction


@dataclass(frozen=True, slots=True)
class Validator:
    needs: tuple[str, ...]
    run: ValidatorFunction
    id: str = "invalid"
    message: Text = ""
    advice: Text = ""


@dataclass(slots=True)
class Hooks:
    """`pack.py` makes one, named `hooks`. In `resources`, a `single` one is a record, any other a list."""

    checks: list[CodeCheck] = field(default_factory=list)
    validators: dict[str, list[Validator]] = field(default_factory=dict)

    def check(self, *, needs: Sequence[str]) -> Callable[[CheckFunction], CheckFunction]:
        """Registers `fn(resources)`, which yields findings. Its name, with hyphens, is the check's ID."""

        def register(function: CheckFunction) -> CheckFunction:
            self.checks.append(CodeCheck(_id(function), tuple(needs), function))
            return function

        return register

    def validator(
        self, resource: str, *, needs: Sequence[str] = (), message: Text = "", advice: Text = ""
    ) -> Callable[[ValidatorFunction], ValidatorFunction]:
        """Registers `fn(record, resources)`, which returns the errors of a whole record.

        It sees a record as it would be after each proposed create or update, and in a diagnosis as it is.
        There, `message` and `advice` stand beside the errors.
        """

        def register(function: ValidatorFunction) -> ValidatorFunction:
            validator = Validator(tuple(needs), function, _id(function), message, advice)
            self.validators.setdefault(resource, []).append(validator)
            return function

        return register


def _id(function: Callable[..., object]) -> str:
    return function.__name__.replace("_", "-")
