"""nDCG@10 of each stage of search, through the real index, with one file for each paragraph.

    python -m benchmarks.retrieval xquad.en.json --embedder NAME --reranker NAME [--grid]
    python -m benchmarks.retrieval benchmarks/data/korean.yaml --embedder NAME --reranker NAME

The models are local ones, so this needs the `search` extra. The questions on every fourth article are for
choosing defaults, and the others are held out. All paragraphs are searched either way.
"""

import argparse
import asyncio
import json
import math
import sqlite3
import statistics
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from deskhand.files.reading import DEFAULT_ENCODINGS
from deskhand.files.store import FileStore
from deskhand.search.local import LocalEmbedder, LocalReranker
from deskhand.search.models import Models, reads_korean
from deskhand.search.service import Search
from deskhand.sessions import chats
from deskhand.storage.blobs import FolderBlobs
from deskhand.storage.database import Database
from deskhand.storage.migrations import migrate

USER = "benchmark"


class Remembered:
    """Asks a model each thing once, so that stages and runs share its answers."""

    def __init__(self, model, cache):
        self.name, self._model = model.name, model
        self._db = sqlite3.connect(cache, isolation_level=None, timeout=60)
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("CREATE TABLE IF NOT EXISTS answers (question TEXT PRIMARY KEY, answer TEXT)")

    async def embed(self, texts, *, query):
        return [await self._one(query, text, lambda t: self._model.embed([t], query=query)) for text in texts]

    async def score(self, query, texts):
        return [await self._one(query, text, lambda t: self._model.score(query, [t])) for text in texts]

    async def _one(self, context, text, ask):
        key = json.dumps([self.name, context, text])
        if row := self._db.execute("SELECT answer FROM answers WHERE question = ?", [key]).fetchone():
            return json.loads(row[0])
        [answer] = await ask(text)
        self._db.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", [key, json.dumps(answer)])
        return answer


def load(path):
    """The paragraphs, and for each question its wordings, its paragraph's number and if it is held out."""
    if path.suffix == ".yaml":
        entries = yaml.safe_load(path.read_text())
        questions = [(each, n, n % 4 > 0) for n, entry in enumerate(entries) for each in entry["questions"]]
        return [entry["text"] for entry in entries], questions
    paragraphs, questions = [], []
    for place, article in enumerate(json.loads(path.read_text())["data"]):
        for paragraph in article["paragraphs"]:
            questions += [([each["question"]], len(paragraphs), place % 4 > 0) for each in paragraph["qas"]]
            paragraphs.append(paragraph["context"])
    return paragraphs, questions


@asynccontextmanager
async def empty_chat(database_url=None) -> AsyncIterator[tuple[Database, FileStore, str]]:
    with TemporaryDirectory() as folder:
        db = Database(database_url or f"sqlite:///{folder}/deskhand.db")
        await migrate(db)
        chat = await db.write(lambda connection: chats.create(connection, USER, "benchmark"))
        yield db, FileStore(db, FolderBlobs(Path(folder)), DEFAULT_ENCODINGS), chat.id
        db.close()


async def ndcg(search, chat, questions, variants):
    gains = []
    for wordings, number, _ in questions:
        results = await search.find(chat, USER, wordings[:variants], limit=50)
        if results.gaps:
            raise SystemExit(f"The search was incomplete: {results.gaps}")
        names = list(dict.fromkeys(hit.source.name for hit in results.hits))[:10]
        gains.append(1 / math.log2(names.index(f"{number}.md") + 2) if f"{number}.md" in names else 0)
    return gains


async def main(options):
    paragraphs, questions = load(options.data)
    questions = questions[:: options.every]
    embedder = options.embedder and Remembered(LocalEmbedder(options.embedder), options.cache)
    reranker = options.reranker and Remembered(LocalReranker(options.reranker, options.dtype), options.cache)
    stages, whole = {"keywords": Models()}, Models(embedder, reranker)
    if embedder:
        stages["embeddings"] = Models(embedder, semantic_weight=1)
        for weight in (0.3, 0.5, 0.7) if options.grid else (whole.semantic_weight,):
            stages[f"hybrid {weight}"] = Models(embedder, semantic_weight=weight)
    if reranker:
        print(f"The reranker reads Korean: {await reads_korean(reranker)}")
        for weight in (0.5, 1) if options.grid else (whole.rerank_weight,):
            stages[f"reranked {weight}"] = replace(whole, rerank_weight=weight)
    runs = [(name, models, 1) for name, models in stages.items()]
    if any(len(wordings) > 1 for wordings, *_ in questions):
        runs += [(f"{name}, with variants", models, 5) for name, models in stages.items()]
    print(f"{len(paragraphs)} paragraphs, {len(questions)} questions")
    async with empty_chat() as (db, files, chat):
        for number, paragraph in enumerate(paragraphs):
            await files.add(chat, USER, f"{number}.md", paragraph.encode())
        # The files stay as they are, and listing them again would be most of each search's time.
        listing = asyncio.create_task(files.of_chat(chat, USER))
        files.of_chat = lambda *_: listing
        search = Search(db, files, whole, patience=3600)
        await search.find(chat, USER, ["Builds the index."])
        for name, search.models, variants in runs:
            gains = await ndcg(search, chat, questions, variants)
            error = statistics.stdev(gains) / math.sqrt(len(gains))
            tuning, held_out = (
                statistics.mean(gain for gain, each in zip(gains, questions, strict=True) if each[2] == side)
                for side in (False, True)
            )
            overall = f"{statistics.mean(gains):.4f} ± {error:.4f}"
            print(f"{name:32} all {overall}   tuning {tuning:.4f}   held out {held_out:.4f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embedder")
    parser.add_argument("--reranker")
    parser.add_argument("--dtype", default="float32", help="the reranker's; bfloat16 is faster on some CPUs")
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth question")
    parser.add_argument("--grid", action="store_true", help="try other weights too")
    parser.add_argument("--cache", default=":memory:", help="a file that keeps the models' answers")
    asyncio.run(main(parser.parse_args()))
