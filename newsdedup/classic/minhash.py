"""datasketch's MinHash-LSH over the set of an article's jieba words."""

from collections.abc import Iterable, Sequence

from datasketch import LeanMinHash, MinHash, MinHashLSH

from newsdedup.classic.keep_first import Allowed
from newsdedup.classic.words import cuttable, tokenizer
from newsdedup.records.article import Article

PERMUTATIONS = 128
THRESHOLD = 0.8
_STRICTEST_BANDING = 0.95  # above it, datasketch asks for a single band and then refuses it


class MinHashWords:
    reason = "copy"

    def __init__(self, threshold: float | None, dictionary: str | None) -> None:
        self.threshold = threshold or THRESHOLD
        self._words = tokenizer(dictionary)
        self._blank = MinHash(PERMUTATIONS)
        # Candidates are checked afterwards, so the bands may let many through to miss few.
        self._lsh = MinHashLSH(min(self.threshold, _STRICTEST_BANDING), PERMUTATIONS, weights=(0.1, 0.9))

    def fingerprint(self, article: Article) -> LeanMinHash:
        text = cuttable(f"{article.title}\n{article.content}")
        words = {word for word in self._words.cut(text) if any(map(str.isalnum, word))} or {text}
        sketch = self._blank.copy()
        sketch.update_batch([word.encode() for word in words])
        return LeanMinHash(sketch)

    def add(self, number: int, fingerprint: LeanMinHash) -> None:
        self._lsh.insert(number, fingerprint)

    def remove(self, number: int, fingerprint: LeanMinHash) -> None:
        self._lsh.remove(number)

    def candidates(self, fingerprint: LeanMinHash, allowed: Allowed) -> Iterable[int]:
        return filter(allowed, self._lsh.query(fingerprint))

    def similarities(self, fingerprint: LeanMinHash, others: Sequence[LeanMinHash]) -> list[float]:
        return [float(fingerprint.jaccard(other)) for other in others]
