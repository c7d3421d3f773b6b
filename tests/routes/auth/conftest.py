import pytest

from tests.routes.auth.providers import Browser, provider_process


@pytest.fixture(scope="session")
def provider():
    with provider_process() as running:
        yield running


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture
def browser(server):
    with Browser(server) as opened:
        yield opened


@pytest.fixture
def other_browser(server):
    with Browser(server) as opened:
        yield opened
