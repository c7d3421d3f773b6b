"""A new module in `features` is all that a command needs. The module is the architecture page's example."""

import re
import sys
from pathlib import Path

from deskhand import features
from deskhand.features.registry import feature_commands

PAGE = Path(__file__).parents[2] / "docs" / "contribute" / "architecture.md"


def test_the_example_is_found_and_listed_after_the_main_commands(tmp_path, monkeypatch):
    [example] = re.findall(r"```python\n# app/features/count\.py\n(.*?)```", PAGE.read_text(), re.DOTALL)
    before = [command.name for command in feature_commands()]
    (tmp_path / "count.py").write_text(example)
    monkeypatch.setattr(features, "__path__", [*features.__path__, str(tmp_path)])
    try:
        after = [command.name for command in feature_commands.__wrapped__()]
    finally:
        sys.modules.pop("deskhand.features.count", None)
    assert after[0] == "diagnose"
    assert sorted(after) == sorted([*before, "count"])
