"""Turns the stages' scores into one order."""

from collections.abc import Mapping, Sequence

Scores = Mapping[int, float]


def hybrid(keyword: Scores, semantic: Scores, semantic_weight: float) -> dict[int, float]:
    """From 0 to 1. A passage that has no vector yet stands on its keywords alone."""
    top = max(keyword.values(), default=0) or 1
    words = {number: score / top for number, score in keyword.items()}
    return words | {
        number: semantic_weight * score + (1 - semantic_weight) * words.get(number, 0)
        for number, score in _stretched(semantic).items()
    }


def merged(variants: Sequence[Scores]) -> list[tuple[int, float]]:
    """The best first. One variant is enough to bring a passage up, and their agreement counts as much."""
    scores = {}
    for number in {number for variant in variants for number in variant}:
        each = [variant.get(number, 0) for variant in variants]
        scores[number] = (max(each) + sum(each) / len(each)) / 2
    return sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))


def reranked(
    ranked: Sequence[tuple[int, float]], judged: Sequence[float], weight: float
) -> list[tuple[int, float]]:
    """`judged` has the reranker's scores, on any scale, of the first passages. The rest stay below them."""
    verdicts = _stretched(dict(enumerate(judged)))
    scores = [
        (number, (1 - weight) * score + weight * verdicts.get(place, 0))
        for place, (number, score) in enumerate(ranked)
    ]
    return sorted(scores, key=lambda pair: -pair[1])


def _stretched(scores: Scores) -> dict[int, float]:
    """Each model keeps its scores in a band of its own, so only their spread can be compared."""
    low, high = min(scores.values(), default=0), max(scores.values(), default=0)
    return {number: (score - low) / (high - low) if high > low else 1 for number, score in scores.items()}
