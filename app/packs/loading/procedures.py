"""Reads a pack's scenes and playbooks, on top of those that every pack has."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from pydantic import Field

from ..scenes import BUILTIN_CHECKS, BUILTIN_READS, Name, Playbook, Scene, SceneFront
from ..section import Section
from .documents import read_markdown
from .faults import Fault, did_you_mean

COMMON = Path(__file__).parents[1] / "builtin" / "common"

_QUOTED = re.compile(r"`([\w-]+)`")
_CALLED_A_SCENE = re.compile(r"\bscene:? `([\w-]+)`|`([\w-]+)` scene\b|\bscene: ([\w-]+)", re.IGNORECASE)


class _PlaybookFront(Section):
    name: Name
    description: str = Field(min_length=1)
    scenes: list[str] = Field(default_factory=list)


def read_scenes(folder: Path, checks: Collection[str], faults: list[Fault]) -> dict[str, Scene]:
    """Reads the common scenes and the pack's, which replace those of the same name.

    `checks` are the names of the pack's own checks.
    """
    scenes: dict[str, Scene] = {}
    for path in _files(folder, "scenes"):
        if read := read_markdown(path, SceneFront, faults):
            front, text = read
            if (twin := scenes.get(front.name)) and twin.path and twin.path.parent == path.parent:
                faults.append(Fault(path, 1, f"Another scene is already named {front.name}."))
            scenes[front.name] = Scene(**dict(front), instructions=text, path=path)
    for scene in scenes.values():
        faults += (fault_at(scene, word, message) for word, message in _scene_faults(scene, scenes, checks))
    return scenes


def read_playbooks(
    folder: Path, scenes: Collection[str], skills: Collection[str], faults: list[Fault]
) -> dict[str, Playbook]:
    playbooks: dict[str, Playbook] = {}
    for path in _files(folder, "playbooks"):
        if not (read := read_markdown(path, _PlaybookFront, faults)):
            continue
        front, text = read
        if front.name in skills:
            if not path.is_relative_to(COMMON):
                faults.append(Fault(path, 1, f"A skill is already named {front.name}."))
            continue
        declared = [*front.scenes, *("".join(found) for found in _CALLED_A_SCENE.findall(text))]
        for name in dict.fromkeys(declared):
            if name not in scenes:
                message = f"There is no scene {name}.{did_you_mean(name, scenes)}"
                faults.append(Fault(path, _line(path, name), message))
        named = dict.fromkeys(name for name in (*declared, *_QUOTED.findall(text)) if name in scenes)
        playbooks[front.name] = Playbook(front.name, " ".join(front.description.split()), text, tuple(named))
    return playbooks


def fault_at(scene: Scene, word: str, message: str) -> Fault:
    assert scene.path
    return Fault(scene.path, _line(scene.path, word), message)


def _scene_faults(
    scene: Scene, scenes: dict[str, Scene], checks: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yields each fault of a scene, with a word that stands on its line."""
    written = {name for each in scenes.values() for name in each.writes}
    for name in scene.reads:
        if name not in written and name not in BUILTIN_READS:
            yield name, f"No scene writes {name}.{did_you_mean(name, [*written, *BUILTIN_READS])}"
    for other in scenes.values():
        if other is scene:
            break
        for name, kind in scene.writes.items():
            if other.writes.get(name, kind) != kind:
                yield name, f"The scene {other.name} writes {name} with another type. A name has one type."
        if scene.command and scene.command == other.command:
            yield "command", f"The scene {other.name} already has the command /{scene.command}."
    for name in scene.checks:
        if name not in checks and name not in BUILTIN_CHECKS:
            yield name, f"There is no check {name}.{did_you_mean(name, [*checks, *BUILTIN_CHECKS])}"
    for name in (name for choice in scene.requires for name in choice.split("|")):
        if name not in scene.tools:
            yield "requires", f"It requires {name}, which is not among its tools."
    if scene.says and scene.writes.get(scene.says) != "text":
        yield "says", f"It says {scene.says}, so it must write {scene.says} as text."
    if scene.sends_back and scene.sends_back not in scenes:
        yield "sends_back", f"There is no scene {scene.sends_back} to send work back to."
    if not scene.description:
        yield "name", "A scene needs a description: it is all that the planner knows of it."
    if scene.model and not scene.instructions:
        yield "name", "The scene has no procedure below its front matter."
    if not scene.model and (not scene.before or list(scene.writes.values()) not in ([], ["text"])):
        yield "model", "A scene without a model needs `before`, and writes at most one text: their output."


def _files(folder: Path, kind: str) -> list[Path]:
    return [path for root in (COMMON, folder) for path in sorted(root.glob(f"{kind}/[!.]*.md"))]


def _line(path: Path, word: str) -> int:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    whole = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")
    found = (
        n for n, line in enumerate(lines, 1) if whole.search(line) and not line.startswith("description")
    )
    return next(found, 1)
