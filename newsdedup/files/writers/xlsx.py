"""A workbook of one sheet, in which text is never a formula, a link or a number."""

import math
import pickle
from collections.abc import Sequence
from datetime import date, datetime
from typing import IO, Any

import xlsxwriter

from newsdedup.errors import NewsdedupError
from newsdedup.files.batch import Batch
from newsdedup.files.output import Outcomes
from newsdedup.files.writers.columns import Columns, as_text

_MAX_CELL, _MAX_ROWS, _MAX_COLUMNS = 32_767, 1_048_575, 16_384
_ADVICE = "write .csv, .jsonl or .parquet instead"


class Writer:
    def __init__(self, scratch: IO[bytes], kind: str) -> None:
        self._scratch, self._columns = scratch, Columns()
        self._chunks = self._rows = 0

    def write(self, batch: Batch, positions: Sequence[int], outcomes: Outcomes | None) -> None:
        table = {
            key: list(map(_cell, values))
            for key, values in self._columns.table(batch, positions, outcomes).items()
        }
        self._rows += len(positions)
        if self._rows > _MAX_ROWS or len(self._columns.headings) > _MAX_COLUMNS:
            raise NewsdedupError(f"a sheet holds {_MAX_ROWS:,} rows of {_MAX_COLUMNS:,} columns: {_ADVICE}")
        for key, cells in table.items():
            for row, cell in enumerate(cells):
                if isinstance(cell, str) and len(cell) > _MAX_CELL:
                    if key != "dedup_original":
                        where = f" in {batch.row(positions[row]).origin}" if batch.lines else ""
                        cause = f"{key!r}{where} has {len(cell):,} characters"
                        raise NewsdedupError(f"{cause}, and an xlsx cell holds {_MAX_CELL:,}: {_ADVICE}")
                    cells[row] = cell[:_MAX_CELL]
        pickle.dump(table, self._scratch)
        self._chunks += 1

    def finish(self, target: IO[bytes]) -> None:
        options = {"constant_memory": True, "use_zip64": True}
        with xlsxwriter.Workbook(target, options) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, _write_text)
            sheet.freeze_panes(1, 0)
            styles = {
                date: book.add_format({"num_format": "yyyy-mm-dd"}),
                datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
            }
            headings = self._columns.headings
            sheet.set_column(0, max(0, len(headings) - 1), 20)
            sheet.write_row(0, 0, headings.values())
            self._scratch.seek(0)
            row = 0
            for _ in range(self._chunks):
                table = pickle.load(self._scratch)
                columns = [column for column, key in enumerate(headings) if key in table]
                for cells in zip(*(table[key] for key in headings if key in table), strict=True):
                    row += 1
                    for column, cell in zip(columns, cells, strict=True):
                        sheet.write(row, column, cell, styles.get(type(cell)))


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> Any:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    return sheet.write_string(row, column, text) if text else 0


def _cell(value: Any) -> Any:
    """Numbers and times stay what they are where a sheet can hold them exactly."""
    kind = type(value)
    if value is None or kind in (str, bool):
        return value
    if (kind is int and abs(value) < 10**15) or (kind is float and math.isfinite(value)):
        return value
    if kind in (date, datetime) and getattr(value, "tzinfo", None) is None and value.year > 1900:
        return value
    return as_text(value)
