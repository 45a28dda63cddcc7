"""JSON Lines, or a JSON array with a record a line."""

import shutil
from collections.abc import Sequence
from typing import IO

from newsdedup.files.batch import Batch, encode_json
from newsdedup.files.output import Outcomes
from newsdedup.records.jsonl import with_verdict


class Writer:
    def __init__(self, scratch: IO[bytes], kind: str) -> None:
        self._scratch, self._is_array = scratch, kind == "json"
        self._between = b",\n" if self._is_array else b"\n"

    def write(self, batch: Batch, positions: Sequence[int], outcomes: Outcomes | None) -> None:
        records, raws, pairs = batch.records, batch.raws, zip(positions, outcomes or (), strict=False)
        if outcomes is None:
            lines = [encode_json(records[i]) for i in positions]
        elif raws:
            lines = [with_verdict(raws[i], outcome, records[i]) for i, outcome in pairs]
        else:
            lines = [encode_json(records[i] | {"dedup": outcome}) for i, outcome in pairs]
        if lines:
            self._scratch.write(self._between if self._scratch.tell() else b"")
            self._scratch.write(self._between.join(lines))

    def finish(self, target: IO[bytes]) -> None:
        end = b"\n" if self._scratch.tell() else b""
        target.write(b"[" + end if self._is_array else b"")
        self._scratch.seek(0)
        shutil.copyfileobj(self._scratch, target, 2**18)
        target.write(end + b"]\n" if self._is_array else end)
