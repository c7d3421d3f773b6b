"""The settings of search."""

from dataclasses import dataclass, field

# Chosen by benchmarks/retrieval.py: see docs/contribute/performance.md.
SEMANTIC_WEIGHT = 0.5


@dataclass(frozen=True)
class Served:
    """A model, and where it runs: behind `base_url`, or without one in this process."""

    name: str
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    proxy: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class SearchConfig:
    embedder: Served | None = None
    reranker: Served | None = None
    semantic_weight: float = SEMANTIC_WEIGHT
