"""What a pack's `pack.py` can add in Python: checks, validators, tools, chat commands and actions."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel

from ..core.calls import Record
from .checks import Finding, Phrase, Resources, Text, as_phrase
from .context import Context

CheckFunction = Callable[[Resources], Iterable[Finding]]
ValidatorFunction = Callable[[Record, Resources], Iterable[Text]]
DiffFunction = Callable[[Record, Record], Iterable[tuple[Text, Text, Text]]]
ToolFunction = Callable[[Context, Any], Awaitable[str]]
CommandFunction = Callable[[Context, str], Awaitable[None]]
SceneCheck = Callable[[dict[str, Any], dict[str, str]], Iterable[str]]
ActionFunction = Callable[[Any], dict[str, Any]]
Function = TypeVar("Function")


@dataclass(frozen=True, slots=True)
class CodeCheck:
    id: str
    needs: tuple[str, ...]
    run: CheckFunction


@dataclass(frozen=True, slots=True)
class Validator:
    needs: tuple[str, ...]
    function: ValidatorFunction
    id: str = "invalid"
    message: Text = ""
    advice: Text = ""

    def run(self, record: Record, resources: Resources) -> list[Phrase]:
        return [as_phrase(error) for error in self.function(record, resources)]


@dataclass(frozen=True, slots=True)
class PackTool:
    name: str
    description: str
    arguments: type[BaseModel]
    run: ToolFunction
    corrections: int | None


@dataclass(frozen=True, slots=True)
class PackCommand:
    name: str
    usage: str
    description: Text
    run: CommandFunction


@dataclass(frozen=True, slots=True)
class Action:
    arguments: type[BaseModel]
    run: ActionFunction


@dataclass(slots=True)
class Hooks:
    """`pack.py` makes one, named `hooks`. In `resources`, a `single` one is a record, any other a list."""

    checks: list[CodeCheck] = field(default_factory=list)
    validators: dict[str, list[Validator]] = field(default_factory=dict)
    tools: dict[str, PackTool] = field(default_factory=dict)
    commands: dict[str, PackCommand] = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)
    scene_checks: dict[str, SceneCheck] = field(default_factory=dict)
    diffs: dict[str, DiffFunction] = field(default_factory=dict)

    def differences(
        self, resource: str | None, before: Record | None, after: Record | None
    ) -> list[list[Phrase]]:
        """Returns the pack's words for a change to a record. With none, the fields are shown as they are."""
        if resource not in self.diffs or not before or not after:
            return []
        try:
            return [list(map(as_phrase, line)) for line in self.diffs[resource](before, after)]
        except Exception:
            logging.getLogger(__name__).exception("The pack's diff of %s failed", resource)
            return []

    def diff(self, resource: str) -> Callable[[DiffFunction], DiffFunction]:
        """Registers `fn(before, after)`, which yields `(what, old, new)` in words for each difference."""
        return _decorator(lambda function: self.diffs.update({resource: function}))

    def check(self, *, needs: Sequence[str]) -> Callable[[CheckFunction], CheckFunction]:
        """Registers `fn(resources)`, which yields findings. Its name, with hyphens, is the check's ID."""
        return _decorator(lambda each: self.checks.append(CodeCheck(_id(each), tuple(needs), each)))

    def validator(
        self, resource: str, *, needs: Sequence[str] = (), message: Text = "", advice: Text = ""
    ) -> Callable[[ValidatorFunction], ValidatorFunction]:
        """Registers `fn(record, resources)`, which returns the errors of a whole record.

        It sees a record as it would be after each proposed create or update, and in a diagnosis as it is.
        There, `message` and `advice` stand beside the errors.
        """

        def register(function: ValidatorFunction) -> None:
            validator = Validator(tuple(needs), function, _id(function), message, advice)
            self.validators.setdefault(resource, []).append(validator)

        return _decorator(register)

    def tool(self, *, corrections: int | None = None) -> Callable[[ToolFunction], ToolFunction]:
        """Registers `async fn(context, arguments)` for the scenes that list it. The model reads its name,
        its docstring, the Pydantic model that `arguments` is annotated with, and the text that it returns.

        After a failure, the model may call it again `corrections` times in that step.
        """

        def register(function: ToolFunction) -> None:
            name, description = function.__name__, " ".join((function.__doc__ or "").split())
            _require_async(function)
            if not description:
                raise TypeError(f"the tool {name} needs a docstring, which the model reads")
            self.tools[name] = PackTool(name, description, _arguments(function), function, corrections)

        return _decorator(register)

    def command(self, description: Text, *, usage: str = "") -> Callable[[CommandFunction], CommandFunction]:
        """Registers `async fn(context, text)` as `/its-name TEXT`."""

        def register(function: CommandFunction) -> None:
            name = _id(function).lower()
            _require_async(function)
            if not name.replace("-", "").isalpha():
                raise TypeError(f"the command {function.__name__} may have only letters and underscores")
            self.commands[name] = PackCommand(name, usage, description, function)

        return _decorator(register)

    def scene_check(self) -> Callable[[SceneCheck], SceneCheck]:
        """Registers `fn(writes, inputs)`, which yields complaints, for scenes that name it in `checks`."""
        return _decorator(lambda function: self.scene_checks.update({_id(function): function}))

    def action(self) -> Callable[[ActionFunction], ActionFunction]:
        """Registers `fn(arguments)` as `POST /v1/actions/its-name`. Any signed-in user may call it."""

        def register(function: ActionFunction) -> None:
            if inspect.iscoroutinefunction(function):
                raise TypeError(f"the action {function.__name__} cannot be async: it only computes")
            self.actions[_id(function)] = Action(_arguments(function), function)

        return _decorator(register)


def _decorator(register: Callable[[Function], None]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        register(function)
        return function

    return decorate


def _require_async(function: Callable[..., object]) -> None:
    if not inspect.iscoroutinefunction(function) or len(inspect.signature(function).parameters) != 2:
        raise TypeError(f"{function.__name__} must be async, and take the context and one more parameter")


def _arguments(function: Callable[..., object]) -> type[BaseModel]:
    last = next(reversed(inspect.signature(function).parameters), "")
    model = get_type_hints(function).get(last)
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        raise TypeError(f"the last parameter of {function.__name__} must be annotated with a Pydantic model")
    return model


def _id(function: Callable[..., object]) -> str:
    return function.__name__.replace("_", "-")
