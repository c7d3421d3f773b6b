"""Leaves items out of a proposal, takes them in again, or corrects them."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from ...core.calls import Record
from ...core.errors import BadInput
from ...core.phrases import Phrase
from ...files.formats.shown import text_cell
from ...records.cells import BLANK, cell_reader
from ...records.reader import Reader
from .. import ledger
from ..model import ChangeSet, DesiredRecord, Flaw, Item
from ..views import as_typed
from . import digest, ordering
from .planner import Planner
from .reading import read_for
from .references import WAITING


@dataclass(frozen=True)
class Revision:
    skip: Collection[int]
    include: Collection[int]
    correct: Mapping[int, Mapping[str, str]]


async def revise(reader: Reader, change: ChangeSet, items: list[Item], revision: Revision) -> list[Record]:
    """Gives `change` its new digest, and returns the states of the items that changed."""
    skip, again = set(revision.skip), {*revision.include, *revision.correct}
    if outside := sorted(index for index in skip | again if index >= len(items)):
        raise BadInput(
            "no_such_item",
            Phrase(
                f"There is no item {outside[0]}: the last is {len(items) - 1}.",
                f"{outside[0]}번 항목은 없습니다. 마지막은 {len(items) - 1}번입니다.",
            ),
        )
    if both := skip & again:
        raise BadInput(
            "invalid_request",
            Phrase(
                f"Item {min(both)} cannot be both left out and taken in.",
                f"{min(both)}번 항목을 제외하면서 동시에 포함할 수는 없습니다.",
            ),
        )
    if lost := sorted(i for i in again if items[i].resource is None and items[i].action != "call"):
        raise BadInput(
            "not_correctable",
            Phrase(
                f"Item {lost[0]} stands for a request that cannot be undone.",
                f"{lost[0]}번 항목은 되돌릴 수 없는 요청입니다.",
            ),
        )
    needed = {index for item in items for index in item.needs}
    # These were planned against each other, so they can be taken in again only as they were.
    tied = {i for i in again if i in needed or not _stands_alone(items[i], i in revision.correct)}
    if fixed := tied & set(revision.correct):
        raise BadInput(
            "not_correctable",
            Phrase(
                f"Item {min(fixed)} is not a record on its own. Ask for a new proposal.",
                f"{min(fixed)}번 항목은 따로 고칠 수 없습니다. 새로 제안을 요청해 주세요.",
            ),
        )
    wanted = {i: _corrected(reader, items[i], revision.correct.get(i, {})) for i in again - tied}
    # A row that names a record may have waited for the row that creates it.
    first = min(wanted, default=len(items))
    waiting = (item for item in items[first:] if item.code == WAITING and item.index not in skip)
    wanted = dict(sorted(({item.index: item.wanted for item in waiting} | wanted).items()))
    await read_for(reader, list(wanted.values()))

    def work() -> list[Record]:
        touched = skip | again | set(wanted)
        for item in items:
            if item.index in skip:
                item.status, item.code, item.reason = (
                    "skipped",
                    "left_out",
                    Phrase("It was left out.", "사용자가 제외했습니다."),
                )
            elif item.index in tied or (
                item.code in ("dependency", ordering.UNNEEDED) and item.index not in again
            ):
                item.status, item.code, item.reason = "pending", None, None
                touched.add(item.index)
            missing = [index for index in item.needs if items[index].status == "skipped"]
            if missing and item.status == "pending":
                item.status, item.code = "skipped", "dependency"
                item.reason = Phrase(
                    f"It needs item {missing[0]}, which was left out.",
                    f"먼저 필요한 {missing[0]}번 항목이 제외되었습니다.",
                )
                touched.add(item.index)
        planner = Planner(reader, change.id, (item for item in items if item.index not in wanted))
        for index, each in wanted.items():
            items[index] = planner.plan(index, each)
            if any(other > index for other in items[index].needs):
                raise BadInput(
                    "not_correctable",
                    Phrase(
                        f"A later item changes the record of item {index} too.",
                        f"{index}번 항목의 레코드를 뒤의 항목도 변경합니다.",
                    ),
                )
        touched |= {item.index for item in ordering.skip_unneeded(items)}
        digest.update(change, items)
        return [ledger.state_of(change.id, items[index], replan=True) for index in touched]

    return await asyncio.to_thread(work)


def _stands_alone(item: Item, is_corrected: bool) -> bool:
    """Whether an item can be planned again. A corrected row can, if it needs others only for their names."""
    by_name = is_corrected and item.wanted.named and set(item.needs) == set(item.references)
    return item.action != "call" and (by_name or not item.needs)


def _corrected(reader: Reader, item: Item, typed: Mapping[str, str]) -> DesiredRecord:
    """Returns the record with the typed values. A person vouches for it, so the model's doubt is dropped.

    A cell that comes back as it was shown keeps its flaw, which its text alone may not reveal again.
    """
    wanted = item.wanted
    assert wanted.resource
    shape = reader.shape(wanted.resource)
    fields = shape.fields
    values, texts = dict(wanted.values), dict(wanted.texts or {})
    shown = as_typed(wanted, values)
    typed = {
        name: text for name, text in typed.items() if name not in shown or text.strip() != shown[name].strip()
    }
    flaws = [flaw for flaw in wanted.flaws if not typed or (flaw.field and flaw.field not in typed)]
    for name, text in typed.items():
        if not (name in fields or name in shown or (wanted.named and shape.can_write(name))):
            raise BadInput(
                "unknown_field",
                Phrase(
                    f"{wanted.resource} has no field {name[:80]!r}. It has: {', '.join(fields)}.",
                    f"{wanted.resource}에는 {name[:80]!r} 필드가 없습니다. 필드: {', '.join(fields)}.",
                ),
            )
        values.pop(name, None)
        texts[name] = text.strip()
        cell = text_cell(text)
        try:
            if (value := cell_reader(shape.field(name), [cell], named=wanted.named)(cell)) is not BLANK:
                values[name] = value
                del texts[name]
        except BadInput as error:
            flaws.append(Flaw(error.detail, name))
    wanted = replace(wanted, basis=None) if typed else wanted  # No check gave what a person typed.
    return replace(wanted, values=values, texts=texts or None, flaws=flaws, confidence=None, left_out=None)
