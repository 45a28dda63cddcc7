"""CSV and TSV, with any usual separator."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from newsdedup.files.batch import BATCH_BYTES, Batch
from newsdedup.files.readers.header import SEARCHED_ROWS, Header, find_header
from newsdedup.files.source import UNDECODED, Source
from newsdedup.records.fields import make_plan
from newsdedup.records.jsonl import MAX_BYTES
from newsdedup.settings.reading import ReadingSettings

_SEPARATORS = ",\t;|，"

csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))


def looks_like_table(source: Source, settings: ReadingSettings) -> bool:
    header = _Layout(source, settings).header
    return header.roles > 1 or (header.roles == 1 and header.position == 0 and len(header.cells) > 1)


def read(source: Source, settings: ReadingSettings) -> Iterator[Batch]:
    layout = _Layout(source, settings)
    if not any(layout.header.cells):
        return
    if not layout.header.roles:
        raise layout.header.missing(source.name, settings)
    with source.open_text() as stream:
        above = csv.reader(stream, **layout.dialect)
        for _ in range(layout.header.position + 1):
            next(above)
        first, ended = above.line_num + 1, False
        lines: list[str] = []
        while not ended:
            # An unfinished row is read again with more; doubling keeps that linear.
            more = stream.readlines(max(BATCH_BYTES // 2, sum(map(len, lines))))
            lines, ended = lines + more, not more
            batch = Batch(source.name, headings=layout.headings, progress=source.progress)
            used = layout.parse(lines, first, ended, batch)
            first, lines = first + used, lines[used:]
            yield batch


class _Layout:
    """The separator and header under which the head of a file names the most fields."""

    def __init__(self, source: Source, settings: ReadingSettings) -> None:
        self._source = source
        tried = {mark: find_header(self._head({"delimiter": mark}), settings) for mark in _SEPARATORS}
        separator = max(tried, key=lambda mark: _merit(tried[mark]))
        spaced = tried[separator].cells[1:]
        self.dialect: dict[str, Any] = {
            "delimiter": separator,
            "skipinitialspace": bool(spaced) and all(cell[:1] == " " for cell in spaced),
        }
        self.header = find_header(self._head(self.dialect), settings)
        self.headings = self.header.headings()
        self._keys = list(self.headings)
        plan = make_plan(self._keys, settings)
        text = self._keys.index((plan.content or plan.title)[0][0]) if plan.has_text else 0
        # Some programs leave out a row's last cells if they are empty. Fewer is a piece of a broken row.
        self._fewest = min(text + 1, (len(self._keys) + 1) // 2)

    def parse(self, lines: list[str], first: int, ended: bool, batch: Batch) -> int:
        """Adds the rows to `batch`. Returns the number of lines used: the last row may be unfinished."""
        keys, width, heading = self._keys, len(self._keys), self.header.cells[-1]
        damaged = any(UNDECODED in line for line in lines)
        done = 0
        while done < len(lines):
            start, reader = done, csv.reader(islice(lines, done, None), strict=True, **self.dialect)
            try:
                for cells in reader:
                    end = start + reader.line_num
                    if len(cells) != width or damaged or cells[-1] == heading or not cells[0].strip():
                        self._add_odd(cells, "".join(lines[done:end]), first + done, batch)
                    else:
                        batch.records.append(dict(zip(keys, cells, strict=False)))
                        batch.lines.append(first + done)
                    done = end
            except csv.Error as error:
                if not ended and "end of data" in str(error):
                    break
                self._add_misquoted(lines[done], first + done, batch)
                done += 1
        return done

    def _add_odd(self, cells: list[str], text: str, line: int, batch: Batch) -> None:
        width = len(self._keys)
        if width == 1:
            cells = [self.dialect["delimiter"].join(cells)]
        if not "".join(cells).strip("\x1a\ufeff\u3000\xa0 \t,;") or self._is_header(cells):
            return
        if UNDECODED in text:
            batch.reject(line, *self._source.undecodable(text))
        elif len(cells) < self._fewest or "".join(cells[width:]).strip():
            batch.reject(line, text.encode(), f"the header has {width} cells, but the row has {len(cells)}")
        else:
            batch.records.append(dict(zip(self._keys, cells + [""] * width, strict=False)))
            batch.lines.append(line)

    def _add_misquoted(self, text: str, line: int, batch: Batch) -> None:
        """A line such as `1,"双减"落地,正文` is from a program that never quotes, if its cells add up."""
        cells = text.rstrip("\r\n").split(self.dialect["delimiter"])
        if UNDECODED in text or (len(cells) == len(self._keys) and all(c.count('"') % 2 == 0 for c in cells)):
            self._add_odd(cells, text, line, batch)
        else:
            batch.reject(line, text.encode(), "a quotation mark is not closed, or not doubled inside a cell")

    def _is_header(self, cells: list[str]) -> bool:
        """Crawlers that append to a file write the header again."""
        return len(cells) > 1 and cells[1:] == self.header.cells[1:] and self.header.cells[0] in cells[0]

    def _head(self, dialect: dict[str, Any]) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows += islice(csv.reader(io.StringIO(self._source.head_text, ""), **dialect), SEARCHED_ROWS)
        return rows


def _merit(header: Header) -> tuple[int, bool, int, int]:
    return header.roles, len(header.cells) > 1, -header.position, len(header.cells)
