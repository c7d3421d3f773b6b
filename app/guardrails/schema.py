"""Checks a request's query and body against the pack's spec, before anything is sent."""

from ..core.calls import Call
from ..core.phrases import Phrase
from ..packs.openapi.schemas import types_of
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
    body = _check_body(pack.spec.validators, operation, call)
    if body.errors and (retyped := _retyped(pack, route)):
        body.errors[:] = [each for each in body.errors if each.field.partition("[")[0] not in retyped]
    found.extend(body)
    if pack.config.schema_errors == "warn":
        return Validation([], (found.errors + found.warnings)[:MAX_COMPLAINTS])
    return Validation(found.errors[:MAX_COMPLAINTS], found.warnings[:MAX_COMPLAINTS])


def _retyped(pack: Pack, route: Route) -> set[str]:
    """Returns the places in a route's body where the pack gives another `type` than the spec does."""
    places = set()
    for name, resource in pack.config.resources.items():
        if route.shape() in (pack.route(text).shape() for text in (resource.create, resource.update) if text):
            described = pack.fields(name, "update") | pack.fields(name)
            for path, rule in resource.fields.items():
                wanted = "string" if rule.type in ("decimal", "date", "date-time") else rule.type
                if wanted and wanted not in types_of(described.get(path, {})):
                    places.add(".".join(filter(None, (resource.wrap, rule.write_as or path))))
    return places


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
