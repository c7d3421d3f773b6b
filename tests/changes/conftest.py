"""Servers whose pack describes the API of `desk.py`. In `production` it asks for a second approver."""

import pytest

from tests.changes.desk import running_desk, servers_of
from tests.changes.job import Job
from tests.support.model import scripted_model
from tests.support.sizes import SIZES


@pytest.fixture(scope="package")
def desk_server():
    with running_desk() as running:
        yield running


@pytest.fixture
def desk(desk_server):
    desk_server.reset()
    yield desk_server
    desk_server.release.set()


@pytest.fixture(scope="package")
def model_server():
    with scripted_model() as running:
        yield running


@pytest.fixture(scope="package")
def servers(desk_server, model_server, tmp_path_factory):
    """Gives the server of a size. Each is started once for all these tests."""
    yield from servers_of(desk_server, model_server, tmp_path_factory, second_approver=["production"])


@pytest.fixture
def job(servers, desk, model):
    """Where the store cannot matter."""
    return Job(servers(SIZES[0]), desk, model)


@pytest.fixture(params=SIZES)
def stored_job(request, servers, desk, model):
    return Job(servers(request.param), desk, model)
