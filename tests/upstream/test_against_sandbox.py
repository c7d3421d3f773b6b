import pytest

from deskhand.core.calls import Call
from deskhand.core.errors import Blocked
from deskhand.packs.loader import load_pack
from deskhand.records.listing import list_records
from deskhand.upstream.channels import ChannelDirectory
from tests.support.sandbox import CHANNEL_PACK, sandbox
from tests.upstream.mocks import user


@pytest.fixture
def token_db(db):
    return db


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with sandbox(tmp_path_factory.mktemp("sandbox")) as server:
        yield server


async def test_the_built_in_pack_signs_in_writes_and_reads_past_one_page(running, connect):
    gateway = connect(pack=load_pack(CHANNEL_PACK, running.env))
    who = user(channels=("1003",), environment=gateway.pack.default_environment).in_channel("1003")
    assert [each.id for each in await ChannelDirectory(gateway).list(who)] == ["1003"]
    for number in range(101):
        body = {"title": f"규칙 {number}", "instruction": "안내합니다."}
        await gateway.pace(who)
        assert (await gateway.write(who, Call("POST", "/channels/1003/rules", body=body))).outcome == "done"
    listing = await list_records(gateway, who, "rules")
    assert (listing.records, listing.complete) == (running.records("1003", "rules"), True)
    with pytest.raises(Blocked):
        await gateway.write(who, Call("DELETE", "/channels/1003"))
