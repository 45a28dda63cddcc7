"""Settles a batch, one article after another: candidates, evidence, the trees, and then the window."""

from typing import NamedTuple

import numpy as np

from newsdedup.compiled import Array, Record, entry, inline, kernel
from newsdedup.index import buckets
from newsdedup.index.candidates import MOST_CANDIDATES, ballots, elect, is_current, latest_version, mark_stock
from newsdedup.index.sketch import Sketches
from newsdedup.index.window import Kept, in_reach, keep, row_of
from newsdedup.judge import rules
from newsdedup.judge.evidence import EARLIER, NEW, Desk, gather, is_same_text, lay_out
from newsdedup.judge.features import GLANCE
from newsdedup.judge.screen import glance, make_spread, spread_out
from newsdedup.judge.trees import Forest, Judge, probability

REASONS = ("new", "different", "update", "revision", "exact", "copy", "excerpt", "rewrite", "recrawl")
FRESH, DIFFERENT, UPDATE, REVISION, EXACT, COPY, EXCERPT, REWRITE, RECRAWL = range(len(REASONS))
HINTS = 2

OUTCOME = np.dtype(
    [
        ("reason", "i8"),
        ("earlier", "i8"),  # the number of the article that it was judged against, or -1
        ("follows", "i8"),  # for an update, the number of the article that it follows up
        ("score", "f8"),
        ("doubt", "i8"),  # SURE, UNSURE or ASKED
        ("number", "i8"),  # its own, if it was kept; else -1
        ("answer", "f8"),  # the model's score for the pair, if `answered` names its earlier article
        ("answered", "i8"),  # by arrival, since numbers shift when an answer changes a verdict
    ]
)
SURE, UNSURE, ASKED = range(3)
LIMITS = np.dtype([(name, "f8") for name in ("threshold", "unsure_from", "unsure_to", "model_threshold")])
_SAME_STORY = 0.4
_HOPELESS = 0.08  # the share of pairs of tokens that unrelated articles have in common
_LEAST_CHANCE, _MOST_READ, _READ = 0.02, 3, -1.0


class Bench(NamedTuple):
    """The judge as kernels see it, with scratch. `model_threshold` is NaN where there is no model."""

    screen: Forest
    duplicate: Forest
    same_story: Forest
    limits: Array
    box: Array
    used: Array
    candidates: Array
    glances: Array
    chances: Array
    spread: Array
    nodes: Array


def make_bench(judge: Judge, threshold: float, model_threshold: float | None) -> Bench:
    odds = threshold / (1 - threshold)
    low, high = odds / 40, odds * 4
    limits = np.array([(threshold, low / (1 + low), high / (1 + high), model_threshold or np.nan)], LIMITS)
    candidates = (np.empty(MOST_CANDIDATES + HINTS, kind) for kind in (np.int64, GLANCE, np.float64))
    scratch = *ballots(), *candidates, make_spread(), np.empty(8, np.uint8)
    return Bench(judge.screen, judge.duplicate, judge.same_story, limits, *scratch)


@entry
def settle(
    kept: Kept, desk: Desk, bench: Bench, batch: Sketches, times: Array, hints: Array, outcomes: Array
) -> None:
    """Decides and keeps. Where a model's answer is wanted and missing, the judge's own verdict stands in.

    `hints` name further candidates: by number, or as `-2 - n` for article `n` of this batch.
    """
    for n in range(len(times)):
        outcome = outcomes[n]
        outcome.reason, outcome.earlier, outcome.score = FRESH, -1, np.nan
        outcome.doubt, outcome.number, outcome.follows = SURE, -1, -1
        if not _settle_recrawl(kept, desk, bench, batch, n, times[n], outcome):
            scope = batch.rows[n].scope
            elected = elect(kept, batch, n, times[n], bench.box, bench.used, bench.candidates)
            count, hinted = _add_hints(kept, bench, scope, times[n], hints[n], outcomes, elected)
            if count:
                _screen(kept, desk, bench, batch, n, count, hinted)
                _judge(kept, desk, bench, batch, n, times[n], count, outcome)
            if outcome.reason <= DIFFERENT:
                _link(kept, desk, bench, scope, times[n], count, outcome)
        if outcome.reason <= REVISION:
            outcome.number = kept.tally[0].next
            keep(kept, batch, n, times[n])
        kept.tally[0].arrivals += 1


@entry
def keep_all(kept: Kept, batch: Sketches, times: Array) -> None:
    for n in range(len(times)):
        sketch = batch.rows[n]
        for key in batch.keys[sketch.keys : sketch.keys + sketch.filed]:
            buckets.warm(kept.table, key)
        keep(kept, batch, n, times[n])
        kept.tally[0].arrivals += 1


@kernel
def lay_out_sketch(desk: Desk, which: int, sketch: Record, text: Array) -> None:
    start = sketch.text + sketch.id_length
    lay_out(desk, which, text[start : start + sketch.length], sketch.title_length)


@kernel
def lay_out_kept(kept: Kept, desk: Desk, number: int) -> None:
    row = row_of(kept, number)
    start = row.text - kept.tally[0].text_base + row.id_length
    lay_out(desk, EARLIER, kept.text[start : start + row.length], row.title_length)


@inline
def gather_in_context(
    kept: Kept, desk: Desk, bench: Bench, new: Record, earlier: Record, number: int, time: float
) -> None:
    """`gather`, knowing what the window has taught about boilerplate."""
    for which in (NEW, EARLIER):
        mark_stock(kept, desk.tokens[which, : desk.sizes[which]], new.scope, time, number, bench.used)
    gather(desk, earlier.published)


