"""Times a pack with a generated 13 MB spec of 1,200 operations: `python benchmarks/big_spec.py`."""

import contextlib
import io
import json
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import yaml

from deskhand.cli.pack import check, init
from deskhand.core.calls import Call
from deskhand.guardrails.schema import check_request
from deskhand.packs.loader import BUILTIN, load_pack
from deskhand.packs.openapi.operations import find_operations

Result = TypeVar("Result")

KINDS = 240
ROWS = 50_000
ENV = {"BIG_URL": "https://api.example.com", "BIG_TOKEN": "token"}


def record_schema(kind: int, fields: int) -> dict[str, Any]:
    """Each kind refers to the next, so that the schemas form one long cycle."""
    properties: dict[str, Any] = {
        "id": {"type": "string", "readOnly": True},
        "name": {"type": "string", "maxLength": 100},
        "next": {"$ref": f"#/components/schemas/Kind{(kind + 1) % KINDS}"},
    }
    for number in range(fields):
        properties[f"field_{number}"] = {
            "type": "string",
            "nullable": True,
            "maxLength": 200,
            "description": f"Setting {number} of kind {kind}, as its owner last saved it.",
            "example": f"value {number}",
        }
    return {"type": "object", "required": ["id", "name"], "properties": properties}


def big_spec(fields: int) -> dict[str, Any]:
    paths: dict[str, Any] = {}
    for kind in range(KINDS):
        record = {"$ref": f"#/components/schemas/Kind{kind}"}
        one = {"content": {"application/json": {"schema": record}}}
        many = {"content": {"application/json": {"schema": {"type": "array", "items": record}}}}
        path = f"/accounts/{{account_id}}/kind{kind}"
        paths[path] = {
            "get": {"summary": f"List kind {kind}", "responses": {"200": many}},
            "post": {"summary": f"Create kind {kind}", "requestBody": one, "responses": {"201": one}},
        }
        paths[f"{path}/{{id}}"] = {
            "get": {"summary": f"Get kind {kind}", "responses": {"200": one}},
            "patch": {"summary": f"Update kind {kind}", "requestBody": one, "responses": {"200": one}},
            "delete": {"summary": f"Delete kind {kind}", "responses": {"204": {}}},
        }
    schemas = {f"Kind{kind}": record_schema(kind, fields) for kind in range(KINDS)}
    components = {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}
    return {"openapi": "3.0.3", "info": {"title": "Big"}, "paths": paths, "components": components}


def timed(label: str, work: Callable[[], Result]) -> Result:
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        result = work()
    print(f"  {label:<28}{time.process_time() - start:8.3f} s of CPU")
    return result


def measure(name: str, text: str, scratch: Path) -> None:
    spec, folder = scratch / name, scratch / Path(name).suffix[1:] / "big"
    spec.write_text(text, encoding="utf-8")
    print(f"{name}: {spec.stat().st_size / 1e6:.1f} MB")
    assert timed("pack init", lambda: init(spec, folder)) == 0
    config = folder / "pack.yaml"
    config.write_text(re.sub(r"(?m)^( +)# ", r"\1", config.read_text(encoding="utf-8")), encoding="utf-8")
    assert timed("pack check", lambda: check(folder, ENV, None)) == 0
    pack = timed("load", lambda: load_pack(folder, ENV))
    timed("first find_operations", lambda: find_operations(pack, "list kind7"))
    found = timed("later find_operations", lambda: find_operations(pack, "create kind137"))
    assert found.startswith("POST /accounts/{account_id}/kind137 ")
    print(f"  {len(pack.allowed)} allowed operations; the answer has {len(found.encode())} bytes")


def measure_rows() -> None:
    pack = load_pack(BUILTIN, {"DESKHAND_SANDBOX_URL": ENV["BIG_URL"], "DESKHAND_SANDBOX_SECRET": "secret"})
    route = pack.route("POST /channels/{channel_id}/rules")
    row = {"instruction": "안내 " * 50, "condition": "주말", "handoff": "요청 시", "state": "live"}
    calls = [Call("POST", "/channels/1/rules", body={"title": f"문의 {n}", **row}) for n in range(ROWS)]
    print(f"{ROWS:,} rules of five fields:")
    assert not timed("check_request", lambda: any(check_request(pack, route, c).errors for c in calls))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure("big.json", json.dumps(big_spec(fields=335)), Path(scratch))
        unshared = json.loads(json.dumps(big_spec(fields=260)))
        measure("big.yaml", yaml.dump(unshared, Dumper=yaml.CSafeDumper, sort_keys=False), Path(scratch))
    measure_rows()


if __name__ == "__main__":
    main()
