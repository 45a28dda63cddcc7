"""The nearest embeddings among the kept articles."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsdedup.models import needs_extra

EXACT_UP_TO = 50_000
"""Up to here, comparing with every vector costs less than embedding one article on a CPU."""
_SPARE = 12  # Fetched beyond k, so that ties and rounding are settled here and not by the library.
_MOST_TIED, _ROUNDING = 500, 1e-5


class Neighbours:
    """An HNSW index of unit vectors by number. Not thread-safe.

    With up to `exact_up_to` vectors, answers depend only on what it holds. Past that they are approximate:
    still the same for the same history of calls, but a rebuilt graph may miss other neighbours.
    """

    def __init__(self, exact_up_to: int = EXACT_UP_TO) -> None:
        with needs_extra():
            from usearch.index import Index
        self._new_index = Index
        self._index: Any = None
        self._exact_up_to = exact_up_to

    def __len__(self) -> int:
        return 0 if self._index is None else len(self._index)

    def add(self, numbers: ArrayLike, vectors: ArrayLike) -> None:
        """Numbers are not negative, and not yet held."""
        keys, rows = np.asarray(numbers, np.uint64), np.ascontiguousarray(vectors, np.float16)
        if not len(keys):
            return
        if self._index is None:
            self._index = self._new_index(ndim=rows.shape[1], metric="ip", dtype="f16", expansion_search=128)
        self._index.add(keys, rows, threads=1)  # More threads would link the graph by chance.

    def remove(self, numbers: ArrayLike) -> None:
        """Numbers that are not held are ignored."""
        if len(self) and len(keys := np.asarray(numbers, np.uint64)):
            self._index.remove(keys)

    def search(self, vectors: ArrayLike, k: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """For each vector, the `k` nearest numbers and their cosines: best first, then lowest number first.

        Where there are fewer, both are padded with -1.
        """
        queries = np.ascontiguousarray(vectors, np.float16)
        numbers = np.full((len(queries), k), -1, np.int64)
        similarities = np.full((len(queries), k), -1, np.float32)
        if not len(self) or not len(queries):
            return numbers, similarities
        rows, fetched = np.arange(len(queries)), k + _SPARE
        while len(rows):
            found = self._index.search(queries[rows], fetched, exact=len(self) <= self._exact_up_to)
            tied = []
            for row, matches in zip(rows, [found] if len(rows) == 1 else found, strict=True):
                keys = matches.keys
                exact = cosines(queries[row], np.stack(self._index.get(keys, np.float16)))
                best = np.lexsort((keys, -exact))[:k]
                numbers[row, : len(best)], similarities[row, : len(best)] = keys[best], exact[best]
                if len(keys) == fetched < _MOST_TIED and exact[best[-1]] - exact.min() < _ROUNDING:
                    tied.append(row)
            rows, fetched = np.array(tied), fetched * 8
        return numbers, similarities


def cosines(queries: ArrayLike, vectors: ArrayLike) -> NDArray[np.float32]:
    """Of float16 unit vectors, one to a row. Summed in float64, where no order of adding rounds."""
    products = np.asarray(queries, np.float64) @ np.asarray(vectors, np.float64).T
    return np.asarray(products, np.float32)
