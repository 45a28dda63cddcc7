"""The peers, as keep-first filters that read and write the same JSON Lines as `newsdedup run`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import jieba
import msgspec
from datasketch import MinHash, MinHashLSH
from rensa import RMinHash, RMinHashLSH

PERMUTATIONS, BANDS, THRESHOLD = 128, 32, 0.5
Filter = Callable[[Iterable[str]], Iterator[bool]]
"""Says for each text whether it is a duplicate."""


def trigrams(text: str) -> list[str]:
    return [text[i : i + 3] for i in range(len(text) - 2)] or [text]


def rensa(texts: Iterable[str]) -> Iterator[bool]:
    def sketch(text: str) -> RMinHash:
        made = RMinHash(PERMUTATIONS, 42)
        made.update(trigrams(text))
        return made

    return _keep_first(RMinHashLSH(THRESHOLD, PERMUTATIONS, BANDS), map(sketch, texts))


def rensa_batched(texts: Iterable[str]) -> Iterator[bool]:
    """Through its batch call, which can use both cores."""
    rest = iter(texts)
    batches = iter(lambda: [trigrams(text) for text in islice(rest, 64)], [])
    sketches = (sketch for batch in batches for sketch in RMinHash.from_token_sets(batch, PERMUTATIONS, 42))
    return _keep_first(RMinHashLSH(THRESHOLD, PERMUTATIONS, BANDS), sketches)


def datasketch_trigrams(texts: Iterable[str]) -> Iterator[bool]:
    return _datasketch(map(trigrams, texts))


def datasketch_jieba(texts: Iterable[str]) -> Iterator[bool]:
    jieba.setLogLevel("ERROR")
    return _datasketch(map(jieba.lcut, texts))


def _datasketch(documents: Iterable[list[str]]) -> Iterator[bool]:
    encoded = ([token.encode() for token in set(tokens)] for tokens in documents)
    return _keep_first(MinHashLSH(THRESHOLD, PERMUTATIONS), MinHash.generator(encoded, num_perm=PERMUTATIONS))


def _keep_first(index: Any, sketches: Iterable[Any]) -> Iterator[bool]:
    kept: list[Any] = []
    for sketch in sketches:
        is_duplicate = any(sketch.jaccard(kept[n]) >= THRESHOLD for n in index.query(sketch))
        if not is_duplicate:
            index.insert(len(kept), sketch)
            kept.append(sketch)
        yield is_duplicate


def text_of(record: dict[str, Any]) -> str:
    return (record.get("title") or "") + (record.get("content") or "")


def run(peer: Filter, source: Path, unique: Path, duplicates: Path) -> None:
    decode = msgspec.json.Decoder().decode
    with (
        source.open("rb") as once,
        source.open("rb") as again,
        unique.open("wb") as kept,
        duplicates.open("wb") as dropped,
    ):
        for is_duplicate, line in zip(peer(text_of(decode(line)) for line in once), again, strict=True):
            (dropped if is_duplicate else kept).write(line)
