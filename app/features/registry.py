"""Finds the chat commands that the features declare."""

import pkgutil
from functools import cache
from importlib import import_module

from .. import features
from .command import Command

_LISTED_FIRST = ["diagnose", "channel", "channels", "fix", "import", "undo", "export", "compare", "copy"]


@cache
def feature_commands() -> list[Command]:
    """Returns every command in `features`, in the order of `/help`: the main ones, then the rest by name."""
    modules = pkgutil.walk_packages(features.__path__, f"{features.__name__}.")
    values = (value for module in modules for value in vars(import_module(module.name)).values())
    found = {value.name: value for value in values if isinstance(value, Command)}
    return [found[name] for name in dict.fromkeys([*_LISTED_FIRST, *sorted(found)])]
