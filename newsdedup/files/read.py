"""Picks the reader for an input, and checks that what it reads looks like articles."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from statistics import median

from newsdedup.errors import NewsdedupError
from newsdedup.files.batch import Batch, Row
from newsdedup.files.source import BAD_GZIP, PAGE_NAME, Source
from newsdedup.records.fields import list_fields, make_plan
from newsdedup.records.markup import is_page
from newsdedup.settings.reading import ReadingSettings

EXTENSIONS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".jl": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
}
_READERS = {"tsv": "csv", "jsonl": "json"}  # the others have a module of their own name
_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_UNREAD = {b"%PDF-": "PDF", b"\x28\xb5\x2f\xfd": "Zstandard", b"\xfd7zXZ": "xz", b"BZh91AY": "bzip2"}
_UNREAD |= {b"7z\xbc\xaf": "7-Zip", b"Rar!\x1a": "RAR", b"SQLite format 3": "SQLite", b"<?xml": "XML"}
_JSON = re.compile(r'\s*(\[\s*(\]\s*$|["{].*?["}]\s*[:,\]])|\{\s*["}])', re.S)


def read_records(
    paths: Iterable[str | os.PathLike[str]],
    settings: ReadingSettings | None = None,
    column: str | None = None,
) -> Iterator[Row]:
    """Every row of the inputs, in order; "-" is standard input. A bad row has an `error`.

    Raises NewsdedupError if a whole file is unusable. For a table of something other than articles, such
    as labels, name one `column` that its header has.
    """
    settings = settings or ReadingSettings()
    if column:
        settings = replace(settings, field=(("content", column),), scope_field=None)
    for path in paths:
        with Source(path, settings.encoding) as source:
            for batch in read_batches(source, settings):
                yield from batch.rows()


def read_batches(source: Source, settings: ReadingSettings) -> Iterator[Batch]:
    checked = False
    try:
        kind = format_of(source, settings)
        for batch in import_module(f"newsdedup.files.readers.{_READERS.get(kind, kind)}").read(
            source, settings
        ):
            if batch.records and not checked:
                _check_fields(batch, settings)
                checked = True
            yield batch
    except BAD_GZIP:
        raise NewsdedupError(f"{source.name}: the gzip data is cut short or damaged") from None
    except (OSError, UnicodeError) as error:
        raise NewsdedupError(f"{source.name}: {getattr(error, 'strerror', None) or error}") from None


def extension(path: str | os.PathLike[str]) -> str:
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]  # noqa: PTH122


def format_of(source: Source, settings: ReadingSettings) -> str:
    """A file's first bytes count for more than its name: an `.xls` is often a TSV, a `.txt` anything."""
    if source.is_folder:
        return "html"
    if settings.format:
        return settings.format
    if signed := [kind for start, kind in _SIGNATURES.items() if source.head.startswith(start)]:
        return signed[0]
    suffix = extension(source.path)
    if suffix not in (".xlsx", ".parquet", ".pq") and suffix in EXTENSIONS:
        return EXTENSIONS[suffix]
    if PAGE_NAME.fullmatch(source.path.name) or is_page(source.head_text):
        return "html"
    if unread := [kind for start, kind in _UNREAD.items() if source.head.startswith(start)]:
        raise NewsdedupError(f"{source.name}: {unread[0]} files cannot be read; unpack or convert it first")
    if _JSON.match(source.head_text):
        return "json"
    from newsdedup.files.readers.csv import looks_like_table

    if looks_like_table(source, settings):
        return "csv"
    if source.head and "\0" in source.head_text and suffix not in EXTENSIONS:
        raise NewsdedupError(f"{source.name}: this is neither text nor a table")
    return EXTENSIONS.get(suffix, "lines")


def _check_fields(batch: Batch, settings: ReadingSettings) -> None:
    """Stops at a mistake that would spoil a whole file, judging by its first records."""
    names = batch.columns()
    plan, seen = make_plan(names, settings), f"the fields seen are {list_fields(names)}"
    for role, name in (*settings.field, ("scope", settings.scope_field)):
        if name and not getattr(plan, role):
            raise NewsdedupError(f"{batch.file} has no field {name!r}; {seen}")
    if not plan.has_text:
        raise NewsdedupError(f"{batch.file} has no title or content: give --field content=NAME; {seen}")
    if plan.content or "content" in dict(settings.field):
        return
    # Judged by their titles alone, different articles would be dropped.
    for name in [name for name in names if name not in plan.roles().values()]:
        texts = [text for record in batch.records if isinstance(text := record.get(name), str) and text]
        if texts and median(0 if text.startswith(("http", "{", "[")) else len(text) for text in texts) > 50:
            raise NewsdedupError(
                f"{batch.file} has no field known as the content, but {name!r} holds long text: give "
                f"--field content={name}, or --field content= to compare titles alone; {seen}"
            )
