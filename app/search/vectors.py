"""Exact cosine search over a chat's embeddings, as one matrix product."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from ..core.errors import UpstreamError
from ..core.phrases import Phrase

_STORED = np.dtype("<f2")


def pack(vectors: Sequence[Sequence[float]]) -> list[bytes]:
    """Encodes vectors at unit length, in half precision."""
    return [row.tobytes() for row in _unit(vectors).astype(_STORED)]


def _unit(vectors: Sequence[Sequence[float]]) -> NDArray[np.float32]:
    matrix = np.asarray(vectors, np.float32)
    unit: NDArray[np.float32] = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    return unit


class VectorIndex:
    """A chat's vectors. One thread adds to them, and any may search."""

    def __init__(self) -> None:
        # A row for each passage ID, and its (source, page). Source 0 marks a row that is not filled yet.
        self._arrays = np.zeros((0, 0), np.float32), np.zeros((0, 2), np.int32)

    @property
    def weight(self) -> int:
        return self._arrays[0].nbytes

    def put(self, places: Sequence[tuple[int, int, int | None]], packed: Sequence[bytes], total: int) -> None:
        """Adds vectors. A place is a passage's ID, source and page; `total` counts all passages."""
        matrix, labels = self._arrays
        width = matrix.shape[1] or len(packed[0]) // _STORED.itemsize
        if any(len(each) != width * _STORED.itemsize for each in packed):
            raise _resized()
        ids = [number for number, _, _ in places]
        if max(ids) >= len(matrix):
            size, filled = max(total, len(matrix) * 5 // 4), len(matrix)
            matrix, labels = np.zeros((size, width), np.float32), np.zeros((size, 2), np.int32)
            if filled:
                matrix[:filled], labels[:filled] = self._arrays
        matrix[ids] = np.frombuffer(b"".join(packed), _STORED).reshape(len(ids), width)
        labels[ids] = [(source, page or 0) for _, source, page in places]
        self._arrays = matrix, labels

    def best(
        self,
        queries: Sequence[Sequence[float]],
        count: int,
        sources: Sequence[int] | None,
        page: int | None,
        also: Collection[int],
    ) -> list[dict[int, float]]:
        """For each query, the cosines of its nearest passages and of those in `also` that have a vector."""
        matrix, labels = self._arrays
        allowed = labels[:, 0] > 0 if sources is None else np.isin(labels[:, 0], sources)
        if page:
            allowed &= labels[:, 1] == page
        ids = np.flatnonzero(allowed)
        if not len(ids):
            return [{} for _ in queries]
        if len(queries[0]) != matrix.shape[1]:
            raise _resized()
        wanted = [number for number in also if number < len(allowed) and allowed[number]]
        found = []
        for cosines in (matrix @ _unit(queries).T).T:
            nearest = ids[np.argpartition(-cosines[ids], min(count, len(ids)) - 1)[:count]].tolist()
            found.append(dict(zip(nearest + wanted, cosines[nearest + wanted].tolist(), strict=True)))
        return found


def _resized() -> UpstreamError:
    return UpstreamError(
        "embedding_size",
        Phrase(
            "The embedding model's vectors have changed size. Serve a new model by a new name.",
            "임베딩 모델의 벡터 크기가 바뀌었습니다. 새 모델은 새 이름으로 제공하세요.",
        ),
    )
