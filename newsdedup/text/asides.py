"""Marks what frames an article without being its news: datelines, bylines and a repeated title."""

from newsdedup.compiled import Array, inline, kernel
from newsdedup.text.token import (
    ASIDE,
    BRACKETED,
    CLAUSE,
    FIGURE,
    SOFT,
    WORD,
    code_at,
    end_of,
    mark_all,
    title_end,
)
from newsdedup.text.tokenizer import tokenize

_LONGEST_DATELINE = 18
_DATELINE_WITHIN = 90
_OUTLETS = tuple(map(ord, "社网报快技经育乐闻车尚康日讯台刊道"))  # how the names of outlets end
_ELECTRIC = tuple(map(ord, "价力网动影视池商信子费站器"))  # after these, 电 is no wire
_TELLING = tuple(map(ord, "不未已误更悉"))
_CREDITS = tuple(
    (ord(a), ord(b)) for a, b in ("记者", "编辑", "责编", "来源", "作者", "通讯", "摄影", "综合")
)


@kernel
def clean(table: Array, text: Array, title_length: int, tokens: Array) -> int:
    """`tokenize`, with the asides marked."""
    count = tokenize(table, text, title_length, tokens)
    tokens = tokens[:count]
    body = title_end(tokens)
    _mark_repeated_title(tokens, body)
    _mark_dateline(tokens, body)
    _mark_title_tags(tokens, body)
    i = body
    while i < count:
        stop = i
        while stop < count and tokens[stop].marks & BRACKETED:
            stop += 1
        if stop > i and (i > body or body > 0 or stop < count) and _is_credit(tokens, i, stop):
            mark_all(tokens, i, stop, ASIDE)
        i = stop + 1
    return count


@kernel
def dateline_day(tokens: Array) -> int:
    """The day of the month in the dateline, or 0."""
    for i in range(1, min(len(tokens) - 1, 2 * _DATELINE_WITHIN)):
        is_day = tokens[i].code == ord("日") and tokens[i].marks & ASIDE and tokens[i - 1].marks & FIGURE
        if is_day and tokens[i + 1].code in (ord("电"), ord("讯"), ord("消")):
            return int(tokens[i - 1].value)
    return 0


@inline
def _mark_title_tags(tokens: Array, body: int) -> None:
    """The page of a printed paper before a title, and (图) or (组图) after it."""
    if body > 2 and tokens[0].marks & FIGURE and tokens[1].code == ord("版") and tokens[2].marks & CLAUSE:
        mark_all(tokens, 0, 2, ASIDE)
    if body > 4 and tokens[body - 1].code == ord("图"):
        start = body - 2 if tokens[body - 2].code in (ord("组"), ord("多")) else body - 1
        mark_all(tokens, start, body, ASIDE if tokens[start].marks & CLAUSE else 0)


@inline
def _mark_repeated_title(tokens: Array, body: int) -> None:
    if 0 < 2 * body <= len(tokens):
        for i in range(body):
            if tokens[i].code != tokens[body + i].code:
                return
        mark_all(tokens, body, 2 * body, ASIDE)


@inline
def _mark_dateline(tokens: Array, body: int) -> None:
    """Such as 某社北京3月2日电, 某网3月2日消息 or 本报讯, near the start of the body."""
    start = body
    for i in range(body, min(len(tokens) - 1, 2 * body + _DATELINE_WITHIN)):
        if tokens[i].marks & CLAUSE and not tokens[i].marks & FIGURE:
            start = i
        code, stop = tokens[i].code, i + 1
        if code == ord("消") and tokens[stop].code == ord("息"):
            stop += 1
        elif code != ord("电") and code != ord("讯"):
            continue
        dated = code_at(tokens, i - 1) == ord("日") and i >= 4 and tokens[i - 3].code == ord("月")
        closes = stop < len(tokens) and tokens[stop].marks & CLAUSE != 0
        agency = False
        for token in tokens[start:i]:
            agency |= code == ord("电") and token.code in _OUTLETS[:3]
        agency &= tokens[i + 1].code not in _ELECTRIC
        plain = code == ord("讯") and closes and i < start + 9 and code_at(tokens, i - 1) in _OUTLETS
        if stop - start <= _LONGEST_DATELINE and ((dated and (closes or agency)) or plain):
            mark_all(tokens, start, stop, ASIDE)
            return


@inline
def _is_credit(tokens: Array, start: int, stop: int) -> bool:
    """Brackets around a byline, a ticker, or the source at the very end."""
    is_whole = tokens[start].step == 1
    if stop - start == 2 and tokens[start].marks & FIGURE and tokens[start + 1].marks & WORD:
        return (
            end_of(tokens, start, CLAUSE) == stop
            and tokens[start + 1].start - tokens[start].start in (5, 6, 7)
            and is_whole
        )
    has_cue = False
    for i in range(start, stop):
        if (tokens[i].marks & (FIGURE | SOFT) == FIGURE and i > start) or tokens[i].code in _TELLING:
            return False
        has_cue |= (tokens[i].code, code_at(tokens, i + 1)) in _CREDITS
    is_source = stop - start <= 4 or tokens[stop - 1].marks & WORD != 0 or tokens[stop - 1].code in _OUTLETS
    return (has_cue and stop - start <= 24) or (
        is_source and 1 < stop - start <= 10 and 15 < start < stop == len(tokens)
    )
