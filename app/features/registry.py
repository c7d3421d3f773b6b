"""Every feature's chat commands, in the order in which `/help` lists them."""

from . import channels, fix
from .compare import commands as compare
from .diagnose import commands as diagnose
from .imports import commands as imports

COMMANDS = [*diagnose.COMMANDS, *channels.COMMANDS, *fix.COMMANDS, *imports.COMMANDS, *compare.COMMANDS]
