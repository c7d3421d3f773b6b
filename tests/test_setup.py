"""`scripts/setup`, with a stand-in for uv that records how it is called."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.needs import ROOT


def test_uv_installs_once_and_from_the_mirror_that_pip_is_set_to(tmp_path):
    shutil.copytree(ROOT / "requirements", tmp_path / "requirements")
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (uv := tmp_path / "uv").write_text('#!/bin/sh\necho "$UV_DEFAULT_INDEX $*" >>calls\n')
    uv.chmod(0o755)
    (tmp_path / "pip.conf").write_text("[global]\nindex-url = http://127.0.0.1:9/simple\n")
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.defpath])
    env = {"PATH": path, "PIP_CONFIG_FILE": str(tmp_path / "pip.conf")}

    def calls():
        subprocess.run([tmp_path / "scripts/setup"], env=env, check=True, capture_output=True)
        return (tmp_path / "calls").read_text().splitlines()

    [call] = calls()
    assert call.startswith("http://127.0.0.1:9/simple pip install")
    assert call.endswith("--requirement requirements/base.txt --editable . pip")
    assert calls() == [call]
    with (tmp_path / "requirements/base.txt").open("a") as pins:
        pins.write("# changed\n")
    assert calls() == [call, call]
