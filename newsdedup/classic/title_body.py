"""The same title, or a body within a SimHash distance."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from newsdedup.classic.buckets import Buckets
from newsdedup.classic.keep_first import digest
from newsdedup.classic.simhash import SimHash
from newsdedup.records.article import Article

DISTANCE = 4


class Hashes(NamedTuple):
    """None stands for a missing part, which matches nothing."""

    title: bytes | None
    body: int | None


class TitleBody(Buckets[Hashes]):
    reason = "copy"

    def __init__(self, distance: int | None, dictionary: str | None) -> None:
        super().__init__()
        self._bodies = SimHash(DISTANCE if distance is None else distance, dictionary)
        self.threshold = self._bodies.threshold

    def fingerprint(self, article: Article) -> Hashes:
        title, body = article.title.strip(), article.content.strip()
        return Hashes(digest(title) if title else None, self._bodies.hash(body) if body else None)

    def keys(self, fingerprint: Hashes) -> Iterator[Hashable]:
        if fingerprint.title is not None:
            yield fingerprint.title
        if fingerprint.body is not None:
            yield from self._bodies.keys(fingerprint.body)

    def similarities(self, fingerprint: Hashes, others: Sequence[Hashes]) -> list[float]:
        return [self._similarity(fingerprint, other) for other in others]

    def _similarity(self, new: Hashes, earlier: Hashes) -> float:
        if new.title is not None and new.title == earlier.title:
            return 1.0
        if new.body is None or earlier.body is None:
            return 0.0
        return self._bodies.similarities(new.body, [earlier.body])[0]
