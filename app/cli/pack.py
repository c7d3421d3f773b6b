"""`deskhand pack init` and `deskhand pack check`."""

import asyncio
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
from ..packs.loader import read_pack
from ..packs.loading.review import review_pack
from ..packs.openapi.spec import read_spec
from ..packs.pack import KINDS, Pack
from ..packs.starter.template import pack_yaml, yaml_value
from ..tools.registry import tools_of, unknown_tools
from .live_check import check_live

_MEANINGS = {
    "shared": "It is a read that belongs to no channel, and runs at once for every user.",
    "read": "It is a read, and runs at once in a chat whose channel is {channel}.",
    "write": "It is a write: an editor can propose it in a chat whose channel is {channel}, and it is sent "
    "only after approval.",
}


def run_init(arguments: Namespace) -> int:
    return init(arguments.spec, arguments.folder)


def run_check(arguments: Namespace) -> int:
    status = check(arguments.folder, os.environ, arguments.call)
    if status or not arguments.live:
        return status
    return live(arguments.folder, os.environ, arguments.environment, arguments.channel)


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
    print(f"  2. Set {', '.join(variables)}")
    print(f"  3. deskhand pack check {where} --live")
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


def live(folder: Path, env: Mapping[str, str], environment: str | None, channel: str | None) -> int:
    """Prints where the API disagrees with a pack, and the lines that fix it. Returns 0 without an error."""
    reading = read_pack(folder, env, need_variables=True)
    pack, document = reading.pack, reading.document
    errors = [str(fault) for fault in reading.faults if fault.severity == "error"]
    try:
        if errors or pack is None or document is None:
            raise SetupError("\n".join(errors))
        if (environment := environment or pack.default_environment) not in pack.config.environments:
            raise SetupError(f"There is no environment {environment} in the pack.")
        if not pack.config.resources:
            raise SetupError("The pack has no resources to check. Switch one on first.")
        findings = asyncio.run(check_live(pack, environment, channel))
    except (SetupError, Problem) as error:
        print(error.detail if isinstance(error, Problem) else error, file=sys.stderr)
        return 1
    fixes: dict[str, dict[str, object]] = {}
    for each in findings:
        place = ("resources", each.resource, each.key)
        document.report(place, f"{'.'.join(place)}: {each.message}", each.severity)
        print(document.faults[-1])
        if each.fix:
            fixes.setdefault(each.resource, {}).update(each.fix)
    if fixes:
        print("\nSet these keys in pack.yaml:\n\nresources:")
        for name, keys in fixes.items():
            lines = [f"    {key}: {yaml_value(value)}" for key, value in keys.items()]
            print(f"  {yaml_value(name)}:", *lines, sep="\n")
        print()
    failed, warned = (sum(each.severity == level for each in findings) for level in ("error", "warning"))
    checked = _count(len(pack.config.resources), "resource")
    print(f"Read {checked} in {environment}: {_count(failed, 'error')}, {_count(warned, 'warning')}.")
    return 1 if failed else 0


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
