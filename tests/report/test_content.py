"""What goes on the page when a run is too large, or its times are odd."""

import gzip
import json
import tracemalloc
from zoneinfo import ZoneInfo

import pytest

from newsdedup import Deduplicator
from newsdedup.report import Report, pairs
from newsdedup.report.chart import MOST_BARS, chart
from newsdedup.report.journal import Journal
from tests.report.runs import FERRY, LIBRARY, dropped, html_of, kept, pairs_in
from tests.shared import shared


def chart_of(hours):
    journal = Journal()
    journal.add(*zip(*(kept(str(i), FERRY, hours=hour) for i, hour in enumerate(hours)), strict=True))
    return chart(journal, ZoneInfo("Asia/Shanghai"))


def plain(side):
    return "".join(text for text, _ in side["body"])


@pytest.mark.parametrize("span", [0, 1, 30, 24 * 21, 24 * 400, 24 * 365 * 30])
def test_every_article_is_in_one_bar(span):
    drawn = chart_of([span * i / 199 for i in reversed(range(200))])
    assert sum(bar.kept for bar in drawn.bars) == 200 and len(drawn.bars) <= MOST_BARS


def test_days_start_at_local_midnight_and_strays_do_not_flatten_the_chart():
    drawn = chart_of([*range(24 * 30), -24 * 365 * 50, 24 * 365 * 70, None])
    assert (drawn.step, drawn.left_out) == ("a day", 3)
    assert [(bar.label, bar.kept) for bar in drawn.bars[:2]] == [("2026-03-05", 12), ("2026-03-06", 24)]


def test_without_times_the_chart_follows_the_input():
    drawn = chart_of([None] * 200 + [0])
    assert (drawn.step, sum(bar.kept for bar in drawn.bars)) == ("6 articles", 201)


def test_a_pair_shows_the_version_and_scope_that_it_was_judged_against():
    html = html_of(
        kept("a", FERRY),
        kept("a", "another desk's", scope="other"),
        dropped("b", FERRY, "a"),
        kept("a", LIBRARY, "revision", updates="a"),
        dropped("c", LIBRARY, "a"),
    )
    assert {pair["new"]["id"]: plain(pair["earlier"]) for pair in pairs_in(html)} == {
        "b": FERRY,
        "a": FERRY,
        "c": LIBRARY,
    }


def test_a_full_page_keeps_the_closest_calls_of_every_reason(monkeypatch):
    monkeypatch.setattr(pairs, "PAGE_BYTES", 20_000)
    copies = [dropped(f"c{i}", FERRY, "a", score=0.9 - i / 1000, unsure=True) for i in range(300)]
    shown = pairs_in(html_of(kept("a", FERRY), *copies, dropped("rare", FERRY, "a", "excerpt")))
    assert 10 < len(shown) < 100
    assert (shown[0]["new"]["id"], shown[-1]["new"]["id"]) == ("c299", "rare")


def test_a_change_at_the_end_of_a_long_article_is_shown():
    long = "".join(chr(0x4E00 + i * i % 9973) + "。" * (i % 20 == 19) for i in range(20_000))
    (pair,) = pairs_in(html_of(kept("a", long), kept("b", long + FERRY, "update", updates="a")))
    assert plain(pair["new"]).endswith(FERRY) and len(plain(pair["new"])) < 2 * pairs.SIDE


def test_texts_are_not_held_in_memory():
    report = Report()
    tracemalloc.start()
    for batch in range(20):
        report.add(*zip(*(kept(f"{batch}-{i}", f"{i}{FERRY * 20}") for i in range(500)), strict=True))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 500_000  # of 12 MB


def test_the_page_for_three_weeks_of_wires_is_under_5_mb():
    dedup, report = Deduplicator(window="7d"), Report()
    with gzip.open(shared("news/streams/wires.jsonl.gz")) as lines:
        articles = [dedup.reader.read(json.loads(line)) for line in lines]
    report.add(articles, dedup.decide(articles))
    html = report.html()
    assert len(html.encode()) < 5_000_000 and len(pairs_in(html)) > 1000
