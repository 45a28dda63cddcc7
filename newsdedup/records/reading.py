"""Turns a crawler's record into an article."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from newsdedup.errors import BadRecordError
from newsdedup.records.article import Article
from newsdedup.settings.reading import ReadingSettings


class ArticleReader:
    def __init__(self, settings: ReadingSettings) -> None:
        self._settings = settings

    def read(self, record: Mapping[str, Any] | str, key: str | None = None) -> Article:
        """Raises BadRecordError. `key` is an id that overrides the record's own."""
        if isinstance(record, str):
            record = {"content": record}
        title, content = record.get("title") or "", record.get("content") or ""
        if not (title or content):
            raise BadRecordError("the record has no title and no content")
        time = record.get("published_at")
        name = key or record.get("id") or hashlib.sha256(f"{title}{content}{time}".encode()).hexdigest()[:16]
        published = datetime.fromisoformat(time).timestamp() if time else None
        scope = str(record.get(self._settings.scope_field or "", ""))
        return Article(str(name), title, content, record.get("source") or "", published, scope)
