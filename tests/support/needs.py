"""What a test does when a real part is missing."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SERVICES = Path(os.environ.get("DESKHAND_TEST_SERVICES", ROOT / ".services"))


def missing(why):
    """Skips on a developer's machine. CI installs everything, so there a gap is a failure."""
    if os.environ.get("CI"):
        pytest.fail(why)
    pytest.skip(why)


def program(name):
    """The path of a program from `scripts/services install`, or else from PATH."""
    return shutil.which(name, path=f"{SERVICES / 'env' / 'bin'}{os.pathsep}{os.environ['PATH']}") or missing(
        f"{name} is not installed: run scripts/services install"
    )


def public_data(relative):
    """A public file that is kept beside the repository because its licence is its own."""
    path = ROOT.parent / "shared" / "data" / relative
    if not path.exists():
        pytest.skip(f"the public data set is absent: {relative}")
    return path
