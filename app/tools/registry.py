"""Every tool, by name. A scene lists those that it may use."""

from ..packs.pack import Pack
from . import api, channels, imports, reading, search, tables
from .pack_tools import from_pack
from .tool import Tool


def tools_of(pack: Pack) -> dict[str, Tool]:
    """A pack's tool replaces a built-in one of its name."""
    built_in = {
        each.name: each
        for module in (reading, api, channels, imports, search, tables)
        for each in module.TOOLS
    }
    return built_in | {name: from_pack(each) for name, each in pack.hooks.tools.items()}
