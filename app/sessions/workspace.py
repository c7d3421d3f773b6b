"""A chat's workspace: its plans, their done markers, the results and the claims.

A result's body is a File. Everything here is a small item, and none of it belongs to any one model.
"""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel, Field

from ..core.phrases import Phrase, joined, localize
from ..storage.tables import workspace

UNKNOWN = "UNKNOWN"


class Item(BaseModel):
    kind: ClassVar[str]

    @property
    def key(self) -> str:
        raise NotImplementedError


class PlannedStep(BaseModel):
    scene: str
    task: str = ""
    each: list[str] | str | None = None
    sent_back: int = 0
    """How often this step has had earlier work done again."""
    feedback: str = ""
    replies: str = ""
    """What it asked each time that it was blocked, and the message that followed."""


class Plan(Item):
    kind = "plan"

    number: int
    steps: list[PlannedStep]
    origin: str
    """The run whose message it was last taken up for."""
    message: str = ""
    routed: bool = False
    """Code chose it, so code reports on it."""

    @property
    def key(self) -> str:
        return str(self.number)


class Marker(Item):
    """How a step or a worker ended. Each leaves a marker, however it ends."""

    kind = "marker"

    plan: int
    step: int
    part: str | None = None
    status: Literal["done", "blocked", "failed"]
    note: str = ""
    blockers: list[str] = Field(default_factory=list)
    files: list[str] = Field(default_factory=list)
    korean: dict[str, str] = Field(default_factory=dict)
    """The Korean of the note and the blockers, by their English, where the server wrote them."""

    def explain(self, note: str, blockers: Sequence[str] = ()) -> None:
        """Sets the note and the blockers, keeping both languages of a phrase."""
        self.note, self.blockers = str(note), [str(each) for each in blockers]
        self.korean = {str(each): ko for each in (note, *blockers) if (ko := localize(each, "ko")) != each}

    def worded(self, text: str) -> Phrase:
        """Returns the note or a blocker in both languages."""
        return Phrase(text, self.korean.get(text, text))

    @property
    def why(self) -> Phrase:
        return joined(map(self.worded, self.blockers)) or self.worded(self.note)

    @property
    def key(self) -> str:
        return f"{self.plan}/{self.step}" + ("" if self.part is None else f"/{self.part}")


class Result(Item):
    kind = "result"

    name: str
    part: str | None = None
    file_id: str
    file_name: str

    @property
    def key(self) -> str:
        return self.name + ("" if self.part is None else f"/{self.part}")


class Claim(Item):
    kind = "claim"

    number: int
    claim: str
    source: str
    """A file's ID, or UNKNOWN."""
    file_name: str | None = None
    quote: str | None = None
    line: int | None = None
    page: int | None = None
    sheet: str | None = None
    row: int | None = None

    @property
    def key(self) -> str:
        return f"C{self.number}"


R = TypeVar("R", bound=Item)
_KINDS: dict[str, type[Item]] = {each.kind: each for each in (Plan, Marker, Result, Claim)}


class Workspace:
    """A chat's workspace, copied into memory. Only the run that holds the chat's lock changes it."""

    def __init__(self, chat_id: str, records: Iterable[Item] = ()) -> None:
        self.chat_id = chat_id
        self.records = {(record.kind, record.key): record for record in records}

    @classmethod
    def load(cls, connection: sa.Connection, chat_id: str) -> "Workspace":
        ours = workspace.c.chat_id == chat_id, workspace.c.kind.in_(list(_KINDS))
        rows = connection.execute(sa.select(workspace).where(*ours))
        return cls(chat_id, (_KINDS[row.kind].model_validate(row.record) for row in rows))

    def all(self, kind: type[R]) -> list[R]:
        found = (record for record in self.records.values() if isinstance(record, kind))
        return sorted(found, key=lambda record: (getattr(record, "number", 0), record.key))

    @property
    def plan(self) -> Plan | None:
        """The newest plan."""
        return next(reversed(self.all(Plan)), None)

    @property
    def unfinished(self) -> Plan | None:
        """The plan that a resume takes up when it names none."""
        return next(iter(self.resumable), None)

    @property
    def resumable(self) -> list[Plan]:
        """The unfinished plans, the newest first, less those with a remaining scene that a newer plan has."""
        plans = []
        later: set[str] = set()
        for plan in reversed(self.all(Plan)):
            if (left := self._scenes_left(plan)) and not left & later:
                plans.append(plan)
            later |= {step.scene for step in plan.steps}
        return plans

    def results(self, name: str) -> list[Result]:
        return [result for result in self.all(Result) if result.name == name]

    def marker(self, plan: Plan, step: int) -> Marker | None:
        found = self.records.get((Marker.kind, f"{plan.number}/{step}"))
        return found if isinstance(found, Marker) else None

    def workers(self, plan: Plan, step: int) -> list[Marker]:
        start = f"{plan.number}/{step}/"
        mine = sorted(key for kind, key in self.records if kind == Marker.kind and key.startswith(start))
        return [each for key in mine if isinstance(each := self.records[Marker.kind, key], Marker)]

    def is_done(self, plan: Plan) -> bool:
        return not self._scenes_left(plan)

    def store(self, connection: sa.Connection, put: list[Item], drop: list[Item]) -> None:
        """Writes the change to SQL alone. Call `apply` once it has committed."""
        if keys := [self._row(record) for record in (*put, *drop)]:
            where = (workspace.c[name] == sa.bindparam(name) for name in keys[0])
            connection.execute(sa.delete(workspace).where(*where), keys)
        if put:
            connection.execute(sa.insert(workspace), [self._row(r) | {"record": r.model_dump()} for r in put])

    def apply(self, put: list[Item], drop: list[Item]) -> None:
        for record in drop:
            self.records.pop((record.kind, record.key), None)
        self.records.update({(record.kind, record.key): record for record in put})

    def _scenes_left(self, plan: Plan) -> set[str]:
        markers = ((step, self.marker(plan, number)) for number, step in enumerate(plan.steps, 1))
        return {step.scene for step, marker in markers if marker is None or marker.status != "done"}

    def _row(self, record: Item) -> dict[str, Any]:
        return {"chat_id": self.chat_id, "kind": record.kind, "key": record.key}
