"""Finds the 64-bit hashes within a Hamming distance of a given one, without a scan."""

from collections.abc import Sequence
from itertools import pairwise

from newsdedup.classic.buckets import Buckets
from newsdedup.errors import NewsdedupError

BITS = 64
MOST_DISTANCE = 16  # unrelated hashes are about 32 bits apart, and now and then under 20


class HammingIndex(Buckets[int]):
    """Cuts hashes into `distance` + 1 blocks: two that differ in `distance` bits agree on a whole block."""

    def __init__(self, distance: int) -> None:
        if not 0 <= distance <= MOST_DISTANCE:
            raise NewsdedupError(f"distance: {distance} is not from 0 to {MOST_DISTANCE}")
        super().__init__()
        self.threshold = 1 - distance / BITS
        edges = [BITS * block // (distance + 1) for block in range(distance + 2)]
        self._masks = [(1 << stop) - (1 << start) for start, stop in pairwise(edges)]

    def keys(self, fingerprint: int) -> list[int]:
        return [block << BITS | fingerprint & mask for block, mask in enumerate(self._masks)]

    def similarities(self, fingerprint: int, others: Sequence[int]) -> list[float]:
        return [1 - (fingerprint ^ other).bit_count() / BITS for other in others]
