"""Invented runs, with verdicts written out so that the tests do not depend on the judge."""

import json
import re
from datetime import datetime

from newsdedup.records.article import Article
from newsdedup.records.verdict import Verdict
from newsdedup.report import Report

NOON = datetime.fromisoformat("2026-03-05T12:00+08:00").timestamp()
FERRY = "青屿港今晨起恢复通航，首班客轮载着320名旅客驶往对岸。"
LIBRARY = "市图书馆新馆周六开放，设有少儿阅览区和通宵自习室。"


def kept(id, content, reason="new", source="", hours=0, scope="", **verdict):
    published = None if hours is None else NOON + 3600 * hours
    status = "duplicate" if "duplicate_of" in verdict else "unique"
    return Article(id, "", content, source, published, scope), Verdict(id, status, reason, **verdict)


def dropped(id, content, of, reason="copy", score=0.99, **more):
    return kept(id, content, reason, duplicate_of=of, score=score, **more)


def html_of(*rows, name="news.csv", rejected=0):
    report = Report(name)
    for start in range(0, len(rows), 1000):
        report.add(*zip(*rows[start : start + 1000], strict=True))
    return report.html(rejected)


def pairs_in(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html, re.S)[1])


DAY = [
    kept("a", FERRY, source="港城日报"),
    kept("b", LIBRARY, source="晚报", hours=1),
    dropped("c", FERRY, "a", "exact", source="快讯网", hours=2),
    dropped("d", FERRY + "（完）", "a", source="快讯网", hours=3),
    dropped(
        "e",
        "新图书馆周六迎客，City Library 可通宵自习。",
        "b",
        "rewrite",
        0.8,
        unsure=True,
        source="港城日报",
        hours=4,
    ),
    kept(
        "f",
        FERRY.replace("320", "450") + "码头已经增开两个售票窗口并延长服务时间。",
        "update",
        "晚报",
        5,
        updates="a",
        score=0.1,
    ),
]
