"""Marks page furniture by its wording, which works from a source's very first article."""

from newsdedup.compiled import Array, kernel
from newsdedup.text.lexicon import STRONG_CUE, WEAK_CUE, length, longest_word
from newsdedup.text.token import ASIDE, CLAUSE, NOISE, SENTENCE, end_of, head_end, mark_all

_STRONG = 3
_TOKENS_PER_CUE = 9
_LONGEST_HEADING = 6
_READ_WHOLE = 400  # tokens; in a longer article, furniture that both have cannot outweigh the news


@kernel
def mark_noise(tokens: Array, cues: Array) -> None:
    """Marks sentences dense with cues, and everything after a late heading such as 相关阅读."""
    start = head_end(tokens)
    body = start
    while start < len(tokens):
        stop = end_of(tokens, start, SENTENCE)
        weight, first, i = 0, stop, start
        if len(tokens) > _READ_WHOLE and tokens[start].run >= stop - start <= tokens[stop - 1].run:
            i = stop
        while i < stop:
            cue = 0 if tokens[i].marks & ASIDE else longest_word(cues, tokens, i, stop)
            weight += _STRONG if cue & STRONG_CUE else 1 if cue & WEAK_CUE else 0
            first = min(first, i) if cue else first
            i += max(length(cue), 1)
        while first < stop and not tokens[first].marks & CLAUSE:
            first -= 1
        if weight >= _STRONG and stop - start <= _LONGEST_HEADING and start > body + 15:
            if length(longest_word(cues, tokens, start, stop)) == 4 == stop - start:
                stop = len(tokens)
        if (weight >= _STRONG and weight * _TOKENS_PER_CUE >= stop - start) or stop > end_of(
            tokens, start, SENTENCE
        ):
            mark_all(tokens, start, stop, NOISE)
        elif (weight >= _STRONG and weight * _TOKENS_PER_CUE >= stop - first) or (
            weight and stop - start <= 8
        ):
            mark_all(tokens, first, stop, NOISE)
        start = stop
