"""Puts the report's parts on one page that needs no other file and no network."""

import base64
import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.resources import files
from zoneinfo import ZoneInfo

import jinja2

from newsdedup.errors import NewsdedupError
from newsdedup.records.article import Article
from newsdedup.records.verdict import Verdict
from newsdedup.report import overview
from newsdedup.report.chart import chart
from newsdedup.report.journal import Journal
from newsdedup.report.pairs import local_time, pairs_json

_ASSETS = files("newsdedup.report") / "assets"


class Report:
    """Takes a run batch by batch, then writes its page. `name` says what was read."""

    def __init__(self, name: str = "", zone: str = "Asia/Shanghai") -> None:
        self._name, self._zone = name, ZoneInfo(zone)
        self._journal = Journal()

    def add(self, articles: Sequence[Article], verdicts: Sequence[Verdict]) -> None:
        with _naming_disk_errors():
            self._journal.add(articles, verdicts)

    def html(self, rejected: int = 0) -> str:
        """The page. `rejected` counts the records that never became articles."""
        jinja = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
        jinja.filters |= {"n": "{:,}".format, "time": partial(local_time, zone=self._zone)}
        journal, script = self._journal, _asset("script.js")
        with _naming_disk_errors():
            return jinja.from_string(_asset("page.html")).render(
                name=self._name,
                zone=self._zone,
                rejected=rejected,
                reasons=overview.reasons(journal),
                flows=overview.flows(journal),
                groups=overview.groups(journal),
                chart=chart(journal, self._zone),
                judged=journal.rows("SELECT count(earlier) FROM verdicts")[0][0],
                pairs=pairs_json(journal, self._zone),
                style=_asset("style.css"),
                script=script,
                script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


@contextmanager
def _naming_disk_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise NewsdedupError(f"the report's temporary file (TMPDIR says where): {error}") from None
