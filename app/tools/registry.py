"""Lists every tool by name. A scene names those that it may use."""

from collections.abc import Iterator
from functools import cache, partial

from ..features.pack_hooks import run_pack_tool
from ..packs.loading.faults import Fault, did_you_mean
from ..packs.loading.procedures import fault_at
from ..packs.pack import Pack
from . import api, channels, extraction, images, imports, plans, reading, search, tables
from .commands import run_command_of
from .tool import Tool

_PACK_OUTPUT_BYTES = 32 * 1024


@cache
def tools_of(pack: Pack) -> dict[str, Tool]:
    """Returns the built-in tools and the pack's. A pack's tool replaces a built-in one of its name."""
    modules = (reading, images, api, channels, imports, search, tables, plans, extraction)
    tools = {each.name: each for module in modules for each in module.TOOLS}
    tools["run_command"] = run_command_of(pack)
    for name, each in pack.hooks.tools.items():
        tools[name] = Tool(
            name, each.description, each.arguments, partial(run_pack_tool, each), _PACK_OUTPUT_BYTES
        )
    return tools


def unknown_tools(pack: Pack) -> Iterator[Fault]:
    """Finds tools that a scene names but cannot use. Only the default scene plans or moves the chat."""
    usable = (
        tools_of(pack).keys()
        - ({"run_command"} - pack.hooks.tools.keys())
        - {"submit_plan", "select_channel"}
    )
    for scene in pack.scenes.values():
        for name in dict.fromkeys([*scene.tools, *(before.tool for before in scene.before)]):
            if name not in usable:
                yield fault_at(scene, name, f"A scene can use no tool {name}.{did_you_mean(name, usable)}")
