"""The commands that need no database and no server."""

import os
from argparse import Namespace

from ..core.phrases import Language
from ..files.reading import DEFAULT_ENCODINGS
from ..settings import encodings
from . import pack
from .sheet import run


def sheet(arguments: Namespace) -> int:
    korean = not arguments.json and (os.getenv("LC_ALL") or os.getenv("LANG", "")).startswith("ko")
    language: Language = arguments.language or ("ko" if korean else "en")
    return run(arguments.file, arguments.json, encodings(os.environ) or DEFAULT_ENCODINGS, language)


def pack_init(arguments: Namespace) -> int:
    return pack.init(arguments.spec, arguments.folder)


def pack_check(arguments: Namespace) -> int:
    return pack.check(arguments.folder, os.environ, arguments.call)
