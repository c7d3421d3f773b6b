"""The stages that need models, and the index's life, on both databases."""

from contextlib import asynccontextmanager

import pytest
import sqlalchemy as sa

from deskhand.core.errors import BadInput, NotFound
from deskhand.files.reading import DEFAULT_ENCODINGS
from deskhand.files.store import FileStore
from deskhand.runtime.searching import open_search
from deskhand.search import chat_index, models
from deskhand.search.service import Filters
from deskhand.search.stored import Stored
from deskhand.sessions import chats
from deskhand.settings import load_settings
from deskhand.storage.blobs import FolderBlobs
from deskhand.storage.search_tables import file_metadata, search_parts, search_vectors
from tests.search.endpoint import scripted_endpoint

one_size = pytest.mark.parametrize("store_settings", ["one-process"], indirect=True)


@pytest.fixture
def endpoint():
    with scripted_endpoint() as running:
        yield running


class Replica:
    def __init__(self, chat, files, search):
        self.chat, self.files, self.search = chat, files, search

    async def add(self, **texts):
        return [await self.files.add(self.chat, "kim", name, text.encode()) for name, text in texts.items()]

    async def find(self, *queries, **filters):
        results = await self.search.find(self.chat, "kim", queries, Filters(**filters))
        self.gaps = " ".join(results.gaps)
        return [hit.source.name for hit in results.hits]


@pytest.fixture
async def replica(db, tmp_path, endpoint):
    chat = await db.write(lambda connection: chats.create(connection, "kim", "sandbox"))

    @asynccontextmanager
    async def start(env=endpoint.env):
        files = FileStore(db, FolderBlobs(tmp_path / "files"), DEFAULT_ENCODINGS)
        config = load_settings({"DESKHAND_DATA_DIR": str(tmp_path), **env}).search
        async with open_search(config, db, files) as search:
            search.patience = 60
            yield Replica(chat.id, files, search)

    return start


async def test_another_replica_finds_by_meaning_without_embedding_a_passage_again(replica, endpoint):
    async with replica() as first:
        await first.add(refunds="A refund takes five days.", shipping="Shipping is free.")
        assert (await first.find("money back"))[0] == "refunds" and not first.gaps
    keys = {path: key for path, key, _ in endpoint.requests}
    assert keys == {"/v1/embeddings": "Bearer key-of-EMBEDDING", "/v1/rerank": "Bearer key-of-RERANK"}
    endpoint.reset()
    async with replica() as second:
        assert (await second.find("my parcel"))[0] == "shipping" and not second.gaps
    assert endpoint.embedded == ["my parcel"]
    async with replica(endpoint.env | {"DESKHAND_EMBEDDING_MODEL": "newer"}) as third:
        await third.find("my parcel")
    assert "Shipping is free." in endpoint.embedded


@one_size
@pytest.mark.parametrize(("weight", "first"), [("0.7", "meant"), ("0.2", "worded")])
async def test_the_weight_decides_between_meaning_and_words(replica, endpoint, weight, first):
    async with replica(endpoint.env | {"DESKHAND_SEMANTIC_WEIGHT": weight}) as it:
        await it.add(meant="A refund takes five days.", worded="Money is at the back of the parcel.")
        assert (await it.find("money back"))[0] == first


@one_size
async def test_the_reranker_reorders_but_gets_korean_only_if_it_reads_it(replica, endpoint):
    endpoint.judge = lambda query, text: "long" in text
    async with replica() as it:
        await it.add(
            a="refund refund", b="refund, at long last", c="환불 환불", d="환불 안내 long", e="other"
        )
        await it.add(f="refund, and then a great many other words", g="환불 그리고 아주 많은 다른 낱말")
        assert (await it.find("환불"))[0] == "c"
    endpoint.judge = lambda query, text: "long" in text or models._PROBES.get(query) == text
    async with replica() as it:
        assert (await it.find("환불"))[0] == "d"
        assert (await it.find("refund"))[0] == "b"


@one_size
@pytest.mark.parametrize(
    ("failure", "said"),
    [((500, {"error": "Bad key-of-EMBEDDING"}), "HTTP 500"), ((200, {"data": []}), "lacks a result")],
)
async def test_a_failing_model_costs_its_stage_until_it_is_back(replica, endpoint, failure, said):
    endpoint.failure = failure
    async with replica() as it:
        await it.add(refunds="A refund takes five days.", shipping="Shipping takes two days.")
        assert await it.find("five days") == ["refunds", "shipping"]
        assert said in it.gaps and "Only keywords" in it.gaps and "not reranked" in it.gaps
        assert "key-of-EMBEDDING" not in it.gaps.partition("not reranked")[0]
        endpoint.failure = None
        while it.gaps:
            found = await it.find("money back")
        assert found[0] == "refunds"


@one_size
async def test_a_search_says_what_is_not_indexed_yet(replica, endpoint):
    endpoint.open.clear()
    async with replica() as it:
        it.search.patience = 0
        await it.add(big="".join(f"slow paragraph {n} {'word ' * 70}\n\n" for n in range(250)))
        await it.find("249")
        assert "Not fully indexed: big" in it.gaps
        while "Not fully" in it.gaps:
            await it.find("249")
        assert await it.find("249") == ["big"]
        assert "250 passages were searched by keyword only" in it.gaps
        endpoint.open.set()
        while it.gaps:
            await it.find("249")
    assert len([text for text in endpoint.embedded if "slow" in text]) == 250


@one_size
async def test_a_full_index_says_so(replica, monkeypatch):
    monkeypatch.setattr(chat_index, "MAX_PASSAGES", 100)
    async with replica({}) as it:
        await it.add(big="".join(f"paragraph {n} {'word ' * 70}\n\n" for n in range(250)))
        assert await it.find("42") == ["big"] and "A chat's index holds" in it.gaps


async def test_indexing_carries_on_from_what_a_dead_process_stored(replica, db):
    async with replica({}) as first:
        await first.add(big="".join(f"paragraph {n} {'word ' * 70}\n\n" for n in range(250)))
        await first.find("word")
    await db.write(lambda c: c.execute(sa.delete(search_parts).where(search_parts.c.number > 0)))
    async with replica({}) as second:
        for number in ("0", "99", "100", "249"):
            assert await second.find(number) == ["big"] and not second.gaps


async def test_metadata_filters_before_ranking_and_goes_with_the_file(replica, db):
    async with replica() as it:
        old, new = await it.add(old="refund refund refund", new="A refund takes five days.")
        await it.search.annotate(old, {"Year": 2023, "products": ["Shoes", "모자"]})
        await it.search.annotate(new, {"year": 2023, "products": ["Shoes"]})
        await it.search.annotate(new, {"year": 2024})
        assert await it.search.metadata(new) == {"year": 2024, "products": ["Shoes"]}
        assert await it.find("refund", metadata={"year": "2024"}) == ["new"]
        assert await it.find("refund", metadata={"products": "모자", "YEAR": 2023}) == ["old"]
        assert await it.find("refund", metadata={"author": "kim"}) == []
        with pytest.raises(BadInput):
            await it.search.annotate(new, {" ": 1})

        # As when a process dies between the chat's deletion and that of what was derived from it.
        await db.write(lambda connection: chats.delete(connection, it.chat, "kim"))
        await Stored(db).sweep()
        with pytest.raises(NotFound):
            await it.search.annotate(new, {"year": 2025})
    for table in (search_parts, search_vectors, file_metadata):
        assert not await db.read(lambda connection, table=table: connection.execute(table.select()).all())
