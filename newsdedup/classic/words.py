"""A jieba of our own, so that a user's dictionary does not change anyone else's."""

import io
import re
from functools import cache
from pathlib import Path

import jieba

from newsdedup.errors import NewsdedupError

_UNBROKEN = re.compile(r"[\u4e00-\u9fd5]{200}")


def cuttable(text: str) -> str:
    """In lower case, with long unpunctuated runs broken: jieba's time grows with the square of a run."""
    return _UNBROKEN.sub(r"\g<0> ", text.lower())


def tokenizer(dictionary: str | None) -> jieba.Tokenizer:
    # Filled by hand: `initialize` logs, and trusts a cache file in the shared temporary folder.
    words = jieba.Tokenizer()
    frequencies, words.total = _frequencies()
    words.FREQ, words.initialized = dict(frequencies) if dictionary else frequencies, True
    if dictionary:
        try:
            words.load_userdict(io.StringIO(Path(dictionary).read_text(encoding="utf-8-sig").lower()))
        except (OSError, ValueError) as error:
            raise NewsdedupError(f"cannot read the dictionary {dictionary}: {error}") from None
    return words


@cache
def _frequencies() -> tuple[dict[str, int], int]:
    frequencies, total = jieba.Tokenizer.gen_pfdict(jieba.Tokenizer().get_dict_file())
    return frequencies, total
