import pytest


@pytest.fixture(scope="module")
def size():
    return "one-process"
