"""Every tool, by name. A scene lists those that it may use."""

from ..packs.pack import Pack
from . import api, channels, imports, reading
from .tool import Tool


def tools_of(pack: Pack) -> dict[str, Tool]:
    return {each.name: each for module in (reading, api, channels, imports) for each in module.TOOLS}
