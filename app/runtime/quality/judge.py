"""Scores an exchange with a model, outside any chat."""

import asyncio
import math
import re
from collections import defaultdict

from ...core.config import ModelConfig
from ...core.errors import Problem
from ...core.phrases import Phrase
from ...core.text import clip, compact_json, storable
from ...search.models import Embedder
from ..model.providers.call import Delta, ask
from ..model.providers.provider import Provider, Request
from . import metrics
from .exchange import Exchange
from .metrics import METRICS, Question, Score, not_measured, scored

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)
_REPLY_CHARACTERS = 20_000
_EMBEDDED_BYTES = 6_000


class Judge:
    def __init__(self, model: ModelConfig, embedder: Embedder | None, seconds: float) -> None:
        self._provider, self._embedder, self._seconds = Provider(model), embedder, seconds
        self.name = self._provider.name
        self.tokens = 0

    async def aclose(self) -> None:
        await self._provider.aclose()

    async def score(self, exchange: Exchange, reference: str | None = None) -> dict[str, Score]:
        if not exchange.answer.strip():
            return dict.fromkeys(METRICS, not_measured("There is no answer."))
        questions = {
            "faithfulness": metrics.faithfulness(exchange),
            "answer_relevancy": metrics.answer_relevancy(exchange),
            "context_relevancy": metrics.context_relevancy(exchange),
            "accuracy": metrics.accuracy(exchange, reference),
        }
        scores = {
            name: each if isinstance(each, Score) else await self._judge(each)
            for name, each in questions.items()
        }
        return scores | {"semantic_similarity": await self._similarity(exchange.answer, reference)}

    async def _judge(self, question: Question) -> Score:
        try:
            reply = await self._ask(question)
        except TimeoutError:
            return Score(status="unscored", reason=f"The judge took over {self._seconds:g} seconds.")
        except Problem as problem:
            return Score(status="unscored", reason=problem.detail)
        reply = storable(reply).rpartition("</think>")[2].strip()
        try:
            return question.read(fenced[1] if (fenced := _FENCED.fullmatch(reply)) else reply)
        except ValueError:
            return Score(status="unscored", reason=f"The judge's reply was unusable: {clip(reply, 200)!r}")

    async def _ask(self, question: Question) -> str:
        messages: dict[int, str] = defaultdict(str)

        async def on_text(delta: Delta) -> None:
            messages[delta.message] += delta.text
            if sum(map(len, messages.values())) > _REPLY_CHARACTERS:
                detail = Phrase("The judge's reply did not end.", "평가 모델의 응답이 끝나지 않았습니다.")
                raise Problem("model_error", detail)

        material = [{"role": "user", "content": compact_json(question.material)}]
        request = Request(question.instructions, material, temperature=0, cache_key="judge")
        async with asyncio.timeout(self._seconds):
            response = (await ask(self._provider, request, self._seconds, on_text)).completed.response
        self.tokens += response.usage.total_tokens if response.usage else 0
        return messages[max(messages)] if messages else response.output_text

    async def _similarity(self, answer: str, reference: str | None) -> Score:
        if self._embedder is None:
            return not_measured("DESKHAND_EMBEDDING_MODEL is not set.")
        if reference is None:
            return not_measured("There is no reference answer.")
        try:
            texts = [clip(text, _EMBEDDED_BYTES) for text in (answer, reference)]
            a, b = await self._embedder.embed(texts, query=False)
        except Problem as problem:
            return Score(status="unscored", reason=problem.detail)
        if not 0 < (lengths := math.hypot(*a) * math.hypot(*b)) < math.inf or len(a) != len(b):
            return Score(status="unscored", reason="The embedding model gave an unusable vector.")
        return scored(max(0, sum(x * y for x, y in zip(a, b, strict=True)) / lengths))
