"""Reads a pack's folder."""

import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field

from ..core.errors import SetupError
from .checks import Check
from .config import PackConfig
from .hooks import Hooks
from .loading.consistency import check_consistency
from .loading.documents import Document, read_markdown
from .loading.faults import Fault, Unreadable
from .loading.procedures import read_playbooks, read_scenes
from .openapi.spec import ApiSpec, read_spec
from .pack import Pack, Skill
from .section import Section

BUILTIN = Path(__file__).parent / "builtin" / "channel"
_STAND_INS = {"name": "unnamed", "environments": {"default": "https://unset.invalid"}}


class _SkillFront(Section):
    name: str = Field(min_length=1)
    description: str = Field(min_length=1)


@dataclass(frozen=True, slots=True)
class Reading:
    """As much of a pack as could be read. With an error among the faults, it must not be run."""

    faults: list[Fault]
    pack: Pack | None = None
    document: Document | None = None
    check_lines: list[int] = field(default_factory=list)


def load_pack(folder: Path, env: Mapping[str, str]) -> Pack:
    """Raises a one-line SetupError with the file and line of the first fault."""
    reading = read_pack(folder, env, need_variables=True)
    errors = [fault for fault in reading.faults if fault.severity == "error"]
    if errors or reading.pack is None:
        more = f" ({len(errors) - 1} more: run `deskhand pack check {folder}`)" if len(errors) > 1 else ""
        raise SetupError(f"{errors[0]}{more}")
    return reading.pack


def read_pack(folder: Path, env: Mapping[str, str], *, need_variables: bool) -> Reading:
    """Carries on past each fault, to find the others."""
    path = folder / "pack.yaml"
    if not path.is_file():
        message = (
            "There is no such file. A pack is a folder with a pack.yaml; `deskhand pack init` starts one."
        )
        return Reading([Fault(path, 1, message)])
    faults: list[Fault] = []
    document = config = None
    try:
        document = Document.read(path, faults)
        document.substitute(env, required=need_variables)
        config = document.validate(PackConfig, spare=_STAND_INS)
    except Unreadable as error:
        faults.append(error.fault)
    skills, checks, hooks = _skills(folder, faults), _checks(folder, faults), _hooks(folder, faults)
    scenes = read_scenes(folder, hooks.scene_checks, faults)
    playbooks = read_playbooks(folder, scenes, skills, faults)
    if document is None or config is None:
        return Reading(faults)
    pack = Pack(
        folder,
        config,
        _spec(config, document),
        skills,
        [check for _, check in checks],
        hooks,
        scenes,
        playbooks,
    )
    check_consistency(pack, document)
    return Reading(faults, pack, document, [line for line, _ in checks])


def _spec(config: PackConfig, document: Document) -> ApiSpec | None:
    if config.openapi is None or ("openapi",) in document.unset:
        return None
    path = document.path.parent / config.openapi
    if "://" in config.openapi:
        document.report(("openapi",), "openapi is a file, not a URL. Download the spec and give its path.")
    elif not path.is_file():
        document.report(("openapi",), f"openapi: there is no file {path}.")
    else:
        try:
            return read_spec(path, [urlsplit(url).path for url in config.environments.values()])
        except Unreadable as error:
            document.faults.append(error.fault)
    return None


def _skills(folder: Path, faults: list[Fault]) -> dict[str, Skill]:
    skills: dict[str, Skill] = {}
    for path in sorted(folder.glob("skills/[!.]*.md")):
        if read := read_markdown(path, _SkillFront, faults):
            front, text = read
            if front.name in skills:
                faults.append(Fault(path, 1, f"Another skill is already named {front.name}."))
            elif not text:
                faults.append(Fault(path, 1, "The skill has no text below its front matter."))
            skills[front.name] = Skill(front.name, " ".join(front.description.split()), text)
    return skills


def _checks(folder: Path, faults: list[Fault]) -> list[tuple[int, Check]]:
    path = folder / "checks.yaml"
    try:
        document = Document.read(path, faults) if path.exists() else None
    except Unreadable as error:
        faults.append(error.fault)
        return []
    if document is None or document.data is None:
        return []
    if not isinstance(document.data, list):
        document.report((), "The file must be a list of checks, each starting with a dash.")
        return []
    read = ((document.lines[(i,)], document.validate(Check, (i,))) for i in range(len(document.data)))
    return [(line, check) for line, check in read if check is not None]


def _hooks(folder: Path, faults: list[Fault]) -> Hooks:
    """Imports `pack.py` as a package named after its folder, so that it can import the files beside it."""
    path, root = folder / "pack.py", folder.resolve()
    if not path.exists():
        return Hooks()
    name = f"deskhand_pack_{hashlib.sha256(bytes(root)).hexdigest()[:12]}"
    for stale in [module for module in list(sys.modules) if module.partition(".")[0] == name]:
        del sys.modules[stale]
    spec = importlib.util.spec_from_file_location(
        name, root / path.name, submodule_search_locations=[str(root)]
    )
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno))
        own = [
            (folder / Path(file).relative_to(root), n)
            for file, n in places
            if Path(file).is_relative_to(root)
        ]
        file, line = own[-1] if own else (path, 1)
        faults.append(Fault(file, line or 1, f"{type(error).__name__}: {error}"))
        return Hooks()
    hooks = getattr(module, "hooks", Hooks())
    if not isinstance(hooks, Hooks):
        faults.append(Fault(path, 1, "`hooks` must be an instance of deskhand.packs.hooks.Hooks."))
        return Hooks()
    return hooks
