"""What a model is shown of two articles, which are usually longer than it can read."""

import re
from itertools import islice

from newsdedup.records.article import Article

SIDE = 126
"""Tokens shown of each article. StructBERT learned from short pairs, and its cost grows with length."""

_TOKEN = re.compile(r"[A-Za-z]{1,6}|\d{1,3}|\S")  # Roughly BERT's, with no vocabulary to load.
_SENTENCE_END = re.compile(r"(?<=[。！？；!?;】])(?![。！？!?”’」）)])|(?<=\.)\s+|\n")
_CLAUSE_END = re.compile(r"(?<=[，、：])|(?<=[,:]\s)")
_LONG_SENTENCE = 60
_NOT_LETTERS = re.compile(r"[\W_]+")
_SAID = 0.9  # A sentence with this share of its letter pairs in the earlier article is not a difference.
_LEAD_CHARACTERS = 2000


def passages(earlier: Article, new: Article) -> tuple[str, str]:
    """Short articles whole. Of long ones, the new one's title and what differs, and what answers to those."""
    old, fresh = _sentences(earlier.title, earlier.content), _sentences(new.title, new.content)
    shown = _differences(fresh, set().union(*map(_bigrams, old)))
    return _join(_answers(old, set().union(*map(_bigrams, shown)))), _join(shown)


def lead(article: Article) -> str:
    """The title and as much of the beginning as fits."""
    return _join(_sentences(article.title[:_LEAD_CHARACTERS], article.content[:_LEAD_CHARACTERS]))


def _differences(sentences: list[str], said: set[str]) -> list[str]:
    """The title, the first sentence that differs, then those that add most, then the lead."""
    grams = [_bigrams(sentence) for sentence in sentences]
    added = [len(own - said) for own in grams]
    differing = [i for i in range(1, len(sentences)) if added[i] > (1 - _SAID) * len(grams[i])]
    most_first = sorted(differing, key=lambda i: -(added[i] ** 2) / len(grams[i]))
    return _fill(sentences, [0, *differing[:1], *most_first, *range(len(sentences))])


def _answers(sentences: list[str], asked: set[str]) -> list[str]:
    """The title, then the sentences that each cover most of what is still uncovered, then the lead."""
    shared = [_bigrams(sentence) & asked for sentence in sentences]
    ranked, room = [0], SIDE
    while sentences and (room := room - _size(sentences[ranked[-1]])) > 0:
        asked = asked - shared[ranked[-1]]
        best = max(range(len(sentences)), key=lambda i: len(shared[i] & asked))
        if not shared[best] & asked:
            break
        ranked.append(best)
    return _fill(sentences, [*ranked, *range(len(sentences))])


def _fill(sentences: list[str], ranked: list[int]) -> list[str]:
    """The first of `ranked`, up to the one that does not fit, in the article's order."""
    chosen: list[int] = []
    room = SIDE
    for i in dict.fromkeys(ranked if sentences else ()):
        room -= _size(sentences[i])
        if room < 0 and len(chosen) > 1:
            break
        chosen.append(i)
    return [sentences[i] for i in sorted(chosen)]


def _sentences(title: str, content: str) -> list[str]:
    """The title, then the body's sentences, long ones in clauses. Repeats, as of the title, are left out."""
    pieces = [title]
    for sentence in _SENTENCE_END.split(content):
        piece = ""
        for clause in _CLAUSE_END.split(sentence) if len(sentence) > _LONG_SENTENCE else [sentence]:
            if _size(piece + clause) > _LONG_SENTENCE:
                pieces.append(piece)
                piece = ""
            piece += clause
        pieces.append(piece)
    distinct: dict[str, str] = {}
    for piece in pieces:
        distinct.setdefault(piece.strip(" \t\u3000【】。.").casefold(), " ".join(piece.split()))
    return [piece for key, piece in distinct.items() if key]


def _bigrams(text: str) -> set[str]:
    letters = _NOT_LETTERS.sub("", text.casefold())
    return {letters[i : i + 2] for i in range(len(letters) - 1)}


def _size(text: str) -> int:
    return len(_TOKEN.findall(text))


def _join(sentences: list[str]) -> str:
    text = " ".join(sentences)
    beyond = next(islice(_TOKEN.finditer(text), SIDE, None), None)
    return text[: beyond.start()].rstrip() if beyond else text
