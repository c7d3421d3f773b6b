"""A chat's workspace: its plans, their done markers, the results and the claim ledger.

A result's body is a File. Everything here is a small record, and none of it belongs to any one model.
"""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel, Field

from .tables import workspace

UNKNOWN = "UNKNOWN"


class Record(BaseModel):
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


class Plan(Record):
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


class Marker(Record):
    """Left by a step or a worker when it ends, however it ends."""

    kind = "marker"

    plan: int
    step: int
    part: str | None = None
    status: Literal["done", "blocked", "failed"]
    note: str = ""
    blockers: list[str] = Field(default_factory=list)
    files: list[str] = Field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{self.plan}/{self.step}" + ("" if self.part is None else f"/{self.part}")


class Result(Record):
    kind = "result"

    name: str
    part: str | None = None
    file_id: str
    file_name: str

    @property
    def key(self) -> str:
        return self.name + ("" if self.part is None else f"/{self.part}")


class Claim(Record):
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


R = TypeVar("R", bound=Record)
_KINDS: dict[str, type[Record]] = {each.kind: each for each in (Plan, Marker, Result, Claim)}


class Workspace:
    """A copy in memory. Only the run that holds the chat's lock changes it."""

    def __init__(self, chat_id: str, records: Iterable[Record] = ()) -> None:
        self.chat_id = chat_id
        self.records = {(record.kind, record.key): record for record in records}

    @classmethod
    def load(cls, connection: sa.Connection, chat_id: str) -> "Workspace":
        rows = connection.execute(sa.select(workspace).where(workspace.c.chat_id == chat_id))
        return cls(chat_id, (_KINDS[row.kind].model_validate(row.record) for row in rows))

    def all(self, kind: type[R]) -> list[R]:
        found = (record for record in self.records.values() if isinstance(record, kind))
        return sorted(found, key=lambda record: (getattr(record, "number", 0), record.key))

    @property
    def plan(self) -> Plan | None:
        """The newest."""
        return next(reversed(self.all(Plan)), None)

    def results(self, name: str) -> list[Result]:
        return [result for result in self.all(Result) if result.name == name]

    def marker(self, plan: Plan, step: int) -> Marker | None:
        found = self.records.get((Marker.kind, f"{plan.number}/{step}"))
        return found if isinstance(found, Marker) else None

    def workers(self, plan: Plan, step: int) -> list[Marker]:
        mine = (each for each in self.all(Marker) if (each.plan, each.step) == (plan.number, step))
        return [each for each in mine if each.part is not None]

    def is_done(self, plan: Plan) -> bool:
        markers = (self.marker(plan, step) for step in range(1, len(plan.steps) + 1))
        return all(marker and marker.status == "done" for marker in markers)

    def store(self, connection: sa.Connection, put: list[Record], drop: list[Record]) -> None:
        """Changes SQL alone. Call `apply` once it has committed."""
        names = {name: sa.bindparam(name) for name in ("chat_id", "kind", "key")}
        if keys := [self._row(record) for record in (*put, *drop)]:
            where = (workspace.c[name] == value for name, value in names.items())
            connection.execute(sa.delete(workspace).where(*where), keys)
        if put:
            connection.execute(sa.insert(workspace), [self._row(r) | {"record": r.model_dump()} for r in put])

    def apply(self, put: list[Record], drop: list[Record]) -> None:
        for record in drop:
            self.records.pop((record.kind, record.key), None)
        self.records.update({(record.kind, record.key): record for record in put})

    def _row(self, record: Record) -> dict[str, Any]:
        return {"chat_id": self.chat_id, "kind": record.kind, "key": record.key}
