"""A real Django REST Framework service, and one server whose pack describes it with no Python."""

import subprocess
import sys
from contextlib import ExitStack

import httpx2
import pytest

from tests.records.shop import CRM, Shop
from tests.support.model import scripted_model
from tests.support.server import serving
from tests.support.sizes import SIZES, stores


@pytest.fixture(scope="package")
def crm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crm")
    command = [sys.executable, CRM / "app.py", folder / "crm.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = f"http://127.0.0.1:{int(process.stdout.readline())}"
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as http:
                spec = folder / "openapi.json"
                spec.write_bytes(http.get("/schema").raise_for_status().content)
                http.settings = {"DESKHAND_PACK": str(CRM), "CRM_URL": url, "CRM_SPEC": str(spec)}
                yield http
        finally:
            process.kill()


@pytest.fixture(scope="package")
def model_server():
    with scripted_model() as running:
        yield running


@pytest.fixture(scope="package")
def crm_server(crm, model_server, tmp_path_factory):
    with ExitStack() as stack:
        settings = stack.enter_context(stores(SIZES[0]))
        folder = tmp_path_factory.mktemp("server")
        server = stack.enter_context(serving(folder, settings, crm.settings, model_server.env))
        yield server
        assert "Traceback" not in server.log, server.log


@pytest.fixture
def shop(crm, crm_server):
    return Shop(crm_server, crm)
