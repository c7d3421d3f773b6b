"""Servers that post to a receiver. Their pack finds fault with a rule that is off, and in `production` it
asks for a second approver."""

from contextlib import ExitStack

import pytest

from tests.changes.desk import running_desk
from tests.changes.job import Job
from tests.features.notifications.receiver import CONSOLE, SECRET_PATH, receiving, settings_of
from tests.support.server import serving
from tests.support.sizes import SIZES, stores


@pytest.fixture(scope="package")
def parts():
    with running_desk() as desk, receiving() as receiver:
        yield desk, receiver


@pytest.fixture
def desk(parts):
    parts[0].reset()
    return parts[0]


@pytest.fixture
def receiver(parts):
    return parts[1]


@pytest.fixture(scope="package")
def servers(parts, tmp_path_factory):
    """Gives the servers of a size, which are started once: one process, or two replicas."""
    started = {}
    with ExitStack() as stack:

        def of_size(size):
            if size not in started:
                folder = tmp_path_factory.mktemp("server")
                settings = stack.enter_context(stores(size)) | settings_of(*parts, folder)
                settings["DESKHAND_PUBLIC_URL"] = CONSOLE
                count = 2 if size == "replicas" else 1
                started[size] = [stack.enter_context(serving(folder, settings)) for _ in range(count)]
            return started[size]

        yield of_size
        for log in (server.log for each in started.values() for server in each):
            assert "Traceback" not in log and SECRET_PATH not in log, log


@pytest.fixture
def job(servers, desk):
    return Job(servers(SIZES[0])[0], desk)


@pytest.fixture(params=SIZES)
def stored_job(request, servers, desk):
    return Job(servers(request.param)[0], desk)
