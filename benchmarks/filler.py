"""Any number of different articles with the character statistics of a real stream."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

_SHORTEST_PIECE, _LONGEST_PIECE = 3, 10


def filler(source: Sequence[Mapping[str, Any]], count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Records with the lengths of real ones, spliced from short pieces of real text.

    Common phrases stay as common as they are, so the buckets fill as they would. Figures are redrawn.
    """
    text = np.frombuffer(
        "".join(record.get("content") or record["title"] for record in source).encode("utf-32-le"), "u4"
    )
    chance, shapes = np.random.default_rng(seed), random.Random(seed)
    for first in range(0, count, 1000):
        models = shapes.choices(source, k=min(1000, count - first))
        sizes = [len(model.get(field) or "") for model in models for field in ("title", "content")]
        lengths = chance.integers(_SHORTEST_PIECE, _LONGEST_PIECE + 1, sum(sizes) // _SHORTEST_PIECE + 1)
        starts = chance.integers(0, len(text) - _LONGEST_PIECE, len(lengths))
        shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)[: sum(sizes)]
        spliced = text[shifts + np.arange(len(shifts))]
        digits = (spliced >= ord("1")) & (spliced <= ord("9"))
        spliced[digits] = chance.integers(ord("1"), ord("9") + 1, digits.sum())
        joined, ends = (
            spliced.tobytes().decode("utf-32-le").replace("<", " "),
            np.cumsum([0, *sizes]).tolist(),
        )
        for n in range(len(models)):
            title, content = joined[ends[2 * n] : ends[2 * n + 1]], joined[ends[2 * n + 1] : ends[2 * n + 2]]
            yield {"id": f"filler-{seed}-{first + n}", "title": title, "content": content}
