import json

import pytest

from deskhand.cli import main


@pytest.fixture
def evaluate(model, monkeypatch, capsys, tmp_path):
    """Runs `deskhand eval --json`, and returns its exit status and its results."""
    for name, value in (model.env | {"DESKHAND_DATA_DIR": str(tmp_path / "data")}).items():
        monkeypatch.setenv(name, value)

    def run(*arguments):
        status = main(["eval", "--json", *map(str, arguments)])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if printed.out else printed.err

    return run
