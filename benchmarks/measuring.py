"""What several benchmarks measure: a server's time and memory, and the gaps in another user's stream.

    with bystander(server, model) as other:
        with other.during("export"):
            user.say(chat, "/export rules")
    print(other.gaps["export"] - other.idle)

It reads /proc, so needs Linux.
"""

import gc
import os
import re
import threading
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

from tests.support.model import says

TOKEN_SECONDS = 0.05
ALLOWED_GAP = 0.1
"""How much longer than when idle another user's stream may pause, in seconds."""
_IDLE_SECONDS = 2


class Meter:
    """The time and memory of one process. Its CPU includes the children that have ended."""

    def __init__(self, pid):
        self._folder = Path(f"/proc/{pid}")
        self.wall, self.cpu = {}, {}

    def _cpu(self):
        fields = (self._folder / "stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    def peak_mb(self):
        return int(re.search(r"VmHWM:\s*(\d+)", (self._folder / "status").read_text())[1]) / 1024

    @contextmanager
    def timing(self, name):
        began, cpu = time.perf_counter(), self._cpu()
        yield
        self.wall[name], self.cpu[name] = time.perf_counter() - began, self._cpu() - cpu


def family(pid):
    """Returns the IDs of a process and of all its descendants."""
    children = []
    # The process may end at any moment, and so may each of its threads.
    with suppress(OSError):
        for listed in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):
                children += listed.read_text().split()
    return [pid, *(each for child in children for each in family(int(child)))]


def resident_mb(pid):
    """Returns the memory of a process and its descendants together."""
    total = 0
    for each in family(pid):
        # A process may end at any moment, and one that has ended reports no memory.
        with suppress(OSError, TypeError):
            total += int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{each}/status").read_text())[1])
    return total / 1024


@contextmanager
def memory(pid):
    """Samples `resident_mb` while the block runs. Gives the list of samples."""
    samples, over = [resident_mb(pid)], threading.Event()

    def sample():
        while not over.wait(0.05):
            samples.append(resident_mb(pid))

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        over.set()
        thread.join()


class Bystander:
    """The longest gaps in one stream, in seconds: `idle` beside no job, and `gaps[name]` during a job."""

    def __init__(self):
        self.arrivals, self.gaps, self.idle = [], {}, 0.0

    @contextmanager
    def during(self, name):
        first = len(self.arrivals) - 1
        yield
        self.gaps[name] = self.longest_since(first)

    def longest_since(self, first):
        """Waits for more text, so that a gap which is still open counts in full."""
        heard, deadline = len(self.arrivals), time.perf_counter() + 60
        while len(self.arrivals) == heard:
            assert time.perf_counter() < deadline, "the other user's stream has stopped"
            time.sleep(0.01)
        return max(later - earlier for earlier, later in pairwise(self.arrivals[first:]))

    def verdict(self, name):
        """Returns the gap beside its target, as in "84 ms (+32): met"."""
        added = self.gaps[name] - self.idle
        outcome = "met" if added <= ALLOWED_GAP else "MISSED"
        return f"{self.gaps[name] * 1000:.0f} ms ({added * 1000:+.0f}): {outcome}"


@contextmanager
def bystander(server, model):
    """Has another user stream an answer of the scripted `model` throughout the block.

    The model and the listener are threads of this process. Build large inputs before the block, or this
    process's own pauses count as the server's.
    """
    user, other, over = server.client(), Bystander(), threading.Event()

    def tokens():
        while not over.wait(TOKEN_SECONDS):
            yield "가"

    def note(events):
        if events and events.pop()["type"] == "TEXT_MESSAGE_CONTENT":
            other.arrivals.append(time.perf_counter())

    def listen():
        with user.sending(user.chat(), "Talk") as stream:
            stream.until(note)

    turn = says()
    turn.parts = tokens()
    model.script(turn)
    listener = threading.Thread(target=listen)
    listener.start()
    gc.disable()
    try:
        while not other.arrivals:
            assert listener.is_alive(), "the other user's stream did not start"
            time.sleep(0.01)
        # The server's first answer is slow to start, so the first half is left out.
        time.sleep(_IDLE_SECONDS)
        other.idle = other.longest_since(len(other.arrivals) // 2)
        yield other
    finally:
        gc.enable()
        over.set()
        listener.join()
