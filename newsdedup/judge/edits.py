"""Evidence from small edits in place. In a copied sentence, one changed word may be the whole news."""

from newsdedup.compiled import Array, Record, inline, kernel, mix
from newsdedup.judge.alignment import common, longest_match
from newsdedup.judge.facts import reversals, rounds
from newsdedup.text import lexicon as lex
from newsdedup.text.token import ASIDE, CLAUSE, DATE, FIGURE, NOISE, SOFT, WORD, code_at

_LONGEST_EDIT = 8
MOST_SWAPS = 32


@kernel
def weigh_edits(
    new: Array, head: int, new_heads: Array, old: Array, old_heads: Array, counts: Array, swaps: Array
) -> float:
    """Counts edits into `counts[0]` for the head and `counts[1]` for all. Returns the share in order."""
    start, settled, swapped = 0, 0, 0
    last_place, in_order, matched = -1, 0, 0
    while start < len(new):
        at = new[start].where
        length = common(new, start, old, at) if new[start].run >= 2 else 0
        if length < 2 or (length < 3 and start >= head and not new[start].marks & WORD):
            start += 1
            continue
        in_order, matched, last_place = in_order + length * (at > last_place), matched + length, at
        for forward in (False, True):
            if forward:
                i, k = start + length, at + length
                j, l = _rejoin(new, i, old, k, length)
                settled = j if j >= 0 else settled
            else:
                j, l = start, at
                i, k = _clause_start(new, j), _clause_start(old, l)
                if start <= settled or max(j - i, l - k) > _LONGEST_EDIT or length < 4 - 2 * (start < head):
                    continue
                while i < j and k < l and new[i].code == old[k].code:
                    i, k = i + 1, k + 1
            if j < 0 or (i == j and k == l) or (code_at(new, i) and new[i].marks & (ASIDE | NOISE)):
                continue
            if k < l and old[k].marks & ASIDE:
                continue
            if i < j and _stands_elsewhere(new, i, j, old, old_heads):
                continue
            moved = i < j and k < l and longest_match(new, i, old, old_heads, 0)[0] >= j - i
            moved = moved and longest_match(old, k, new, new_heads, 0)[0] >= l - k
            is_swap = False
            if i < j and k < l:
                here, there = _hash(new, i, j), _hash(old, k, l)
                for seen in swaps[:swapped]:
                    is_swap |= seen == mix(there, here)
                swaps[swapped], swapped = mix(here, there), min(swapped + 1, MOST_SWAPS - 1)
            for place in range(0 if i < head else 1, 2):
                counts[place].swapped += is_swap
                counts[place].moved += moved
                _classify(new, i, j, old, k, l, counts[place])
        start += length
    return in_order / max(matched, 1)


@inline
def _ends_clause(tokens: Array, i: int) -> bool:
    return i == len(tokens) or tokens[i].marks & CLAUSE != 0


@inline
def _clause_start(tokens: Array, i: int) -> int:
    first = i
    while (
        not tokens[first].marks & CLAUSE
        and not tokens[first - 1].marks & ASIDE
        and i - first <= _LONGEST_EDIT
    ):
        first -= 1
    return first


@kernel
def _rejoin(new: Array, i: int, old: Array, k: int, length: int) -> tuple[int, int]:
    """The nearest places after `i` and `k` where the two agree again or both end a clause; or -1, -1."""
    if _ends_clause(new, i) and _ends_clause(old, k):
        return -1, -1
    for distance in range(1, 2 * _LONGEST_EDIT + 1):
        for ahead in range(max(0, distance - _LONGEST_EDIT), min(distance, _LONGEST_EDIT) + 1):
            j, l = i + ahead, k + distance - ahead
            if j > len(new) or l > len(old):
                continue
            if _ends_clause(new, j) and _ends_clause(old, l):
                return j, l
            if code_at(new, j) == code_at(old, l):
                agree = common(new, j, old, l)
                ends = _ends_clause(new, j + agree) and _ends_clause(old, l + agree)
                if agree >= (2 if length >= 4 or distance <= 4 else 3) or (ends and distance <= 6):
                    return j, l
    return -1, -1


@inline
def _stands_elsewhere(new: Array, i: int, j: int, old: Array, old_heads: Array) -> bool:
    """The other article has this very wording too, context included, as when an excerpt skips list items."""
    first = i if new[i].marks & CLAUSE else max(i - 2, 0)
    stop = j if _ends_clause(new, j) else min(j + 2, len(new))
    return stop - first >= 4 and longest_match(new, first, old, old_heads, 0)[0] >= stop - first


@inline
def _hash(tokens: Array, start: int, stop: int) -> int:
    key = 0
    for i in range(start, stop):
        key = mix(key, tokens[i].code)
    return key


@kernel
def _describe(tokens: Array, start: int, stop: int) -> tuple[int, int, int, int, int]:
    """Of the words that overlap a span: their poles, negations, names and greatest rarity; and a figure."""
    bits = negations = names = rarest = 0
    figure = -1
    for i in range(max(start - 3, 0), stop):
        token = tokens[i]
        size = lex.length(token.word)
        if i >= start and token.marks & FIGURE and (not token.marks & SOFT or stop - start == 1):
            figure = i if figure < 0 or token.run < tokens[figure].run else figure
        if i + size <= start or start == stop:
            continue
        bits |= 1 << lex.pole(token.word)
        negations += token.word & lex.NEGATION != 0 and i >= start
        unknown = size == 1 and lex.rarity(token.word) >= 8 and not token.word & lex.VERB
        names += (token.word & lex.NAME != 0 and size > 1) or unknown
        rarest = max(rarest, 0 if token.word & lex.FUNCTION else lex.rarity(token.word))
    return bits & ~1, negations, names, rarest, figure


@kernel
def _classify(new: Array, i: int, j: int, old: Array, k: int, l: int, count: Record) -> None:
    new_poles, new_negations, new_names, new_rarest, x = _describe(new, i, j)
    old_poles, old_negations, old_names, old_rarest, y = _describe(old, k, l)
    alike = 0
    for a in range(i, j):
        for b in range(k, l):
            alike += new[a].code == old[b].code
    if x >= 0 and y >= 0 and new[x].code != old[y].code:
        if (new[x].marks | old[y].marks) & DATE:
            count.date += new[x].marks & old[y].marks & DATE != 0 and code_at(new, x + 1) == code_at(
                old, y + 1
            )
        elif not rounds(new[x], old[y]):
            count.figure += 0.3 if rounds(old[y], new[x]) or new[x].run >= 2 else 1.0
            change = abs(new[x].value - old[y].value) / max(abs(new[x].value), abs(old[y].value), 1e-9)
            count.largest_change = max(count.largest_change, change)
    if reversals(new_poles, old_poles):
        count.polarity += 1
    elif new_negations % 2 != old_negations % 2 and max(j - i, l - k) <= 5:
        count.negation += 1
    elif new_names and old_names and not alike:
        count.name += 1
    elif min(new_rarest, old_rarest) >= 5 and not alike:
        count.content += 1
    else:
        count.wording += 1
