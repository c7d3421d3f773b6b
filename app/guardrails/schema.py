"""Checks a request's query and body against the pack's spec, before anything is sent."""

from dataclasses import dataclass, field

from ..core.calls import Call
from ..packs.openapi.spec import FORM, MULTIPART, Operation
from ..packs.openapi.validation import Complaint, Validation, Validators
from ..packs.pack import Pack
from ..packs.routes import Route

__all__ = ["Complaint", "SchemaReport", "check_request"]

MAX_COMPLAINTS = 20


@dataclass(frozen=True, slots=True)
class SchemaReport:
    """A complaint's `field` is a path into the body, like `nodes[2].next`, or a query parameter's name."""

    errors: list[Complaint] = field(default_factory=list)
    warnings: list[Complaint] = field(default_factory=list)


def check_request(pack: Pack, route: Route, call: Call) -> SchemaReport:
    """With no spec, or a route that the spec lacks, there is nothing to complain of."""
    operation = pack.spec.operation(route) if pack.spec else None
    if pack.spec is None or operation is None:
        return SchemaReport()
    found = _check_query(pack.spec.validators, operation, call)
    found.extend(_check_body(pack.spec.validators, operation, call))
    if pack.config.schema_errors == "warn":
        return SchemaReport([], (found.errors + found.warnings)[:MAX_COMPLAINTS])
    return SchemaReport(found.errors[:MAX_COMPLAINTS], found.warnings[:MAX_COMPLAINTS])


def _check_query(validators: Validators, operation: Operation, call: Call) -> Validation:
    query = {name: value for name, value in call.query.items() if value is not None}
    if not query and not operation.query_schema["required"]:
        return Validation()
    return validators.check(operation.query_schema, query, as_text=True)


def _check_body(validators: Validators, operation: Operation, call: Call) -> Validation:
    schema, body = operation.body_schema, call.body
    if schema is None:
        unexpected = [] if body in (None, {}) else [Complaint("body", "is not expected by this operation")]
        return Validation(warnings=unexpected)
    if body is None:
        if not operation.body_required:
            return Validation()
        # The required fields say more than "a body is required" would.
        names = validators.schemas.required(schema) or ["body"]
        return Validation(errors=[Complaint(name, "is required") for name in names])
    return validators.check(schema, body, as_text=operation.body_media_type in (FORM, MULTIPART))
