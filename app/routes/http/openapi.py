"""Describes the routes in OpenAPI, from the models that they validate and reply with."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from .endpoint import Api, Endpoint
from .problems import MEDIA, ProblemDocument

Json = dict[str, Any]
Schemas = dict[tuple[Any, JsonSchemaMode], Json]

_ERRORS = {
    "4XX": "The request was refused, and nothing was stored. `code` says why.",
    "502": "The company's API could not be read.",
    "503": "A store is not answering, or the server is stopping.",
}


def describe(apis: Sequence[Api]) -> Json:
    endpoints = [(api.tag, endpoint) for api in apis for endpoint in api.endpoints]
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(ProblemDocument, "serialization")]
    for _, endpoint in endpoints:
        models += [(endpoint.hints["body"], "validation")] if "body" in endpoint.hints else []
        models += [(reply, "serialization")] if (reply := _json_reply(endpoint)) else []
    schemas, definitions = models_json_schema(models, ref_template="#/components/schemas/{model}")
    paths: Json = {}
    for tag, endpoint in endpoints:
        paths.setdefault(endpoint.path.replace(":path}", "}"), {})[endpoint.method.lower()] = {
            "tags": [tag]
        } | _operation(endpoint, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Deskhand", "version": version("deskhand")},
        "paths": paths,
        "security": [{"key": []}],
        "components": {
            "schemas": definitions["$defs"],
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(endpoint: Endpoint, schemas: Schemas) -> Json:
    hints, extra = endpoint.hints, endpoint.extra
    problem = {MEDIA: {"schema": schemas[ProblemDocument, "serialization"]}}
    if endpoint.status == 303:
        # A route that a browser navigates to explains a failure on a page.
        problem["text/html"] = {}
    success: Json = {"description": "Success"}
    if reply := _json_reply(endpoint):
        success["content"] = {"application/json": {"schema": schemas[reply, "serialization"]}}
    elif endpoint.media:
        success["content"] = {endpoint.media: {}}
    status = 204 if hints["return"] is type(None) else endpoint.status
    errors = {code: {"description": text, "content": problem} for code, text in _ERRORS.items()}
    operation = extra | {
        "operationId": endpoint.handler.__name__,
        "description": " ".join((endpoint.handler.__doc__ or "").split()),
        "parameters": [*_parameters(endpoint), *extra.get("parameters", ())],
        "responses": {str(status): success} | errors | extra.get("responses", {}),
    }
    if "body" in hints:
        operation["requestBody"] = {
            "required": any(each.is_required() for each in hints["body"].model_fields.values()),
            "content": {"application/json": {"schema": schemas[hints["body"], "validation"]}},
        }
    return operation | ({"security": []} if endpoint.public else {})


def _parameters(endpoint: Endpoint) -> list[Json]:
    names = re.findall(r"\{(\w+)", endpoint.path)
    found: list[Json] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in names
    ]
    query = endpoint.hints["query"].model_json_schema() if "query" in endpoint.hints else {}
    for name, schema in query.get("properties", {}).items():
        # A query string has no null.
        if "anyOf" in schema:
            schema = schema["anyOf"][0] | {key: schema[key] for key in schema.keys() & {"description"}}
        found.append(
            {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": schema}
        )
    return found


def _json_reply(endpoint: Endpoint) -> type[BaseModel] | None:
    hint = endpoint.hints["return"]
    kinds = get_args(hint) or [hint]
    return next((each for each in kinds if isinstance(each, type) and issubclass(each, BaseModel)), None)
