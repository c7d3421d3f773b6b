"""The backup file: a ZIP of `manifest.json`, `tables/NAME.jsonl` and `files/ID`. Either database reads it."""

import base64
import json
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, ValidationError

from ...core.errors import SetupError
from .source import Row, Snapshot

_MANIFEST = "manifest.json"
_FILE_ID = re.compile(r"\w{1,100}", re.ASCII)


class Manifest(BaseModel):
    format: Literal[1] = 1
    revision: str
    secret: str
    """A fingerprint of the secret key, which itself is never in a backup."""
    columns: dict[str, list[str]]
    files: list[str]
    missing: list[str]


@dataclass
class Copied:
    rows: int = 0
    files: int = 0
    missing: list[str] = field(default_factory=list)


def write(source: Snapshot, path: Path, secret: str) -> Copied:
    """The file appears whole or not at all, and only its owner can read it."""
    copied, files = Copied(), []
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.") as draft:
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for file_id, body in source.bodies():
                if body is None:
                    copied.missing.append(file_id)
                else:
                    archive.writestr(f"files/{file_id}", body)
                    files.append(file_id)
            files = [each for each in files if each in source.file_ids]
            for table in source.columns:
                with archive.open(f"tables/{table}.jsonl", "w", force_zip64=True) as lines:
                    for row in source.rows(table):
                        lines.write(json.dumps(list(row), default=_encoded).encode() + b"\n")
                        copied.rows += 1
            manifest = Manifest(
                revision=source.revision,
                secret=secret,
                columns=source.columns,
                files=files,
                missing=copied.missing,
            )
            archive.writestr(_MANIFEST, manifest.model_dump_json())
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).replace(path)
        # Closing the draft removes its name, which must then exist.
        Path(draft.name).touch()
    copied.files = len(files)
    return copied


class Archive:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self.manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
        self.revision, self.columns = self.manifest.revision, self.manifest.columns
        wanted = {f"tables/{name}.jsonl" for name in self.columns}
        wanted |= {f"files/{name}" for name in self.manifest.files}
        if absent := wanted - set(archive.namelist()):
            raise BadZipFile(f"it lacks {min(absent)!r}")
        if not all(map(_FILE_ID.fullmatch, self.manifest.files)):
            raise BadZipFile("a file's name is not an ID")

    def rows(self, table: str) -> Iterator[Row]:
        with self._archive.open(f"tables/{table}.jsonl") as lines:
            for line in lines:
                yield [base64.b64decode(v["bytes"]) if isinstance(v, dict) else v for v in json.loads(line)]

    def bodies(self) -> Iterator[tuple[str, bytes | None]]:
        for file_id in self.manifest.files:
            yield file_id, self._archive.read(f"files/{file_id}")
        yield from ((file_id, None) for file_id in self.manifest.missing)


@contextmanager
def read(path: Path) -> Iterator[Archive]:
    """Every checksum is tested first, so that a damaged backup is refused before anything is written."""
    try:
        file = ZipFile(path)
        archive = Archive(file)
        if damaged := file.testzip():
            raise BadZipFile(f"{damaged!r} is damaged")
    except (BadZipFile, zlib.error, EOFError) as error:
        raise SetupError(f"{path} is not a whole Deskhand backup: {error}.") from None
    except (KeyError, ValidationError):
        raise SetupError(f"{path} is not a Deskhand backup, or is from a newer Deskhand.") from None
    with file:
        yield archive


def _encoded(value: bytes) -> dict[str, str]:
    return {"bytes": base64.b64encode(value).decode()}
