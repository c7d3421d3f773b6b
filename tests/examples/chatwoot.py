"""A mock of Chatwoot that holds each request, and each of its own replies, to Chatwoot's spec.

It shares no code with Deskhand's reader of specs. It is stricter than the spec in one way: a field that the
spec lacks is a violation, since Chatwoot would silently drop it.
"""

import itertools
import json
import re
from urllib.parse import parse_qsl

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
        self.pages, self.messages = [], {}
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
        path, _, query = path.partition("?")
        operation, query = self._operation(method, path), dict(parse_qsl(query))
        if operation is None:
            self.violations.append(f"{method} {path} is not in the spec")
            return 404, {}
        if unknown := query.keys() - {each.get("name") for each in operation.get("parameters", ())}:
            self.violations.append(f"{method} {path} has no parameter {unknown}")
        values = json.loads(body) if body else None
        if "requestBody" in operation:
            self._hold(f"{method} {path}", operation["requestBody"], values, closed=True)
        status, reply = self._do(method, path, values, query)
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

    def _conversations(self, records, rest, query):
        """As Chatwoot's finders do it: the open ones by default, by latest activity, and 25 to a page."""
        if rest:
            [record] = (each for each in records if str(each["id"]) == rest[0])
            return {"payload": self.messages[record["id"]]} if rest[1:] else record
        listed = [each for each in records if query.get("status", "open") in ("all", each["status"])]
        listed.sort(key=lambda each: -each["last_activity_at"])
        self.pages.append(page := int(query.get("page", 1)))
        return {"data": {"meta": {"all_count": len(listed)}, "payload": listed[25 * (page - 1) : 25 * page]}}

    def _do(self, method, path, values, query):
        if path == "/api/v1/profile":
            accounts = [{"id": int(each), "name": f"Shop {each}"} for each in self.accounts]
            return 200, {"id": 1, "access_token": TOKEN, "accounts": accounts}
        account, name, *rest = path.split("/")[4:]
        records = self.accounts[account].setdefault(name, [])
        if name == "conversations":
            return 200, self._conversations(records, rest, query)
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
