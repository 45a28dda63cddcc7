"""MinHash sketches for one-row LSH bands: each of an article's smallest shingle hashes is a key.

Bands of several rows miss excerpts and rewrites, which share a tenth of their shingles. Here an article
is filed under about its 40 smallest hashes and looks up about its 128 smallest, so one that shares a
tenth of a kept one still meets it under four keys. The head and some sentences add keys of their own.
"""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from newsdedup.compiled import Array, entry, inline, kernel, mix
from newsdedup.records.article import Article
from newsdedup.text.asides import clean
from newsdedup.text.characters import character_table
from newsdedup.text.packing import pack
from newsdedup.text.token import ASIDE, SENTENCE, SPECIFIC, TOKEN, WORD, end_of, head_end

FILED, LOOKED_UP, FILED_FROM_HEAD = 40, 128, 12
SHORTEST_SENTENCE = 8
MOST_KEYS = 2048
_SHORT = 32  # tokens, up to which pairs of tokens are shingles too
_LEAD = 30  # tokens after the head, all of whose shingles are looked up
_FIRST_SENTENCES, _LAST_SENTENCES = 3, 5
_ALL = 1 << 32

SKETCH = np.dtype(
    [
        ("text", "i8"),  # where its id starts in the batch's text; the title and the content follow
        ("id_length", "i4"),
        ("title_length", "i4"),
        ("length", "i4"),  # of title and content
        ("tokens", "i4"),
        ("scope", "u4"),
        ("source", "u4"),  # 0 if unknown
        ("id_key", "u4"),
        ("text_key", "u4"),
        ("keys", "i8"),  # where its keys start: first those that are filed, then the rest
        ("filed", "i4"),
        ("looked_up", "i4"),
        ("published", "f8"),
    ]
)
_STRINGS = attrgetter("scope", "source", "id", "title", "content")


class Sketches(NamedTuple):
    rows: Array
    text: Array
    keys: Array


def sketch(articles: Sequence[Article]) -> Sketches:
    """Depends on the articles alone, so it can run ahead of their verdicts, on any thread."""
    text, bounds = pack(list(chain.from_iterable(map(_STRINGS, articles))))
    rows = np.empty(len(articles), SKETCH)
    rows["published"] = [article.published for article in articles]
    longest = max((len(article.title) + len(article.content) for article in articles), default=0)
    keys = np.empty(min(3 * len(text), 400 * len(articles) + len(text) // 8) + 2 * MOST_KEYS, np.uint32)
    tokens, spare = np.empty(2 * longest, TOKEN), np.empty(4 * MOST_KEYS, np.uint32)
    _sketch_all(character_table(), text, bounds, rows, keys, tokens, spare)
    return Sketches(rows, text, keys)


@inline
def sentence_key(tokens: Array, start: int, stop: int, scope: int) -> int:
    key = 0
    for i in range(start, stop):
        if not tokens[i].marks & ASIDE:
            key = (key * 0x01000193 + tokens[i].code) & 0xFFFFFFFF
    return mix(key, scope) | 1


@inline
def _string_key(text: Array, start: int, stop: int) -> int:
    key = 0
    for i in range(start, stop):
        key = mix(key, text[i] + 1)
    return key


@entry
def _sketch_all(
    table: Array, text: Array, bounds: Array, rows: Array, keys: Array, tokens: Array, spare: Array
) -> None:
    used = 0
    for n in range(len(rows)):
        row, at = rows[n], bounds[5 * n : 5 * n + 6]
        row.scope, row.source = _string_key(text, at[0], at[1]), _string_key(text, at[1], at[2])
        row.id_key = mix(row.scope, _string_key(text, at[2], at[3])) | 1
        row.text, row.id_length = at[2], at[3] - at[2]
        row.title_length, row.length = at[4] - at[3], at[5] - at[3]
        row.tokens = clean(table, text[at[3] : at[5]], row.title_length, tokens)
        row.text_key = sentence_key(tokens, 0, row.tokens, row.scope + 1)
        room = min(MOST_KEYS, 3 * row.tokens + 2, 400 + row.tokens // 8)
        row.keys = used
        row.filed, row.looked_up = _choose_keys(
            tokens[: row.tokens], row.scope, keys[used : used + room], spare
        )
        used += row.looked_up


@kernel
def _choose_keys(tokens: Array, scope: int, keys: Array, spare: Array) -> tuple[int, int]:
    """Writes the keys to file, then those only to look up. Returns the first count and the total."""
    size, head = max(len(tokens), 1), head_end(tokens) if len(tokens) else 0
    file_below = _ALL * max(FILED, min(size // 64, 400)) // size
    look_below = max(_ALL * LOOKED_UP // size, 2 * file_below)
    head_below = max(_ALL * FILED_FROM_HEAD // max(head, 1), file_below)
    chosen, others = spare[:MOST_KEYS], spare[MOST_KEYS : 2 * MOST_KEYS]
    filed, rest = _sentence_keys(tokens, scope, chosen), 0
    previous, before = 0, 0
    for i in range(len(tokens)):
        token = tokens[i]
        if token.marks & ASIDE:
            continue
        # A word or a specific figure says as much as two ideographs.
        double = previous * 0x01000193 + token.code & 0xFFFFFFFF
        wide = (token.marks | tokens[max(i - 1, 0)].marks) & (WORD | SPECIFIC)
        key = mix(double, scope if wide else scope ^ before) | 1
        if key < (head_below if i < head else file_below):
            chosen[filed], filed = key, min(filed + 1, MOST_KEYS - 2)
        elif key < look_below or i < head + _LEAD:
            others[rest], rest = key, min(rest + 1, MOST_KEYS - 1)
        if size <= _SHORT:
            chosen[filed], filed = mix(double, scope) | 1, filed + 1
        previous, before = token.code, previous
    seen = spare[2 * MOST_KEYS : 2 * MOST_KEYS + (512 if filed + rest < 256 else 2 * MOST_KEYS)]
    seen[:] = 0
    filed = _append_unseen(chosen[:filed], seen, keys, 0)
    return filed, _append_unseen(others[:rest], seen, keys, filed)


@inline
def _sentence_keys(tokens: Array, scope: int, keys: Array) -> int:
    """The first and last sentences, where boilerplate sits: later articles can then tell it by its count."""
    count, start = 0, 0
    while count < _FIRST_SENTENCES and start < len(tokens):
        stop = end_of(tokens, start, SENTENCE)
        if stop - start >= SHORTEST_SENTENCE:
            keys[count], count = sentence_key(tokens, start, stop, scope), count + 1
        start = stop
    stop = len(tokens)
    for i in range(stop - 1, start - 1, -1):
        if count == _FIRST_SENTENCES + _LAST_SENTENCES:
            break
        if tokens[i].marks & SENTENCE:
            if stop - i >= SHORTEST_SENTENCE:
                keys[count], count = sentence_key(tokens, i, stop, scope), count + 1
            stop = i
    return count


@inline
def _append_unseen(candidates: Array, seen: Array, keys: Array, count: int) -> int:
    for key in candidates:
        slot = key >> 1 & len(seen) - 1
        while seen[slot] and seen[slot] != key:
            slot = (slot + 1) & len(seen) - 1
        if not seen[slot] and count < len(keys):
            seen[slot], keys[count], count = key, key, count + 1
    return count
