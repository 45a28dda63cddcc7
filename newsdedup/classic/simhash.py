"""Charikar's SimHash: 64 bits over jieba's TF-IDF keywords."""

from copy import copy

import jieba.analyse
import numpy as np

from newsdedup.classic.hamming import BITS, HammingIndex
from newsdedup.classic.keep_first import digest
from newsdedup.classic.words import cuttable, tokenizer
from newsdedup.records.article import Article

KEYWORDS = 20
DISTANCE = 3


class SimHash(HammingIndex):
    reason = "copy"

    def __init__(self, distance: int | None, dictionary: str | None) -> None:
        super().__init__(DISTANCE if distance is None else distance)
        self._tfidf = copy(jieba.analyse.default_tfidf)
        self._tfidf.tokenizer = tokenizer(dictionary)

    def fingerprint(self, article: Article) -> int:
        return self.hash(f"{article.title}\n{article.content}")

    def hash(self, text: str) -> int:
        # Texts without a keyword would all hash to 0, and match each other.
        keywords = self._tfidf.extract_tags(cuttable(text), KEYWORDS, withWeight=True) or [(text, 1.0)]
        hashes = b"".join(digest(word)[: BITS // 8] for word, _ in keywords)
        bits = np.unpackbits(np.frombuffer(hashes, np.uint8)).reshape(-1, BITS)
        weights = np.array([[weight] for _, weight in keywords])
        votes = np.where(bits, weights, -weights).sum(axis=0)
        return int.from_bytes(np.packbits(votes > 0).tobytes())
