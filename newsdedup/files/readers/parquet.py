"""Parquet, a few pages at a time."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from newsdedup.errors import NewsdedupError
from newsdedup.files.batch import BATCH_ROWS, Batch
from newsdedup.files.readers.header import Header
from newsdedup.files.source import Source
from newsdedup.settings.reading import ReadingSettings


def read(source: Source, settings: ReadingSettings) -> Iterator[Batch]:
    try:
        with source.open_seekable() as stream:
            file = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            headings, done = Header(0, 0, file.schema_arrow.names).headings(), 0
            if not file.metadata.num_rows:
                yield Batch(source.name, headings=headings, arrow=file.schema_arrow.empty_table())
            for arrow in file.iter_batches(BATCH_ROWS, use_threads=False):
                rows = zip(*map(_values, arrow.columns), strict=True)
                records = [dict(zip(headings, row, strict=False)) for row in rows]
                lines = list(range(done + 1, done + len(records) + 1))
                done += len(records)
                progress = done / file.metadata.num_rows
                yield Batch(source.name, lines, records, headings=headings, arrow=arrow, progress=progress)
    except (pa.ArrowException, OverflowError) as error:
        raise NewsdedupError(f"{source.name} cannot be read as Parquet: {error}") from None


def _values(column: Any) -> list[Any]:
    if pa.types.is_timestamp(column.type) and column.type.unit == "ns":  # finer than Python's own times
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    values: list[Any] = column.to_pylist()
    return values
