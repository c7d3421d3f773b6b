"""What a pack's `pack.py` can add in Python: checks for the diagnosis, and validators of records."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from ..core.calls import Record
from .checks import Finding, Resources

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


@dataclass(slots=True)
class Hooks:
    """`pack.py` makes one, named `hooks`. In `resources`, a `single` one is a record, any other a list."""

    checks: list[CodeCheck] = field(default_factory=list)
    validators: dict[str, list[Validator]] = field(default_factory=dict)

    def check(self, *, needs: Sequence[str]) -> Callable[[CheckFunction], CheckFunction]:
        """Registers `fn(resources)`, which yields findings. Its name, with hyphens, is the check's ID."""

        def register(function: CheckFunction) -> CheckFunction:
            self.checks.append(CodeCheck(function.__name__.replace("_", "-"), tuple(needs), function))
            return function

        return register

    def validator(
        self, resource: str, *, needs: Sequence[str] = ()
    ) -> Callable[[ValidatorFunction], ValidatorFunction]:
        """Registers `fn(record, resources)`, which returns the errors of a whole record.

        It sees a record as it would be after each proposed create or update, and in a diagnosis as it is.
        """

        def register(function: ValidatorFunction) -> ValidatorFunction:
            self.validators.setdefault(resource, []).append(Validator(tuple(needs), function))
            return function

        return register
