"""Fixtures for a whole deployment: a sandbox, a scripted model, and a server on both sizes."""

import pytest

from tests.support.model import scripted_model
from tests.support.sandbox import sandbox
from tests.support.server import serving
from tests.support.sizes import SIZES, stores


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    with sandbox(tmp_path_factory.mktemp("sandbox")) as running:
        yield running


@pytest.fixture(scope="module")
def model_server():
    with scripted_model() as running:
        yield running


@pytest.fixture
def model(model_server):
    model_server.reset()
    return model_server


@pytest.fixture(scope="module")
def server_settings():
    """A module overrides this to change its server's settings."""
    return {}


@pytest.fixture(scope="module", params=SIZES)
def size(request):
    """A module overrides this to run on one size only."""
    return request.param


@pytest.fixture(scope="module")
def server(size, box, model_server, server_settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with (
        stores(size) as settings,
        serving(folder, settings, box.env, model_server.env, server_settings) as running,
    ):
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture
def user(server):
    with server.client() as client:
        yield client
