"""A saved web page, or a folder of them at any depth, in the order of their names."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from newsdedup.errors import BadRecordError, NewsdedupError
from newsdedup.files.batch import Batch, Row
from newsdedup.files.source import BAD_GZIP, PAGE_NAME, UNDECODED, Source
from newsdedup.records.pages import extract
from newsdedup.records.reading import MAX_MARKUP
from newsdedup.settings.reading import ReadingSettings

_PAGES_A_BATCH = 20
_UNREADABLE: tuple[type[Exception], ...] = (BadRecordError, OSError, *BAD_GZIP)


def read(source: Source, settings: ReadingSettings) -> Iterator[Batch]:
    paths = find_pages(source.path) if source.is_folder else [source.path]
    if not paths:
        raise NewsdedupError(f"{source.name} holds no HTML pages; name other files one by one")
    for start in range(0, len(paths), _PAGES_A_BATCH):
        batch = Batch(source.name, progress=min(1, (start + _PAGES_A_BATCH) / len(paths)))
        for number, path in enumerate(paths[start : start + _PAGES_A_BATCH], start + 1):
            page = Source(path, settings.encoding) if source.is_folder else source
            try:
                batch.records.append(_record(page))
                batch.lines.append(number)
            except _UNREADABLE as error:
                batch.bad.append(Row(page.name, number, {"id": page.name}, None, str(error)))
        yield batch


def find_pages(folder: Path) -> list[Path]:
    """2.html comes before 10.html. The frames that a browser saves in `NAME_files` are not pages."""
    return sorted(
        (
            path
            for path in folder.rglob("*")
            if PAGE_NAME.fullmatch(path.name) and path.is_file() and not _is_a_frame(path)
        ),
        key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()),
    )


def _is_a_frame(path: Path) -> bool:
    page = str(path.parent).removesuffix("_files")
    return page != str(path.parent) and any(Path(page + suffix).is_file() for suffix in (".html", ".htm"))


def _record(source: Source) -> dict[str, Any]:
    with source.open_text() as stream:
        text = stream.read(MAX_MARKUP + 1)
    if len(text) > MAX_MARKUP:
        raise BadRecordError(f"the page is longer than the limit of {MAX_MARKUP:,} characters")
    if text.count(UNDECODED) > 20:  # sites do cut a teaser in the middle of a character
        raise BadRecordError(source.undecodable("")[1])
    page = extract(re.sub(UNDECODED + r"\\x..", "", text))
    return {"id": source.name, "title": page.title, "content": page.content, "published_at": page.published}
