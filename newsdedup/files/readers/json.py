"""JSON Lines, a JSON array, objects one after another, or one object around a list of articles."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from newsdedup.errors import BadRecordError
from newsdedup.files.batch import BATCH_BYTES, BATCH_ROWS, Batch
from newsdedup.files.source import UNDECODED, Source
from newsdedup.records.fields import make_plan
from newsdedup.records.jsonl import parse_record
from newsdedup.settings.reading import ReadingSettings

_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_A_WHOLE_LINE = re.compile(r"^\{.*\}[ \t\r]*$", re.M)
_decode_first = json.JSONDecoder().raw_decode

Value = tuple[int, str, Any]
"""Its first line, its text, and what that parses to: None if it is broken."""


def read(source: Source, settings: ReadingSettings) -> Iterator[Batch]:
    if settings.format == "jsonl" or _is_a_record_a_line(source.head_text.strip(), source):
        return _read_lines(source)
    return _read_values(source, settings)


def _is_a_record_a_line(head: str, source: Source) -> bool:
    first, _, rest = head.partition("\n")
    if re.match(r"\[\s*([{\]\"]|$)", head) and (not first.rstrip().endswith("]") or not rest):
        return False
    if not rest:  # one long line is a long record, or a whole document
        return "\r" in first or ".jsonl" in source.path.suffixes
    return first.rstrip()[-1] not in "{[" and bool(_A_WHOLE_LINE.search(head))


def _read_lines(source: Source) -> Iterator[Batch]:
    as_bytes = source.encoding == "utf-8" and (b"\n" in source.head or b"\r" not in source.head)
    stream: IO[Any] = source.open() if as_bytes else source.open_text()
    with stream:
        first = 1
        while lines := stream.readlines(BATCH_BYTES):
            raws = lines if as_bytes else [line.encode(errors="surrogatepass") for line in lines]
            yield _parse(source, enumerate(raws, first))
            first += len(lines)


def _parse(source: Source, numbered: Iterable[tuple[int, bytes]]) -> Batch:
    raws: list[bytes] = []
    batch = Batch(source.name, raws=raws)
    for line, raw in numbered:
        try:
            batch.records.append(parse_record(raw))
        except BadRecordError as error:
            if UNDECODED.encode(errors="surrogatepass") in raw and source.encoding != "utf-8":
                batch.reject(line, *source.undecodable(raw.decode(errors="surrogatepass")))
            elif raw.strip(b" \t\r\n\x1a\xef\xbb\xbf"):
                batch.reject(line, raw, str(error))
        else:
            batch.lines.append(line)
            raws.append(raw)
    batch.progress = source.progress
    return batch


def _read_values(source: Source, settings: ReadingSettings) -> Iterator[Batch]:
    with source.open_text() as stream:
        values = _split(stream)
        if source.head_text.lstrip().startswith("{"):
            values = (inner for value in values for inner in _unwrap(value, settings))
        numbered = ((line, _as_one_line(text, value)) for line, text, value in values)
        while chunk := list(islice(numbered, BATCH_ROWS)):
            yield _parse(source, chunk)


def _split(stream: IO[str]) -> Iterator[Value]:
    """The values inside the outer brackets, holding little more than one in memory.

    Brackets and commas between values are not checked: Scrapy leaves an array open when it is stopped,
    and appends a second one when it is run again.
    """
    text, position, line, ended = "", 0, 1, False
    while True:
        start = _BETWEEN.match(text, position).end()  # type: ignore[union-attr]
        try:
            value, end = _decode_first(text, start)
        except (ValueError, RecursionError) as error:
            # A fault on the last line read may only be where the reading stopped.
            unfinished = not ended and text.find("\n", getattr(error, "pos", start)) < 0
            value, end = None, len(text) if unfinished else _next_object(text, start)
        if end == len(text) and not ended:
            more = stream.read(max(BATCH_BYTES, len(text) - position))
            text, position, ended = text[position:] + more, 0, not more
            continue
        if start == len(text):
            return
        line += text.count("\n", position, start)
        yield line, text[start:end], value
        line, position = line + text.count("\n", start, end), end


def _next_object(text: str, broken: int) -> int:
    """After a broken value, reading goes on at the next `{` that starts a line and is indented no deeper."""
    indent = broken - text.rfind("\n", 0, broken) - 1
    found = re.compile(rf"\n[ \t]{{0,{min(indent, 100)}}}\{{").search(text, broken)
    return found.start() if found else len(text)


def _unwrap(found: Value, settings: ReadingSettings) -> list[Value]:
    """The articles in an answer such as {"status": "ok", "data": {"items": [...]}}; else the value itself."""
    line, _, value = found
    level = [value] if isinstance(value, dict) and not make_plan(value, settings).content else []
    while level:
        members = [member for holder in level for member in holder.values()]
        lists = [
            items for items in members if isinstance(items, list) and items and isinstance(items[0], dict)
        ]
        if articles := [item for items in lists if make_plan(items[0], settings).has_text for item in items]:
            return [(line, json.dumps(article, ensure_ascii=False), article) for article in articles]
        level = [member for member in members if isinstance(member, dict)]
    return [found]


def _as_one_line(text: str, value: Any) -> bytes:
    if isinstance(value, str):  # an array of plain texts
        text = f'{{"content":{text}}}'
    elif value is not None and ("\n" in text or "\r" in text):
        text = "".join(part.strip() for part in text.replace("\r", "\n").split("\n"))
    return text.encode(errors="surrogatepass")
