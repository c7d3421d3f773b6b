"""What search asks of its optional models, and the test that a reranker must pass to be given Korean."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from .config import SEMANTIC_WEIGHT


class Embedder(Protocol):
    """Raises `Problem` when it cannot answer."""

    name: str
    """Stored vectors are kept under it."""

    async def embed(self, texts: Sequence[str], *, query: bool) -> list[list[float]]: ...


class Reranker(Protocol):
    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """One for each text. Higher is better. Raises `Problem` when it cannot answer."""


@dataclass(frozen=True)
class Models:
    embedder: Embedder | None = None
    reranker: Reranker | None = None
    semantic_weight: float = SEMANTIC_WEIGHT
    rerank_weight: float = 0.5
    rerank_depth: int = 10


# Each question shares its meaning, but hardly a word, with its own answer.
_PROBES = {
    "날씨가 어떤가요?": "오늘은 하루 종일 비가 내리고 기온이 낮겠습니다.",
    "배가 고픈데 뭘 먹을까요?": "점심 식사로는 김치찌개와 비빔밥을 추천합니다.",
    "머리가 아프면 어떻게 하나요?": "두통에는 진통제를 복용하고 의사와 상담하세요.",
    "축구 경기는 누가 이겼나요?": "브라질 대표팀이 두 골을 넣어 월드컵 결승에서 승리했다.",
    "공항까지 가는 교통편은?": "비행기를 타실 분은 터미널행 버스나 지하철을 이용하세요.",
    "강아지를 키우는 방법": "반려견에게는 매일 산책과 사료가 필요합니다.",
}
# Of the 30 wrong answers, how many may score as well as the right one.
_MISPLACED = 4


async def reads_korean(reranker: Reranker) -> bool:
    """An English-only model still scores Hangul, at random. Guessing passes this once in 200 tries."""
    answers, misplaced = list(_PROBES.values()), 0
    for place, question in enumerate(_PROBES):
        scores = await reranker.score(question, answers)
        misplaced += sum(score >= scores[place] for score in scores) - 1
    return misplaced <= _MISPLACED
