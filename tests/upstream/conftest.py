import socket
from contextlib import AsyncExitStack

import pytest

from deskhand.core.encryption import Cipher
from deskhand.storage.database import Database
from deskhand.upstream.auth.tokens import TokenProvider
from deskhand.upstream.gateway import Gateway, Limits
from tests.upstream.mocks import Api, make_pack


@pytest.fixture
async def api():
    async with Api() as server:
        yield server


@pytest.fixture
def closed_url():
    """A port that is ours, where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def audit():
    return []


@pytest.fixture
def token_db(tmp_path):
    """Without OAuth, nothing is stored."""
    database = Database(f"sqlite:///{tmp_path}/unused.db")
    yield database
    database.close()


@pytest.fixture
async def replica(api, audit, token_db, tmp_path):
    """Makes a gateway and its token provider, as one process would."""
    async with AsyncExitStack() as stack:

        def make(url=None, limits=None, pack=None, secret="s" * 32, **keys):
            pack = pack or make_pack(tmp_path, url or api.url, **keys)
            tokens = TokenProvider(pack, token_db, Cipher(secret))
            bounds = Limits(**{"backoff": 0.001} | (limits or {}))
            gateway = Gateway(pack, tokens, lambda _, outcome: audit.append(outcome), bounds)
            stack.push_async_callback(tokens.aclose)
            stack.push_async_callback(gateway.aclose)
            return gateway, tokens

        yield make


@pytest.fixture
def connect(replica):
    return lambda *args, **keys: replica(*args, **keys)[0]
