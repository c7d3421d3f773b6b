"""A pack's eval cases: the lists in `evals/*.yaml`."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .loading.documents import Document
from .loading.faults import Fault, Unreadable, did_you_mean
from .loading.yaml_reader import Place
from .section import Section

FOLDER = "evals"


def _compiled(value: Any) -> Any:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            _compiled(each)
    elif isinstance(value, str):
        try:
            re.compile(value)
        except re.error as error:
            raise ValueError(f"{value} is not a regular expression: {error}") from None
    return value


Pattern = Annotated[str, Field(min_length=1), AfterValidator(_compiled)]
Shape = Annotated[dict[str, Any], AfterValidator(_compiled)]
"""Part of a JSON object. Each text in it is a pattern."""
Count = Annotated[int, Field(ge=0, strict=True)]
Channel = Annotated[str, BeforeValidator(lambda it: str(it) if type(it) is int else it)]


class Turn(Section):
    say: str | None = None
    inbound: str | None = None
    approve: bool = False
    files: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if (self.say is not None) + (self.inbound is not None) + self.approve != 1:
            raise ValueError("a turn has exactly one of say, inbound and approve")
        if self.approve and self.files:
            raise ValueError("an approval takes no files")
        return self


class ToolCall(Section):
    tool: str
    arguments: Shape = Field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return self.tool.split("|")


Calls = list[Annotated[ToolCall, BeforeValidator(lambda it: {"tool": it} if isinstance(it, str) else it)]]


class Changes(Section):
    writes: Count | None = None
    counts: dict[Literal["pending", "done", "failed", "unchanged", "skipped", "quarantined"], Count] = Field(
        default_factory=dict
    )
    include: list[Shape] = Field(default_factory=list)
    exclude: list[Shape] = Field(default_factory=list)
    only: list[Shape] = Field(default_factory=list)


class Records(Section):
    """How many of a resource's records fit `where`, in the case's channels, when it has ended."""

    resource: str
    where: Shape = Field(default_factory=dict)
    count: Count


class Checklist(Section):
    tokens: Count
    calls: Calls = Field(default_factory=list)
    never_calls: Calls = Field(default_factory=list)
    changes: Changes = Changes()
    records: list[Records] = Field(default_factory=list)
    awaits_approval: bool = False
    asks: bool = False
    says: list[Pattern] = Field(default_factory=list)
    never_says: list[Pattern] = Field(default_factory=list)
    language: Literal["en", "ko"] | None = None


class Case(Section):
    id: str = Field(pattern=r"^[\w-]{1,60}$")
    channel: Channel | None = None
    channels: list[Channel] = Field(default_factory=list)
    turns: list[Turn] = Field(min_length=1)
    expect: Checklist
    reference: str | None = None

    @property
    def approves(self) -> bool:
        return any(turn.approve for turn in self.turns)

    @model_validator(mode="after")
    def _is_one_chat(self) -> Self:
        if self.turns[0].approve:
            raise ValueError("the first turn has nothing to approve")
        if self.channels and (self.channel or self.turns[0].inbound is not None):
            raise ValueError("a case with channels has no channel, and starts with a message")
        if self.turns[0].inbound is None and any(turn.inbound is not None for turn in self.turns):
            raise ValueError("an inbound event opens a chat of its own, so the first turn must be one too")
        return self


def read_cases(pack_folder: Path, tools: Collection[str], faults: list[Fault]) -> list[Case]:
    """In the order of the files' names. Carries on past each fault, to find the others."""
    folder, cases = pack_folder / FOLDER, dict[str, Case]()
    for path in sorted(folder.glob("[!.]*.yml")):
        faults.append(Fault(path, 1, f"This is never read. Rename it to {path.stem}.yaml.", "warning"))
    for path in sorted(folder.glob("[!.]*.yaml")):
        try:
            document = Document.read(path, faults)
        except Unreadable as error:
            faults.append(error.fault)
            continue
        if not isinstance(document.data, list):
            document.report((), "The file must be a list of cases, each starting with a dash.")
            continue
        for index in range(len(document.data)):
            if (case := document.validate(Case, (index,))) is None:
                continue
            if case.id in cases:
                document.report((index, "id"), f"Another case is already named {case.id}.")
            for place, message in _dangling(case, folder, tools):
                document.report((index, *place), message)
            cases[case.id] = case
    return list(cases.values())


def _dangling(case: Case, folder: Path, tools: Collection[str]) -> Iterator[tuple[Place, str]]:
    for index, turn in enumerate(case.turns):
        for name in turn.files:
            if not (folder / name).is_file():
                yield ("turns", index, "files"), f"There is no file {folder / name}."
            elif not (folder / name).resolve().is_relative_to(folder.parent.resolve()):
                yield ("turns", index, "files"), f"{name} is outside the pack's folder."
    for key, calls in (("calls", case.expect.calls), ("never_calls", case.expect.never_calls)):
        for index, call in enumerate(calls):
            for name in call.names:
                if name not in tools and name != "*":
                    yield ("expect", key, index), f"There is no tool {name}.{did_you_mean(name, tools)}"
