"""Runs a function in a process of its own, with limits on its time and memory.

Work in a thread would share the GIL with every stream, and could be neither stopped nor bounded. Each job
gets a new process, which the forker (`forker.py`) makes in a few milliseconds, with its imports done.
"""

from .calling import run as run
from .protocol import Crashed as Crashed
from .protocol import OutOfTime as OutOfTime
