"""The few things that are not left to the trees or to a model."""

from newsdedup.compiled import inline, kernel
from newsdedup.judge.evidence import EARLIER, NEW, Desk, datelines_differ

_FLASH = 60  # tokens; a text this short can be news a second time
_SAME_DAY = 12 * 3600


@inline
def may_be_news_again(desk: Desk, seconds_apart: float) -> bool:
    """A market flash with a figure in it, repeated word for word on another day, reports another move."""
    if desk.sizes[NEW] > _FLASH:
        return False
    return abs(seconds_apart) > _SAME_DAY or (not abs(seconds_apart) <= _SAME_DAY and datelines_differ(desk))


@kernel
def contradicts(desk: Desk) -> bool:
    """Clashes that keep an article whatever the trees say."""
    new, earlier = desk.sides[NEW], desk.sides[EARLIER]
    return bool(new.user_names_lacking and earlier.user_names_lacking)


@kernel
def vetoes_model(desk: Desk) -> bool:
    """Clashing figures, names or polarity, or added sentences. A model scores these as alike."""
    new, head, edits = desk.sides[NEW], desk.edits[0], desk.edits[1]
    return bool(head.figure or head.polarity or head.negation or edits.swapped or new.head_figures_lacking)


@kernel
def says_the_same(desk: Desk) -> bool:
    """For a kept id that came again: is all that changed page noise? One corrected character is not."""
    edits, new = desk.edits[1], desk.sides[NEW]
    edited = edits.figure + edits.date + edits.name + edits.polarity + edits.negation + edits.content
    return bool(edited + edits.wording == 0 and new.lacking_2 == 0 and new.figures_lacking == 0)
