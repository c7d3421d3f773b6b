"""Servers whose pack describes the API of `desk.py`. In `production` it asks for a second approver."""

from contextlib import ExitStack

import pytest

from tests.changes.desk import running_desk
from tests.changes.job import Job
from tests.support.model import scripted_model
from tests.support.server import serving
from tests.support.sizes import SIZES, stores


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
    started = {}
    with ExitStack() as stack:

        def of_size(size):
            if size not in started:
                folder = tmp_path_factory.mktemp("server")
                pack = desk_server.pack(folder / "pack", second_approver=["production"])
                settings = stack.enter_context(stores(size)) | {"DESKHAND_LEASE_SECONDS": "4"}
                started[size] = stack.enter_context(serving(folder, settings, pack, model_server.env))
            return started[size]

        yield of_size
        for each in started.values():
            assert "Traceback" not in each.log, each.log


@pytest.fixture
def job(servers, desk, model):
    """Where the store cannot matter."""
    return Job(servers(SIZES[0]), desk, model)


@pytest.fixture(params=SIZES)
def stored_job(request, servers, desk, model):
    return Job(servers(request.param), desk, model)
