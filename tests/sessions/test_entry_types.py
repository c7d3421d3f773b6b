"""Mypy holds the log: it refuses a wrong or missing key, for writers and for readers."""

import re
import subprocess
import sys
from pathlib import Path

PROGRAM = """
from app.core.events import Draft, Entry
Draft("text", {"id": "m", "text": "hi", "first": True})
Draft("text", {"id": "m", "text": "hi"})  # refused
Draft("note", {"text": "hi", "id": "m"})  # refused
Draft("user", {"id": "m", "text": 1})  # refused
Draft("thought", {"text": "hi"})  # refused
def read(entry: Entry) -> None:
    entry.data["text"]  # refused
    if entry.kind == "call":
        entry.data["arguments"]
        entry.data["text"]  # refused
"""


def test_a_wrong_or_missing_key_is_a_type_error(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py"]
    output = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True).stdout
    refused = {int(line) for line in re.findall(r"program\.py:(\d+): error", output)}
    assert refused == {n for n, line in enumerate(PROGRAM.split("\n"), 1) if line.endswith("# refused")}
