"""How long one search of a large chat takes, from the SQL access check to the ranked hits.

    python -m benchmarks.search_speed [--passages 50000] [--dimensions 384] [--database-url URL]

The text is generated: half Korean, half Latin, with Zipf's word frequencies. The vectors are random, so
the hybrid figures leave out the embedding model's own time. It exits 1 if a 95th percentile is over 200 ms.
"""

import argparse
import asyncio
import random
import resource
import statistics
import time
from itertools import accumulate

import numpy as np

from benchmarks.retrieval import USER, empty_chat
from deskhand.search.models import Models
from deskhand.search.service import Search

TARGET_MS = 200
FILES = 50
WORDS = 30_000


class RandomVectors:
    name = "random"

    def __init__(self, dimensions):
        self._dimensions, self._random = dimensions, np.random.default_rng(1)

    async def embed(self, texts, *, query):
        return self._random.normal(size=(len(texts), self._dimensions)).tolist()


def writer():
    chance = random.Random(1)
    alphabets = [("abcdefghijklmnopqrstuvwxyz", 4, 9), ([chr(0xAC00 + 28 * n) for n in range(399)], 2, 5)]
    languages = [
        ["".join(chance.choices(letters, k=chance.randint(least, most))) for _ in range(WORDS)]
        for letters, least, most in alphabets
    ]
    weights = list(accumulate(1 / rank for rank in range(1, WORDS + 1)))
    return lambda count: " ".join(chance.choices(chance.choice(languages), cum_weights=weights, k=count))


async def main(options):
    write, missed = writer(), False
    async with empty_chat(options.database_url) as (db, files, chat):
        for number in range(FILES):
            text = "\n\n".join(write(100) for _ in range(options.passages // FILES))
            await files.add(chat, USER, f"{number}.md", text.encode())
        hybrid = Models(RandomVectors(options.dimensions))
        for name, models in (("keywords", Models()), ("hybrid", hybrid)):
            for start in ("first indexing", "another replica's first search"):
                search, began = Search(db, files, models, patience=3600), time.perf_counter()
                assert not (await search.find(chat, USER, [write(8)])).gaps
                print(f"{name}, {start}: {time.perf_counter() - began:.1f} s", flush=True)
            held = len(search._chat_indexes[chat].passages)
            for variants in (1, 5):
                times, spent = [], time.process_time()
                for _ in range(options.searches):
                    queries, began = [write(8) for _ in range(variants)], time.perf_counter()
                    results = await search.find(chat, USER, queries)
                    times.append(1000 * (time.perf_counter() - began))
                    assert results.hits and not results.gaps
                cpu = 1000 * (time.process_time() - spent) / len(times)
                slow = statistics.quantiles(times, n=20)[-1]
                missed |= slow > TARGET_MS
                figures = f"median {statistics.median(times):.1f} ms, p95 {slow:.1f} ms, CPU {cpu:.1f} ms"
                print(f"{name}, {held:,} passages, {variants} wordings: {figures}", flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
    return missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--passages", type=int, default=50_000)
    parser.add_argument("--dimensions", type=int, default=384)
    parser.add_argument("--searches", type=int, default=100)
    parser.add_argument("--database-url", help="an empty PostgreSQL database; SQLite by default")
    raise SystemExit(asyncio.run(main(parser.parse_args())))
