"""A mock of Chatwoot that holds each request, and each of its own replies, to Chatwoot's spec.

It shares no code with Deskhand's reader of specs. It is stricter than the spec in one way: a field that the
spec lacks is a violation, since Chatwoot would silently drop it.
"""

import itertools
import json
import re

import yaml
from jsonschema import Draft4Validator

TOKEN = "chatwoot-token-for-tests"
_IN_PAYLOAD = ("inboxes", "automation_rules", "labels")
_UNIQUE = {"labels": "title", "canned_responses": "short_code"}


def _with_nulls(node):
    """OpenAPI 3.0's `nullable`, as JSON Schema has it."""
    if isinstance(node, list):
        return [_with_nulls(each) for each in node]
    if not isinstance(node, dict):
        return node
    node = {key: _with_nulls(value) for key, value in node.items()}
    return node | {"type": [node["type"], "null"]} if node.get("nullable") and "type" in node else node


class Chatwoot:
    def __init__(self, spec_path):
        self.spec = _with_nulls(yaml.load(spec_path.read_text(), yaml.CSafeLoader))
        self.accounts, self.violations, self.writes = {}, [], []
        self._ids = itertools.count(1)

    def add_account(self, **records):
        account = str(next(self._ids))
        self.accounts[account] = {
            name: [{"id": next(self._ids), **each} for each in listed] for name, listed in records.items()
        }
        return account

    def answer(self, method, path, headers, body):
        if headers.get("api_access_token") != TOKEN:
            return 401, {"errors": ["You need to sign in or sign up before continuing."]}
        operation = self._operation(method, path)
        if operation is None:
            self.violations.append(f"{method} {path} is not in the spec")
            return 404, {}
        values = json.loads(body) if body else None
        if "requestBody" in operation:
            self._hold(f"{method} {path}", operation["requestBody"], values, closed=True)
        status, reply = self._do(method, path, values)
        if status == 200 and "content" in (promised := operation["responses"]["200"]):
            self._hold(f"The reply to {method} {path}", promised, reply)
        return status, reply

    def _operation(self, method, path):
        for template, operations in self.spec["paths"].items():
            if re.fullmatch(re.sub(r"\{\w+\}", r"\\d+", template), path):
                return operations.get(method.lower())
        return None

    def _hold(self, what, described, value, closed=False):
        schema, components = described["content"]["application/json"]["schema"], self.spec["components"]
        if closed:
            schema = components["schemas"][schema["$ref"].split("/")[-1]] | {"additionalProperties": False}
        errors = Draft4Validator(schema | {"components": components}).iter_errors(value)
        self.violations += [f"{what}: {error.message}" for error in errors]

    def _do(self, method, path, values):
        if path == "/api/v1/profile":
            accounts = [{"id": int(each), "name": f"Shop {each}"} for each in self.accounts]
            return 200, {"id": 1, "access_token": TOKEN, "accounts": accounts}
        account, name, *rest = path.split("/")[4:]
        records = self.accounts[account].setdefault(name, [])
        if method == "GET":
            return 200, {"payload": records} if name in _IN_PAYLOAD else records
        self.writes.append(f"{method} {path}")
        record = next((each for each in records if [str(each["id"])] == rest), None)
        if rest and record is None:
            return 404, {"error": "Resource could not be found"}
        if method == "DELETE":
            records.remove(record)
            return 200, None
        if "title" in values:
            values["title"] = values["title"].lower()
        key = _UNIQUE[name]
        if any(each is not record and each[key] == values.get(key) for each in records):
            return 422, {"message": f"{key} has already been taken"}
        if record is None:
            records.append(record := {"id": next(self._ids)})
        record.update(values)
        return 200, record
