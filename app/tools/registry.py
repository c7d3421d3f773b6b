"""Every tool, by name. A scene lists those that it may use."""

from collections.abc import Iterator
from functools import cache

from ..packs.loading.faults import Fault, did_you_mean
from ..packs.loading.procedures import fault_at
from ..packs.pack import Pack
from . import api, channels, extraction, imports, plans, reading, search, tables
from .pack_tools import from_pack
from .tool import Tool


@cache
def tools_of(pack: Pack) -> dict[str, Tool]:
    """A pack's tool replaces a built-in one of its name."""
    built_in = {
        each.name: each
        for module in (reading, api, channels, imports, search, tables, plans, extraction)
        for each in module.TOOLS
    }
    return built_in | {name: from_pack(each) for name, each in pack.hooks.tools.items()}


def unknown_tools(pack: Pack) -> Iterator[Fault]:
    """A step neither plans nor moves the chat, so those two tools are the default scene's alone."""
    usable = tools_of(pack).keys() - {"submit_plan", "select_channel"}
    for scene in pack.scenes.values():
        for name in dict.fromkeys([*scene.tools, *(before.tool for before in scene.before)]):
            if name not in usable:
                yield fault_at(scene, name, f"A scene can use no tool {name}.{did_you_mean(name, usable)}")
