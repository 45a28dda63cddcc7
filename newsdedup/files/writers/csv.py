"""CSV and TSV that Excel opens properly: UTF-8 with its mark, and no cell that would be run."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from typing import IO, Any

from newsdedup.files.batch import Batch
from newsdedup.files.output import Outcomes
from newsdedup.files.writers.columns import Columns, as_text
from newsdedup.records.jsonl import MAX_BYTES

_SIGNS = "=+-@＝＋－＠"
_FORMULA = re.compile(rf"(?![+-]?[\d.,]++(?:[eE][+-]?\d+)?%?\Z|-+\Z)\s*+[{re.escape(_SIGNS)}]")
"""A plain number or a dash runs nothing."""
_FIRST_OF_A_FORMULA = frozenset(_SIGNS + " \t\r\n")
_CONSTANTS = {None: "", True: "true", False: "false"}


class Writer:
    """Quotes a column at a time, which is several times faster than the csv module on long cells."""

    def __init__(self, scratch: IO[bytes], kind: str) -> None:
        self._scratch, self._separator = scratch, "\t" if kind == "tsv" else ","
        self._columns = Columns()
        self._chunks: list[tuple[list[str], int]] = []

    def write(self, batch: Batch, positions: Sequence[int], outcomes: Outcomes | None) -> None:
        table = self._columns.table(batch, positions, outcomes)
        if positions:
            self._chunks.append((list(table), self._scratch.write(self._rows(table.values()))))

    def finish(self, target: IO[bytes]) -> None:
        headings = self._columns.headings
        target.write(BOM_UTF8 + self._rows([heading] for heading in headings.values()))
        self._scratch.seek(0)
        for keys, size in self._chunks:
            chunk = self._scratch.read(size)
            target.write(chunk if keys == list(headings) else self._widen(chunk, keys))

    def _widen(self, chunk: bytes, keys: list[str]) -> bytes:
        """Rows that were written before all the columns were known."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
        rows = list(csv.DictReader(io.StringIO(chunk.decode(), ""), keys, delimiter=self._separator))
        return self._rows([row.get(key) for row in rows] for key in self._columns.headings)

    def _rows(self, columns: Iterable[Sequence[Any]]) -> bytes:
        rows = zip(*map(self._cells, columns), strict=True)
        return "\r\n".join([*map(self._separator.join, rows), ""]).encode()

    def _cells(self, values: Sequence[Any]) -> Sequence[str]:
        kinds = set(map(type, values))
        if kinds <= {bool, type(None)}:
            return [_CONSTANTS[value] for value in values]
        if kinds != {str}:
            values = [
                value if type(value) is str else "" if value is None else as_text(value) for value in values
            ]
        if not _FIRST_OF_A_FORMULA.isdisjoint([text[:1] for text in values]):
            values = [f"'{text}" if _FORMULA.match(text) else text for text in values]
        # Semicolons and tabs too: a spreadsheet that splits at them could find a formula after one.
        joined = "".join(values)
        if marks := [mark for mark in '"\n\r,;\t' if mark in joined]:
            values = [_quoted(text, marks) for text in values]
        return values


def _quoted(text: str, marks: list[str]) -> str:
    for mark in marks:
        if mark in text:
            return '"' + text.replace('"', '""') + '"'
    return text
