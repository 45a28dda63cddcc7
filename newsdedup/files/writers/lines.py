"""Plain lines of text, for input that was the same."""

import shutil
from collections.abc import Sequence
from typing import IO

from newsdedup.files.batch import Batch
from newsdedup.files.output import Outcomes


class Writer:
    def __init__(self, scratch: IO[bytes], kind: str) -> None:
        self._scratch = scratch

    def write(self, batch: Batch, positions: Sequence[int], outcomes: Outcomes | None) -> None:
        pairs = zip(positions, outcomes or (), strict=True)
        lines = [batch.records[i].get("content") or getattr(outcome, "original", "") for i, outcome in pairs]
        self._scratch.write("".join(f"{line}\n" for line in lines).encode())

    def finish(self, target: IO[bytes]) -> None:
        self._scratch.seek(0)
        shutil.copyfileobj(self._scratch, target)
