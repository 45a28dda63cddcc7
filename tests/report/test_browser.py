"""The page as a reader meets it, in Chromium."""

import pytest

from tests.report.runs import DAY, FERRY, dropped, html_of, kept

pytestmark = pytest.mark.xdist_group("browser")


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def reasons_shown(page):
    return [text.partition(": ")[2] for text in texts(page, ".pair .tag:first-child")]


def test_the_overview_counts_the_run(show):
    page = show(html_of(*DAY, rejected=2))
    assert texts(page, "#totals div") == [
        "articles 6",
        "kept 3",
        "dropped 3",
        "duplicate rate 50.0%",
        "unsure 1",
        "rejected 2",
    ]
    assert texts(page, "#flows tr") == ["快讯网 repeats 港城日报 2", "港城日报 repeats 晚报 1"]
    assert texts(page, "#groups summary b") == ["2×", "1×"]
    assert page.locator('.bar[title="2026-03-05 14:00: 0 kept, 1 dropped"] .dropped').is_visible()
    page.locator("#groups summary").first.click()
    assert texts(page, "#groups li:visible .line") == [FERRY, FERRY + "（完）"]


def test_pairs_stand_side_by_side_with_their_differences_marked(show):
    page = show(html_of(*DAY))
    assert reasons_shown(page)[0] == "rewrite"  # the unsure one
    earlier, new = page.locator(".pair", has_text="kept: update").locator(".side").all()
    assert earlier.bounding_box()["y"] == new.bounding_box()["y"]
    assert earlier.locator("p.text").inner_text() == FERRY
    assert "320" in texts(earlier, ".figure")[0] and "450" in texts(new, ".figure")[0]
    assert "恢复通航" in texts(new, ".shared")[0] and "售票窗口" in "".join(texts(new, ".new"))


def test_search_and_filter_work_together(show):
    page = show(html_of(*DAY))
    page.fill("#search", "ＣＩＴＹ 晚报")
    assert reasons_shown(page) == ["rewrite"]
    page.fill("#search", "载着450名")  # across marked passages
    assert reasons_shown(page) == ["update"]
    assert page.evaluate("[...CSS.highlights.get('hit')].map(String)") == ["载着450名"]
    page.fill("#search", "客轮")
    page.click("button[value=exact]")
    assert reasons_shown(page) == ["exact"]
    page.click("button[value=unsure]")
    assert texts(page, "#pairs") == ["No pairs to show."]
    page.fill("#search", "")
    assert texts(page, "#status") == ["1 of 4 pairs, unsure ones first."]


def test_more_pairs_come_on_request(show):
    page = show(html_of(kept("a", FERRY), *(dropped(str(i), FERRY, "a") for i in range(30))))
    assert len(reasons_shown(page)) == 25
    page.click("#more")
    assert len(reasons_shown(page)) == 30 and not page.is_visible("#more")


def test_text_stays_text(show):
    text = "</script><!--<script>\"'><b id=bold>{{ 7 * 7 }}</b>&amp;\u2028"
    rows = [kept(text, text, source=text), dropped(text + "2", text, text, source=text + "2")]
    for article, _ in rows:
        article.title = text
    page = show(html_of(*rows, name=text))
    assert page.locator("#bold").count() == 0
    assert page.locator(".pair .text").all_text_contents() == [text] * 4
    for place in ("h1", "#groups summary .line", "#flows .wide", ".about"):
        assert text in page.locator(place).first.text_content()


def test_long_text_fits_a_phone(show):
    word = "x" * 300
    page = show(
        html_of(kept(word, word, source=word), dropped("b", word, word, source=word), *DAY, name=word)
    )
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_an_empty_run_has_a_page(show):
    assert texts(show(html_of()), "#pairs") == ["No pairs to show."]


def test_an_original_from_an_earlier_run_is_named(show):
    page = show(html_of(dropped("b", FERRY, "yesterday")))
    assert texts(page, ".side")[0] == "Earlieryesterday kept by an earlier run"
