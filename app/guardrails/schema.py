"""Checks a request's query and body against the pack's spec, before anything is sent."""

from ..core.calls import Call
from ..core.phrases import Phrase
from ..packs.openapi.spec import FORM, MULTIPART, Operation
from ..packs.openapi.validation import REQUIRED, Complaint, Validation, Validators
from ..packs.pack import Pack
from ..packs.routes import Route

MAX_COMPLAINTS = 20


def check_request(pack: Pack, route: Route, call: Call) -> Validation:
    """Returns complaints about query parameters and body fields. A route with no spec gets none."""
    operation = pack.spec.operation(route) if pack.spec else None
    if pack.spec is None or operation is None:
        return Validation()
    found = _check_query(pack.spec.validators, operation, call)
    # The gateway sets the channel's query parameters, so a call need not hold them.
    found.errors[:] = [each for each in found.errors if each.field not in pack.config.channel.query]
    found.extend(_check_body(pack.spec.validators, operation, call))
    if pack.config.schema_errors == "warn":
        return Validation([], (found.errors + found.warnings)[:MAX_COMPLAINTS])
    return Validation(found.errors[:MAX_COMPLAINTS], found.warnings[:MAX_COMPLAINTS])


def _check_query(validators: Validators, operation: Operation, call: Call) -> Validation:
    query = {name: value for name, value in call.query.items() if value is not None}
    if not query and not operation.query_schema["required"]:
        return Validation()
    return validators.check(operation.query_schema, query, as_text=True)


def _check_body(validators: Validators, operation: Operation, call: Call) -> Validation:
    schema, body = operation.body_schema, call.body
    if schema is None:
        unexpected = (
            []
            if body in (None, {})
            else [
                Complaint(
                    "body", Phrase("is not expected by this operation", "항목은 이 작업에서 받지 않습니다")
                )
            ]
        )
        return Validation(warnings=unexpected)
    if body is None:
        if not operation.body_required:
            return Validation()
        # The required fields say more than "a body is required" would.
        names = validators.schemas.required(schema) or ["body"]
        return Validation(errors=[Complaint(name, REQUIRED) for name in names])
    return validators.check(schema, body, as_text=operation.body_media_type in (FORM, MULTIPART))
