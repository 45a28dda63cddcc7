"""What local and remote models share: the limit on a text, and the memory of recent scores."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence

from newsdedup.errors import NewsdedupError

Pair = tuple[str, str]

POSITIONS = 512
"""The most tokens of a pair that a model reads."""
MAX_CHARACTERS = 4000
"""More than those positions hold in any language. The rest of a text is not even tokenised."""


class ScoreCache:
    """Scores each distinct pair once, and remembers the latest `size`. Thread-safe."""

    def __init__(self, compute: Callable[[list[Pair]], list[float]], size: int = 100_000) -> None:
        self._compute, self._size = compute, size
        self._scores: OrderedDict[bytes, float] = OrderedDict()
        self._lock = threading.Lock()

    def score(self, pairs: Iterable[Sequence[str]]) -> list[float]:
        clipped = [_clip(pair) for pair in pairs]
        keys = [hashlib.blake2b(f"{len(a)} {a}{b}".encode(), digest_size=16).digest() for a, b in clipped]
        with self._lock:
            known = {key: self._scores[key] for key in keys if key in self._scores}
        if wanted := {key: pair for key, pair in zip(keys, clipped, strict=True) if key not in known}:
            known.update(zip(wanted, self._compute(list(wanted.values())), strict=True))
        with self._lock:
            for key, score in known.items():
                self._scores[key] = score
                self._scores.move_to_end(key)
            while len(self._scores) > self._size:
                self._scores.popitem(last=False)
        return [known[key] for key in keys]

    def clear(self) -> None:
        with self._lock:
            self._scores.clear()


def clip(text: str) -> str:
    """The text as a tokenizer or JSON can take it: not too long, and without lone surrogates."""
    return text[:MAX_CHARACTERS].encode(errors="replace").decode()


def _clip(pair: Sequence[str]) -> Pair:
    match pair:
        case [str(first), str(second)]:
            return clip(first), clip(second)
    raise NewsdedupError(f"a model scores a list of pairs of texts, and {pair!r:.60} is not such a pair")
