"""Workbooks: every sheet that has a header with a title or content."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from newsdedup.errors import NewsdedupError
from newsdedup.files.batch import BATCH_ROWS, Batch
from newsdedup.files.readers.header import SEARCHED_ROWS, Header, find_header
from newsdedup.files.source import Source
from newsdedup.settings.reading import ReadingSettings


def read(source: Source, settings: ReadingSettings) -> Iterator[Batch]:
    headers: list[Header] = []
    try:
        with source.open_seekable() as stream, CalamineWorkbook.from_filelike(stream) as book:
            for number, name in enumerate(book.sheet_names):
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.start is None:
                    continue
                header = find_header(list(islice(sheet.iter_rows(), SEARCHED_ROWS)), settings)
                headers.append(header)
                if not header.roles:
                    continue
                file = f"{source.name}, sheet {name}" if len(book.sheet_names) > 1 else source.name
                rows = islice(enumerate(sheet.iter_rows(), 1), header.position + 1, None)
                yield Batch(file, headings=header.headings(), progress=0)
                while chunk := list(islice(rows, BATCH_ROWS)):
                    progress = (number + chunk[-1][0] / (sheet.total_height + 1)) / len(book.sheet_names)
                    yield _fill(Batch(file, headings=header.headings(), progress=progress), chunk, header)
    except CalamineError as error:
        raise NewsdedupError(f"{source.name} cannot be read as a workbook: {error}") from None
    if headers and not any(header.roles for header in headers):
        raise headers[0].missing(source.name, settings)


def _fill(batch: Batch, rows: list[tuple[int, list[Any]]], header: Header) -> Batch:
    for line, cells in rows:
        if cells != header.cells and any(str(cell).strip() for cell in cells):
            batch.records.append(dict(zip(batch.columns(), map(_value, cells), strict=False)))
            batch.lines.append(line)
    return batch


def _value(cell: Any) -> Any:
    """A sheet stores 7 as 7.0, and an empty cell as nothing."""
    if type(cell) is float and cell.is_integer():
        return int(cell)
    return None if cell == "" else cell
