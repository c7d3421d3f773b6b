"""Small packs and specs for the tests."""

import json
import re
from textwrap import dedent

from deskhand.packs.loader import load_pack

HEAD = "name: demo\nenvironments: {test: 'http://127.0.0.1:9'}\n"
RULES = "/channels/{channel_id}/rules"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            dedent(content) if isinstance(content, str) else json.dumps(content), encoding="utf-8"
        )
    return folder


def make(folder, text="", spec=None, files=None):
    """Writes a pack. `text` starts on line 3 of its pack.yaml."""
    config = HEAD + dedent(text).lstrip("\n") + ("\nopenapi: openapi.json\n" if spec else "")
    return write(folder, {"pack.yaml": config, **({"openapi.json": spec} if spec else {}), **(files or {})})


def load(folder, text="", spec=None, files=None):
    return load_pack(make(folder, text, spec, files), {})


def openapi(paths, schemas=None, version="3.0.3", **more):
    return {"openapi": version, "paths": paths, "components": {"schemas": schemas or {}}, **more}


def content(schema, media_type="application/json"):
    return {"content": {media_type: {"schema": schema}}}


def posting(schema, schemas=None, version="3.0.3", **operation):
    return openapi({RULES: {"post": {"requestBody": content(schema), **operation}}}, schemas, version)


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def record(*required, **properties):
    properties = {
        name: {"type": each} if isinstance(each, str) else each for name, each in properties.items()
    }
    return {"type": "object", "required": list(required), "properties": properties}


def switch_everything_on(folder):
    path = folder / "pack.yaml"
    path.write_text(re.sub(r"(?m)^( *)# ", r"\1", path.read_text(encoding="utf-8")), encoding="utf-8")
