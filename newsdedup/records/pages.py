"""Finds the article in a whole web page."""

from typing import NamedTuple

import trafilatura


class Page(NamedTuple):
    title: str
    content: str
    published: str | None = None


def extract(html: str) -> Page:
    return Page("", trafilatura.extract(html, include_comments=False) or "")
