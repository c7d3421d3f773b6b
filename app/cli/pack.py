"""`deskhand pack init` and `deskhand pack check`."""

import os
import re
import shlex
import shutil
import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import parse_qsl, quote

from ..core.calls import Call
from ..core.errors import Problem, SetupError
from ..core.identity import Caller, Principal
from ..guardrails.allowlist import authorize
from ..packs.cases import read_cases
from ..packs.loading.review import review_pack
from ..packs.openapi.spec import read_spec
from ..packs.pack import KINDS, Pack
from ..packs.starter.template import pack_yaml
from ..tools.registry import tools_of, unknown_tools

_MEANINGS = {
    "shared": "It is a read that belongs to no channel, and runs at once for every user.",
    "read": "It is a read, and runs at once in a chat whose channel is {channel}.",
    "write": "It is a write: an editor can propose it in a chat whose channel is {channel}, and it is sent "
    "only after approval.",
}


def run_init(arguments: Namespace) -> int:
    return init(arguments.spec, arguments.folder)


def run_check(arguments: Namespace) -> int:
    return check(arguments.folder, os.environ, arguments.call)


def init(spec: Path, folder: Path) -> int:
    """Writes `pack.yaml` and a copy of the spec. No file is ever replaced."""
    try:
        text = _write_pack(spec, folder)
    except SetupError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"Cannot write {error.filename or folder}: {error.strerror}.", file=sys.stderr)
        return 1
    active = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    variables = dict.fromkeys(re.findall(r"\$\{(\w+)\}", "\n".join(active)))
    reads, where = sum(line.startswith("    - ") for line in active), shlex.quote(str(folder))
    print(f"Wrote {folder / 'pack.yaml'}. It allows {_count(reads, 'read')} and no writes.")
    print("  1. Read it, and switch on the writes and resources that you want.")
    print(f"  2. deskhand pack check {where}")
    print(f"  3. Set {', '.join(variables)}")
    print(f"  4. DESKHAND_PACK={where} deskhand serve")
    return 0


def _write_pack(spec: Path, folder: Path) -> str:
    target = folder / "pack.yaml"
    if target.exists():
        raise SetupError(f"{target} already exists. Choose another folder.")
    if str(spec).startswith(("http:", "https:")):
        raise SetupError("The spec must be a file, not a URL. Download it first.")
    api = read_spec(spec)
    if not api.operations:
        raise SetupError(f"{spec} has no operations under `paths`. If it is split over files, bundle it.")
    inside = spec.resolve().parent == folder.resolve()
    copy = folder / (spec.name if inside else "openapi.json" if spec.suffix == ".json" else "openapi.yaml")
    if copy.exists() and copy.read_bytes() != spec.read_bytes():
        raise SetupError(f"{copy} already exists, and is another file. Choose another folder.")
    text = pack_yaml(api, folder.resolve().name, copy.name)
    folder.mkdir(parents=True, exist_ok=True)
    if not copy.exists():
        shutil.copyfile(spec, copy)
    with target.open("x", encoding="utf-8", errors="replace") as file:
        file.write(text)
    return text


def check(folder: Path, env: Mapping[str, str], call: str | None) -> int:
    """Prints a pack's faults. Returns 0 when it has no error and any `call` is allowed."""
    reading = review_pack(folder, env)
    reading.faults.extend(unknown_tools(reading.pack) if reading.pack else ())
    cases = read_cases(folder, tools_of(reading.pack), reading.faults) if reading.pack else []
    for fault in reading.faults:
        print(fault)
    errors, warnings = (sum(f.severity == level for f in reading.faults) for level in ("error", "warning"))
    if errors or (pack := reading.pack) is None:
        print(f"{_count(errors, 'error')}, {_count(warnings, 'warning')}.")
        return 1
    sizes = {f"{kind} route": len(getattr(pack.config.allow, kind)) for kind in KINDS}
    sizes |= {"resource": len(pack.config.resources), "check": len(pack.checks) + len(pack.hooks.checks)}
    sizes |= {"skill": len(pack.skills), "eval case": len(cases), "warning": warnings}
    summary = ", ".join(_count(size, noun) for noun, size in sizes.items() if size)
    print(f"{pack.config.name} is sound: {summary or 'it allows nothing'}.")
    return 0 if call is None else _explain(pack, call)


def _explain(pack: Pack, text: str) -> int:
    """Asks the real allowlist, as an editor whose chat is in the channel that the path names."""
    if len(words := text.split(maxsplit=1)) != 2:
        print('Give a method and a path, such as "GET /channels/1/rules".', file=sys.stderr)
        return 1
    path, _, query = words[1].strip().partition("?")
    call = Call(words[0].upper(), path, dict(parse_qsl(query)))
    encoded = quote(path, safe="/%!$&'()*+,;=:@", errors="replace")
    matches = (entry.route.match(encoded) for entry in pack.allowed)
    carried = {name: call.query.get(name, f"<{name}>") for name in pack.carried_parameters}
    channels = (pack.channel_of(carried | values) for values in matches if values is not None)
    channel = next(filter(None, channels), None)
    caller = Caller(Principal(user="pack check", channels=None), pack.default_environment, channel)
    try:
        permit = authorize(pack, caller, call)
    except Problem as refusal:
        print(f"Blocked ({refusal.code}): {refusal.detail}")
        return 1
    print(f"Allowed by `{permit.route}` under allow.{permit.kind}.")
    print(_MEANINGS[permit.kind].format(channel=channel))
    return 0


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
