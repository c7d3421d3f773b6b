"""The OpenAPI file, which is also what request bodies are checked against."""

from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

SCHEMAS = {"rules": "Rule", "knowledge": "Knowledge", "tasks": "Task"}


def read_yaml(file: Path) -> dict[str, Any]:
    document: dict[str, Any] = yaml.load(file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return document


class Spec:
    def __init__(self) -> None:
        self.document = read_yaml(Path(__file__).with_name("openapi.yaml"))
        components = self.document["components"]
        self._schemas: dict[str, Any] = components["schemas"]
        self._validators = {
            name: Draft202012Validator({**schema, "components": components})
            for name, schema in self._schemas.items()
        }

    def error(self, schema: str, body: Any) -> str | None:
        error = best_match(self._validators[schema].iter_errors(body))
        if error is None:
            return None
        where = ".".join(map(str, error.absolute_path)) or "body"
        # The library's message quotes the whole value, which may be an article.
        if len(error.message) > 200:
            return f"{where}: breaks {error.validator} {error.validator_value}"
        return f"{where}: {error.message}"

    def completed(self, resource: str, values: dict[str, Any]) -> dict[str, Any]:
        """A new record has every field: its default, or null, where none was given."""
        fields = self._schemas[f"New{SCHEMAS[resource]}"]["properties"]
        return {name: values.get(name, field.get("default")) for name, field in fields.items()}
