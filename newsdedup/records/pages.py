"""Finds the article in a whole web page."""

from typing import NamedTuple

import trafilatura


class Page(NamedTuple):
    title: str
    content: str


def extract(html: str) -> Page:
    return Page("", trafilatura.extract(html, include_comments=False) or "")
