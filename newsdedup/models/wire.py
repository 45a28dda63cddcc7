"""The JSON that a scorer takes and gives at POST /score."""

from typing import Annotated

import msgspec

MAX_PAIRS = 1024
MAX_BYTES = 8 * 1024 * 1024


class Question(msgspec.Struct):
    pairs: list[tuple[str, str]]


class Answer(msgspec.Struct):
    model: str
    scores: list[Annotated[float, msgspec.Meta(ge=0, le=1)]]
