"""The few things that are not left to the trees, or to a model."""

from newsdedup.compiled import kernel
from newsdedup.judge.evidence import EARLIER, NEW, Desk, datelines_differ
from newsdedup.text.token import ASIDE, FIGURE, PERCENT

FLASH = 60
"""Tokens. A text this short can be news a second time."""
REWORDED = 0.6
"""The share of a text outside common stretches from which its edits are mostly chance."""
_HALF_A_DAY = 12 * 3600
_SUM_OF_MONEY = 1e8


@kernel
def is_news_again(desk: Desk, seconds_apart: float) -> bool:
    """A flash repeated word for word on another day, under a new dateline or about a market, is new."""
    if desk.sizes[NEW] > FLASH or abs(seconds_apart) <= _HALF_A_DAY:
        return False
    is_move = False
    for token in desk.tokens[NEW, : desk.sizes[NEW]]:
        is_sum = token.marks & (FIGURE | ASIDE) == FIGURE and token.value >= _SUM_OF_MONEY
        is_move |= is_sum or token.marks & PERCENT != 0 or token.code in (ord("涨"), ord("跌"))
    return datelines_differ(desk) or (is_move and abs(seconds_apart) > _HALF_A_DAY)


@kernel
def contradicts(desk: Desk) -> bool:
    """Clashes that keep an article whatever the trees say."""
    new, earlier = desk.sides[NEW], desk.sides[EARLIER]
    if new.user_names_lacking and earlier.user_names_lacking:
        return True
    return bool(desk.edits[1].reversal and new.lacks_6 < 0.1)


@kernel
def vetoes_model(desk: Desk) -> bool:
    """Clashing figures, names or polarity, or added sentences: a model scores all these as alike."""
    new, earlier, pair = desk.sides[NEW], desk.sides[EARLIER], desk.pair[0]
    head, edits = desk.edits[0], desk.edits[1]
    is_reworded = new.lacks_6 > REWORDED
    figures = new.head_figures_lacking or new.figures_lacking_share > 0.25 or new.specific_lacking > 1
    figures = figures or (not is_reworded and (edits.figure >= 1 or edits.date or new.figures_lacking > 1))
    names = (new.head_names_lacking and earlier.head_names_lacking) or new.names_lacking_share > 0.5
    polarity = (
        (is_reworded and desk.sizes[NEW] <= FLASH and pair.heads_opposed)
        or head.polarity
        or head.swapped
        or edits.reversal
        or (not is_reworded and head.negation)
    )
    added = new.new_beside_copied > 0.1 or (pair.size_ratio > 1.1 and new.lacking_2 > 20)
    return bool(figures or names or polarity or added or (head.name and not is_reworded))


@kernel
def says_the_same(desk: Desk) -> bool:
    """For a kept id that came again: is all that changed page noise? One corrected character is not."""
    return bool(_adds_nothing(desk) and not desk.edits[1].filler and not desk.sides[NEW].lacking_2)


@kernel
def differs_in_fillers(desk: Desk) -> bool:
    """The same text, but for words such as 昨日 and 昨天, or 说 and 表示."""
    new, earlier = desk.sides[NEW], desk.sides[EARLIER]
    is_close = max(new.lacks_6, earlier.lacks_6) < 0.3 and max(new.words_lacking, earlier.words_lacking) < 1
    return bool(is_close and _adds_nothing(desk) and not new.dates_lacking and not new.noise_share)


@kernel
def _adds_nothing(desk: Desk) -> bool:
    edits = desk.edits[1]
    edited = edits.figure + edits.date + edits.name + edits.polarity + edits.negation + edits.content
    return bool(edited + edits.wording + edits.swapped + desk.sides[NEW].figures_lacking == 0)
