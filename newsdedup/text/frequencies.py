"""How common Chinese words and characters are, from jieba's dictionary."""

from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def jieba_words() -> list[tuple[str, int, str]]:
    """Each word, its count and its part of speech."""
    spec = find_spec("jieba")  # importing it would take longer than reading its dictionary
    assert spec and spec.origin
    lines = Path(spec.origin).with_name("dict.txt").read_text("utf-8").splitlines()
    return [(word, int(count), tag) for word, count, tag in map(str.split, lines)]


def commonest_characters(how_many: int) -> set[str]:
    counts: Counter[str] = Counter()
    for word, count, _ in jieba_words():
        for char in word:
            counts[char] += count
    return {char for char, _ in counts.most_common(how_many)}
