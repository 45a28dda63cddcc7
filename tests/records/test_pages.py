import gzip
import json

import pytest
from lxml import html

from newsdedup import BadRecordError, Deduplicator
from newsdedup.files import read_records
from newsdedup.records.pages import extract
from tests.shared import shared

STORY = [
    "临江市青石湾跨江大桥今天上午正式通车。大桥全长4.2公里，双向八车道，设计时速80公里，总投资36亿元。",
    "市交通运输局介绍，大桥通车后，从北岸老城到南岸高新区的车程将由50分钟缩短到15分钟。",
    "公交集团同时开通3条跨江线路，首班车早上6点发车，票价2元。",
]
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in STORY)
LINKS = "".join(f'<li><a href="/{n}">第{n}条热门新闻，点击查看详细内容</a></li>' for n in range(30))
FURNITURE = ("首页", "Copyright", "跟贴", "点击排行", "相关新闻", "微信扫一扫", "ICP备", "举报邮箱")


def page(body, wrapper="main"):
    return f"""<!DOCTYPE html><html><head><title>青石湾大桥通车_本地_临江网</title>
        <meta property="article:published_time" content="2024-03-05T08:30:00+08:00"></head>
        <body><h1>临江网</h1><ul>{LINKS}</ul><div class="{wrapper}"><div>{body}</div></div>
        <div class="footer">版权所有，未经许可，不得转载。</div></body></html>"""


@pytest.mark.parametrize(
    "source",
    [page(BODY), page(BODY, "header"), page(BODY.replace("p>", "section>")), page("<br>".join(STORY))],
    ids=["paragraphs", "misleading class", "sections", "breaks"],
)
def test_a_page_yields_its_article(source):
    assert extract(source) == ("青石湾大桥通车", "\n".join(STORY), "2024-03-05T08:30:00+08:00")


def test_control_characters_do_not_spoil_a_page():
    assert extract(page(f"\x01{STORY[0]}&#8;&#x1f;<p>{STORY[1]}</p>\x0b")).content.split() == STORY[:2]


def test_a_page_past_the_limit_is_refused():
    with pytest.raises(BadRecordError, match="the limit is 50,000"):
        extract(page("字<br>" * 50_000))


def test_a_page_without_an_article_is_refused():
    with pytest.raises(BadRecordError, match="no article"):
        extract("<html><head><title>临江网</title></head><body><script>load()</script></body></html>")


def test_a_page_in_a_field_matches_the_plain_article():
    records = [{"title": "青石湾大桥通车", "content": "\n".join(STORY)}, {"id": "page", "html": page(BODY)}]
    assert [verdict.status for verdict in Deduplicator().add_many(records)] == ["unique", "duplicate"]


def test_a_folder_is_read_in_natural_order_whatever_its_pages_declare(tmp_path):
    (tmp_path / "10.HTM").write_text(page(BODY).replace("<head>", '<head><meta charset="utf-8">'), "gb18030")
    (tmp_path / "2.html.gz").write_bytes(gzip.compress(page(BODY).encode()))
    (tmp_path / "3.html").write_text("")
    (tmp_path / "3_files").mkdir()
    (tmp_path / "3_files" / "advert.html").write_text(page(BODY), "utf-8")
    rows = list(read_records([tmp_path]))
    assert [row.record["id"] for row in rows] == [
        str(tmp_path / n) for n in ("2.html.gz", "3.html", "10.HTM")
    ]
    assert [row.error or row.record["content"] for row in rows] == [
        "\n".join(STORY),
        "the page is empty",
        "\n".join(STORY),
    ]


def test_real_pages_yield_little_but_their_articles_and_none_match():
    records = [row.record for row in read_records([shared("news/pages")])]
    clean = [r for r in records if len(r["content"]) > 100 and not any(w in r["content"] for w in FURNITURE)]
    assert len(records) == 36
    assert len(clean) >= 32
    assert {verdict.status for verdict in Deduplicator().add_many(records)} == {"unique"}


def test_one_article_placed_in_real_sites_pages_matches_itself():
    folder = shared("news/pages")
    index = [json.loads(line) for line in (folder / "index.jsonl").read_text("utf-8").splitlines()]
    sources = [
        gzip.decompress((folder / p["file"]).read_bytes()).decode(p["encoding"], "replace") for p in index
    ]
    mirrors = [_with_story(source) for source in sources]
    verdicts = Deduplicator().add_many(
        {"id": n, "title": "青石湾大桥通车", "html": m} for n, m in enumerate(mirrors)
    )
    assert sum(verdict.status == "duplicate" for verdict in verdicts) >= 32


def _with_story(source):
    """The page with the story in the smallest element that held most of its own article."""
    lines = ["".join(line.split()) for line in extract(source).content.split("\n") if len(line) > 15]
    tree = html.document_fromstring(source.encode(), html.HTMLParser(encoding="utf-8"))
    holder = tree
    for element in tree.iter("div", "article", "td"):
        if len(element.text_content()) < len(holder.text_content()):
            text = "".join(element.text_content().split())
            holder = element if sum(line in text for line in lines) > 0.6 * len(lines) else holder
    holder.text, holder[:] = None, html.fragments_fromstring(BODY)
    return html.tostring(tree, encoding="unicode")
