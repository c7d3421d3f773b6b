"""A real sandbox on loopback, and a signed-in client to look into it."""

import shutil
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

import deskhand
from deskhand.core.encryption import Cipher
from deskhand.core.identity import Caller, Principal
from deskhand.packs.loader import load_pack
from deskhand.sandbox.serving import running
from deskhand.storage.database import Database
from deskhand.storage.migrations import migrate
from deskhand.upstream.auth.tokens import TokenProvider
from deskhand.upstream.gateway import Gateway

SECRET = "sandbox-secret-for-tests"
CHANNEL_PACK = Path(deskhand.__file__).parent / "packs" / "builtin" / "channel"


def copy_channel_pack(folder):
    """Copies the built-in pack, so that a test can change it."""
    shutil.copytree(CHANNEL_PACK, folder)
    spec = (CHANNEL_PACK / "../../../sandbox/openapi.yaml").resolve()
    config = folder / "pack.yaml"
    config.write_text(config.read_text("utf-8").replace("../../../sandbox/openapi.yaml", str(spec)), "utf-8")


def sign_in(url, secret=SECRET):
    form = {"grant_type": "client_credentials", "client_id": "deskhand", "client_secret": secret}
    return httpx2.post(f"{url}/oauth/token", data=form, trust_env=False, timeout=30)


@dataclass
class Sandbox:
    url: str
    http: httpx2.Client

    @property
    def env(self):
        """What the built-in pack reads."""
        return {"DESKHAND_SANDBOX_URL": self.url, "DESKHAND_SANDBOX_SECRET": SECRET}

    def records(self, channel, resource):
        found, cursor = [], ""
        while cursor is not None:
            reply = self.http.get(f"/channels/{channel}/{resource}", params={"cursor": cursor, "limit": 500})
            page = reply.raise_for_status().json()
            found += page[resource]
            cursor = page["next"]
        return found

    def create(self, channel, resource, **values):
        return self.http.post(f"/channels/{channel}/{resource}", json=values).raise_for_status().json()


@contextmanager
def sandbox(folder, *, token_seconds=3600, requests_per_second=100_000):
    """Keeps its data in `folder`. By default neither expiry nor the rate limit gets in a test's way."""
    options = {"token_seconds": token_seconds, "requests_per_second": requests_per_second}
    with running(Path(folder) / "sandbox.db", SECRET, **options) as url:
        headers = {"Authorization": f"Bearer {sign_in(url).json()['access_token']}"}
        with httpx2.Client(base_url=url, headers=headers, trust_env=False, timeout=30) as http:
            yield Sandbox(url, http)


@asynccontextmanager
async def gateway_to(box, folder, pack_folder=CHANNEL_PACK):
    pack = load_pack(pack_folder, box.env)
    db = Database(f"sqlite:///{folder}/tokens.db")
    await migrate(db)
    tokens = TokenProvider(pack, db, Cipher(SECRET * 2))
    gateway = Gateway(pack, tokens, lambda caller, outcome: None)
    try:
        yield gateway
    finally:
        await gateway.aclose()
        await tokens.aclose()
        db.close()


def caller_in(channel, grants=None):
    return Caller(Principal(user="tester", channels=grants), "sandbox", str(channel))
