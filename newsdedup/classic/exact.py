"""The same title and body, by MD5."""

from collections.abc import Sequence

from newsdedup.classic.buckets import Buckets
from newsdedup.classic.keep_first import digest
from newsdedup.records.article import Article


class Exact(Buckets[bytes]):
    reason = "exact"
    threshold = 1.0

    def fingerprint(self, article: Article) -> bytes:
        return digest(article.title, article.content)

    def keys(self, fingerprint: bytes) -> list[bytes]:
        return [fingerprint]

    def similarities(self, fingerprint: bytes, others: Sequence[bytes]) -> list[float]:
        return [float(other == fingerprint) for other in others]