@kernel
def _settle_recrawl(
    kept: Kept, desk: Desk, bench: Bench, batch: Sketches, n: int, time: float, outcome: Record
) -> bool:
    """If the id is a kept one, the article is a recrawl or a revision, and nothing else is asked."""
    sketch = batch.rows[n]
    number = latest_version(kept, sketch, batch.text, sketch.text, time, bench.used)
    if number < 0:
        return False
    lay_out_sketch(desk, NEW, sketch, batch.text)
    lay_out_kept(kept, desk, number)
    same = is_same_text(desk)
    if not same:
        gather_in_context(kept, desk, bench, sketch, row_of(kept, number), number, time)
        same = rules.says_the_same(desk)
    outcome.reason, outcome.score = RECRAWL if same else REVISION, same
    outcome.earlier = outcome.follows = number
    return True


@kernel
def _add_hints(
    kept: Kept, bench: Bench, scope: int, time: float, hints: Array, outcomes: Array, count: int
) -> tuple[int, int]:
    """Returns the new count of candidates, and a bit for each that was hinted at."""
    hinted = taken = 0
    for hint in hints:
        number = hint if hint >= -1 else outcomes[-2 - hint].number
        if taken < HINTS and number >= 0 and in_reach(kept, number, time):
            if is_current(kept, number, scope, time, bench.used):
                place = 0
                while place < count and bench.candidates[place] != number:
                    place += 1
                bench.candidates[place] = number
                count, hinted, taken = max(count, place + 1), hinted | 1 << place, taken + 1
    return count, hinted


@kernel
def _screen(kept: Kept, desk: Desk, bench: Bench, batch: Sketches, n: int, count: int, hinted: int) -> None:
    """Fills `glances` and `chances` for the candidates, of which the `hinted` always pass."""
    sketch = batch.rows[n]
    spread_out(bench.spread, batch.outlines[sketch.outline :], sketch.parts, False)
    for c in range(count):
        row = row_of(kept, bench.candidates[c])
        start = row.text - kept.tally[0].text_base + row.id_length + row.length
        glance(bench.spread, sketch, row, kept.text[start:], desk.glance[0])
        bench.glances[c] = desk.glance[0]
        hopeless = max(desk.glance[0].shared, desk.glance[0].earlier_shared) < _HOPELESS
        bench.chances[c] = 0.0 if hopeless else probability(bench.screen, desk.evidence, bench.nodes)
        if hinted >> c & 1 or desk.glance[0].lacking == 0:
            bench.chances[c] = max(bench.chances[c], _LEAST_CHANCE)
    spread_out(bench.spread, batch.outlines[sketch.outline :], sketch.parts, True)


@kernel
def _judge(
    kept: Kept, desk: Desk, bench: Bench, batch: Sketches, n: int, time: float, count: int, outcome: Record
) -> None:
    sketch, limits = batch.rows[n], bench.limits[0]
    best, best_score, kind, vetoed = -1, -1.0, COPY, False
    for _ in range(_MOST_READ):
        c = bench.chances[:count].argmax()
        number, chance = bench.candidates[c], bench.chances[c]
        if chance < max(_LEAST_CHANCE, best_score / 2):
            break
        bench.chances[c] = _READ
        if not is_current(kept, number, sketch.scope, time, bench.used):
            continue
        if best < 0:
            lay_out_sketch(desk, NEW, sketch, batch.text)
        row = row_of(kept, number)
        lay_out_kept(kept, desk, number)
        same = bench.glances[c].lacking == 0 and is_same_text(desk)
        if same and not rules.may_be_news_again(desk, sketch.published - row.published):
            outcome.reason, outcome.earlier, outcome.score = EXACT, number, 1.0
            return
        desk.glance[0] = bench.glances[c]
        gather_in_context(kept, desk, bench, sketch, row, number, time)
        score = 0.0 if rules.contradicts(desk) else probability(bench.duplicate, desk.evidence, bench.nodes)
        if score > best_score:
            best, best_score, vetoed = number, score, rules.vetoes_model(desk)
            kind = EXACT if same else _kind(desk)
        if score >= limits.unsure_to:
            break
    if best < 0:
        return
    duplicate = best_score >= limits.threshold
    outcome.earlier, outcome.score = best, np.floor(best_score * 1e4) / 1e4
    if limits.unsure_from <= best_score < limits.unsure_to:
        outcome.doubt = UNSURE if vetoed or np.isnan(limits.model_threshold) else ASKED
        if outcome.doubt == ASKED and outcome.answered == row_of(kept, best).arrival:
            duplicate = outcome.answer >= limits.model_threshold
    outcome.reason = kind if duplicate else DIFFERENT


@kernel
def _link(kept: Kept, desk: Desk, bench: Bench, scope: int, time: float, count: int, outcome: Record) -> None:
    """Finds the article that a kept one follows up, if there is one."""
    best = _SAME_STORY
    for c in range(count):
        if bench.chances[c] == 0:
            continue
        desk.glance[0] = bench.glances[c]
        score = probability(bench.same_story, desk.evidence, bench.nodes)
        if score > best and is_current(kept, bench.candidates[c], scope, time, bench.used):
            best, outcome.reason, outcome.follows = score, UPDATE, bench.candidates[c]


@inline
def _kind(desk: Desk) -> int:
    if desk.sides[NEW].lacks_6 > 0.35:
        return REWRITE
    return EXCERPT if desk.pair[0].size_ratio < 0.7 and desk.sides[EARLIER].lacks_6 > 0.3 else COPY
