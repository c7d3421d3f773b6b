"""A disk that takes no writes gets a message, and `/readyz` says so until it takes them again."""

import resource
import shutil
import sys
from pathlib import Path

import pytest

from deskhand.cli import main
from tests.support.server import serving

COMMANDS = [
    *(["serve", "--port", "0"], ["link"], ["doctor"], ["backup", "out.zip"], ["keys", "list"]),
    *(["keys", "create", "anna", "--all-channels"], ["keys", "revoke", "x"], ["keys", "expire", "x"]),
    *(["chat", "/help"], ["diagnose", "1001"], ["import", "sheet.csv", "--channel", "1001"]),
]


@pytest.mark.one_process
@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process, which needs Linux")
def test_readyz_fails_while_the_disk_takes_no_writes(box, tmp_path):
    with serving(tmp_path, box.env) as server:
        user = server.client()
        before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, before[1]))
        refused = user.get("/readyz?skip=redis,files")
        assert refused.status_code == 503 and "disk cannot be written to" in refused.json()["detail"]
        assert user.get("/readyz?skip=disk").status_code == 200
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)
        assert user.get("/readyz").status_code == 200
        assert user.say(user.chat(), "/help").ending == "success"


def is_a_file(data):
    shutil.rmtree(data)
    data.touch()


def holds_folders_for_files(data):
    for name in ("deskhand.db", "sandbox.db"):
        (data / name).unlink(missing_ok=True)
        (data / name).mkdir()


def holds_a_file_for_a_folder(data):
    (data / "files").touch()


@pytest.mark.parametrize("spoil", [is_a_file, holds_folders_for_files, holds_a_file_for_a_folder])
def test_every_command_names_a_data_folder_that_it_cannot_write_to(spoil, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DESKHAND_DATA_DIR", str(data := tmp_path / "data"))
    Path("sheet.csv").write_text("title,instruction\na,b\n")
    assert main(["keys", "list"]) == 0
    spoil(data)
    for arguments in COMMANDS:
        if spoil is holds_a_file_for_a_folder and arguments[0] in ("link", "keys"):
            continue
        capsys.readouterr()
        assert main(arguments) != 0, arguments
        said = "".join(capsys.readouterr())
        assert "DESKHAND_DATA_DIR" in said or str(data) in said, (arguments, said)
