"""Shows records as a run's proposals will leave them, so that a second statement builds on the first."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...changes.model import Item
from ...changes.plan import new_ids
from ...core.calls import Record
from ...guardrails.redaction import hide_fields
from ...records.whole import ShownRecords


@dataclass(frozen=True)
class Earlier:
    """The items that one channel's change set had when a statement first ran."""

    change_id: str
    items: Sequence[Item]
    is_recheck: bool = False
    """Time has passed, so an item whose record has changed since will fail, and counts for nothing."""

    def applied_to(self, read: ShownRecords) -> dict[str, Record]:
        """Returns the records by ID. A new record is under the stand-in for its ID, and shows no ID."""
        shape, shown, stored = read.shape, dict(read.shown), dict(read.stored)
        for item in self.items:
            if item.resource != shape.name or item.status != "pending":
                continue
            record_id, after = item.record_id or "", item.shown_after
            if item.action == "create" and after:
                record = shape.defaults | (item.after or {})
                new_id = shape.id_of(record | {shape.resource.id: new_ids.token(self.change_id, item.index)})
                stored[new_id or ""] = record
                shown[new_id or ""] = hide_fields(record | after, shape.hidden)
            elif record_id in shown:
                then = {name: each for name, each in (item.before or {}).items() if name in stored[record_id]}
                if self.is_recheck and shape.drift(then, stored[record_id]):
                    continue
                if after is None:
                    del shown[record_id]
                else:
                    changed = hide_fields({name: after[name] for name in item.changed}, shape.hidden)
                    stored[record_id] = stored[record_id] | item.body
                    shown[record_id] = shown[record_id] | changed
        return shown
