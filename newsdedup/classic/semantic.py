"""Close in meaning, by an embedder's cosine or a cross-encoder's probability."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsdedup.classic.buckets import Buckets
from newsdedup.classic.keep_first import Allowed
from newsdedup.models.neighbours import Neighbours, cosines
from newsdedup.models.passages import lead
from newsdedup.protocols import Model
from newsdedup.records.article import Article

COSINE = 0.9
PROBABILITY = 0.85
CANDIDATES = 8
_VOTERS = 32  # the latest of a bucket, so that a common pair of letters costs no scan


class Meaning(NamedTuple):
    lead: str
    vector: NDArray[np.float16]


class SharedLetters(Buckets[Meaning]):
    """Candidates where there is no embedder: a cross-encoder is too slow to be shown every kept article."""

    def keys(self, fingerprint: Meaning) -> set[str]:
        # All share the empty key, so the latest articles fill the places that are left.
        return {"", *map("".join, pairwise(fingerprint.lead))}

    def candidates(self, fingerprint: Meaning, allowed: Allowed) -> Iterable[int]:
        votes: Counter[int] = Counter()
        for key in self.keys(fingerprint):
            votes.update(islice(filter(allowed, reversed(self._buckets.get(key, ()))), _VOTERS))
        return sorted(votes, key=lambda number: (votes[number], number))[-CANDIDATES:]


class NearVectors:
    def __init__(self, wanted: int, least_cosine: float) -> None:
        self._neighbours = Neighbours()
        self._wanted, self._least_cosine = wanted, least_cosine

    def add(self, number: int, fingerprint: Meaning) -> None:
        self._neighbours.add([number], [fingerprint.vector])

    def remove(self, number: int, fingerprint: Meaning) -> None:
        self._neighbours.remove([number])

    def candidates(self, fingerprint: Meaning, allowed: Allowed) -> Iterable[int]:
        asked = 4 * self._wanted
        while True:  # The nearest may all be of other scopes or times.
            (numbers,), (nearness,) = self._neighbours.search([fingerprint.vector], asked)
            near = numbers[nearness > self._least_cosine].tolist()
            if len(found := list(filter(allowed, near))) >= self._wanted or len(near) < asked:
                return found[: self._wanted]
            asked *= 4


class Semantic:
    """Given both, the embedder finds the candidates and the model scores them."""

    reason = "rewrite"

    def __init__(self, threshold: float | None, model: Model | None, embedded: bool) -> None:
        self.threshold = threshold or (PROBABILITY if model else COSINE)
        self._model = model
        index: NearVectors | SharedLetters
        if not embedded:
            index = SharedLetters()
        else:
            index = NearVectors(CANDIDATES, 0) if model else NearVectors(1, self.threshold - 0.01)
        self.add, self.remove, self.candidates = index.add, index.remove, index.candidates

    def fingerprint(self, article: Article) -> Meaning:
        return Meaning(lead(article) if self._model else "", np.frombuffer(article.embedding, np.float16))

    def similarities(self, fingerprint: Meaning, others: Sequence[Meaning]) -> list[float]:
        if self._model:
            return self._model.score([(other.lead, fingerprint.lead) for other in others])
        return [min(float(cosines(fingerprint.vector, other.vector)), 1.0) for other in others]
