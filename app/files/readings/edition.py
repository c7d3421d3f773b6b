"""Names the code that made a derived blob, so that other code never takes that blob for its own."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_LIBRARIES = ("chardet", "lxml", "olefile", "pillow", "pypdf", "pypdfium2", "xlfmt", "xlrd")


@cache
def edition(package: str) -> str:
    """Gives a digest of one of Deskhand's packages, such as `files`, and of the libraries that read files.

    Nobody has to remember to raise it when a reader is fixed.
    """
    digest = hashlib.sha256(_library_versions())
    for source in sorted((Path(__file__).parents[2] / package).rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


@cache
def _library_versions() -> bytes:
    return " ".join(map(version, _LIBRARIES)).encode()
