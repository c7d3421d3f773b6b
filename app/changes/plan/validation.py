"""Checks a planned write against the guardrails, the API's schema and the pack's validators."""

import logging
from collections.abc import Mapping

from ...core.calls import Record
from ...core.errors import BadInput, Blocked
from ...core.phrases import Phrase
from ...guardrails.allowlist import authorize
from ...guardrails.schema import check_request
from ...records.reader import Reader
from ...records.shape import SINGLE
from ...records.snapshot import Snapshot
from ..model import Flaw, Item
from . import new_ids, placeholders

logger = logging.getLogger(__name__)


def request_flaws(reader: Reader, change_id: str, item: Item) -> list[Flaw]:
    """Checks the request itself. Every planned write passes here, whoever asked for it."""
    if marked := placeholders.flaws(change_id, item):
        return marked
    gateway, caller, call = reader.gateway, reader.caller, item.call
    attempts = [call]
    if item.references:
        # The ID to come may be a number, which its placeholder is not.
        numbers = {new_ids.token(change_id, index): 1 for index in item.references}
        attempts.insert(0, new_ids.resolved(call, numbers))
    refusal = ""
    for attempt in attempts:
        try:
            gateway.check(caller, attempt)
        except Blocked as blocked:
            return [Flaw(blocked.detail)]
        except BadInput as invalid:
            refusal = invalid.detail
        else:
            return []
    errors = check_request(gateway.pack, authorize(gateway.pack, caller, call).route, call).errors
    return [Flaw(str(error), _field_of(reader, item, error.field)) for error in errors] or [Flaw(refusal)]


def _field_of(reader: Reader, item: Item, in_body: str) -> str:
    """Returns the field that a place in the request's body came from: a dotted one if the row gave that."""
    path = in_body.partition("[")[0]
    if item.resource:
        resource = reader.shape(item.resource).resource
        path = path.removeprefix(f"{resource.wrap}.") if resource.wrap else path
        path = next((name for name, rule in resource.fields.items() if rule.write_as == path), path)
    return path if path in {*item.wanted.values, *(item.wanted.columns or ())} else path.partition(".")[0]


def record_flaws(reader: Reader, name: str, record: Record, snapshots: Mapping[str, Snapshot]) -> list[Flaw]:
    """Runs the pack's validators. `snapshots` show the channel as the earlier items will have left it."""
    flaws: list[Flaw] = []
    for validator in reader.gateway.pack.hooks.validators.get(name, ()):
        resources = {}
        for needed in validator.needs:
            snapshot = snapshots[needed]
            single = snapshot.shape.resource.single
            resources[needed] = snapshot.records[SINGLE] if single else list(snapshot.records.values())
        try:
            flaws += map(Flaw, validator.run(record, resources))
        except Exception as error:
            logger.exception("The validator %s failed", validator.id)
            flaws.append(
                Flaw(
                    Phrase(
                        f"the pack's validator {validator.id} failed on it with {type(error).__name__}",
                        f"팩의 {validator.id} 검사가 {type(error).__name__} 오류로 실패했습니다",
                    )
                )
            )
    return flaws
