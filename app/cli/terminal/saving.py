"""`--save DIR`: keeps the files that a job makes, such as an export or a report."""

import re
from itertools import count
from pathlib import Path

from ...core.errors import BadInput
from ...core.phrases import Phrase
from .remote import Json, Turn


def made_by(turn: Turn) -> list[Json]:
    """Lists the files that a run's activities name, each as `{id, name}`."""
    found = turn.shown("file") + [each["content"].get("file") for each in turn.activities.values()]
    found += [file for plan in turn.shown("plan") for step in plan["steps"] for file in step["files"]]
    return list({f["id"]: f for f in found if isinstance(f, dict) and {"id", "name"} <= f.keys()}.values())


def prepare(folder: Path) -> None:
    """Makes the folder before the job, so that a wrong folder stops it while nothing is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(folder, error) from None


def save(folder: Path, name: str, data: bytes) -> Path:
    """Writes a file. Its name, from the server, cannot leave the folder, be hidden or replace a file."""
    wanted = folder / (re.sub(r"[^\w. -]", "_", name)[-80:].lstrip(". -") or "file")
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2))
    path = next(each for each in numbered if not each.exists()) if wanted.exists() else wanted
    try:
        with path.open("xb") as stream:
            stream.write(data)
    except OSError as error:
        raise _unwritable(folder, error) from None
    return path


def _unwritable(folder: Path, error: OSError) -> BadInput:
    return BadInput(
        "unwritable_folder",
        Phrase(
            f"Cannot save into {folder}: {error.strerror}.",
            f"{folder} 폴더에 저장할 수 없습니다: {error.strerror}.",
        ),
    )
