"""A kept id that comes again."""

import pytest

from newsdedup import Deduplicator
from tests.engine.invented import BODY, TITLE, DictStore, edited, record, second_verdict


def again(first, second):
    return second_verdict(first, second | {"id": "a"})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ("阅读量：1024", "阅读量：2048"),
        ("阅读 1024 点赞 12", "阅读 2048 点赞 31"),
        ("更新时间：2026-03-02 10:05", "更新时间：2026-03-02 11:30"),
        ("3小时前", "5小时前"),
        ("", "责任编辑：王五"),
        ("责任编辑：王五", ""),
        ("相关阅读\n某地举办马拉松\n冬季如何养生", "相关阅读\n某地举办灯会\n十道家常菜"),
    ],
)
def test_page_noise_is_a_recrawl(before, after):
    verdict = again(record(content=f"{BODY}\n{before}"), record(content=f"{BODY}\n{after}"))
    assert (verdict.status, verdict.reason, verdict.duplicate_of) == ("duplicate", "recrawl", "a")


@pytest.mark.parametrize(
    "correction",
    [
        edited("四分钟", "五分钟"),
        edited("周女士", "李女士"),
        edited("昨日", "今日"),
        edited("已经", "尚未"),
        edited("起步两元，全程七元", "起步七元，全程两元"),
        edited("期间没有发生地面沉降事故。", ""),
        record(TITLE.replace("一期", "二期")),
        record(content=BODY + "运营方表示，首周可以免费试乘。"),
        record("海东队客场两球取胜", ""),
    ],
    ids=["figure", "name", "day", "negation", "swap", "retraction", "title", "addition", "everything"],
)
def test_a_correction_is_a_revision(correction):
    verdict = again(record(), correction)
    assert (verdict.status, verdict.reason, verdict.group) == ("unique", "revision", "a")


@pytest.mark.parametrize("change", ["鑫", "不{}"])
def test_one_character_anywhere_is_a_revision(change):
    for i, char in enumerate(BODY):
        if char not in "，。":
            corrected = BODY[:i] + change.format(char) + BODY[i + 1 :]
            assert again(record(), record(content=corrected)).reason == "revision", corrected


def test_only_the_latest_version_counts_however_many_there_were():
    versions = [edited("七元", f"{fare}元", id="a") for fare in (*range(10, 20), 10, 10)]
    reasons = [verdict.reason for verdict in Deduplicator().add_many(versions)]
    assert reasons == ["new", *["revision"] * 10, "recrawl"]


@pytest.mark.parametrize("restart", [False, True])
def test_a_revision_replaces_the_earlier_text(restart):
    store = DictStore()
    dedup = Deduplicator(state=store)
    dedup.add_many([record(id="a"), record("海东队客场两球取胜", "", id="a")])
    dedup = Deduplicator(state=store) if restart else dedup
    assert dedup.add(record(id="b")).status == "unique"
    assert dedup.add(record("海东队客场两球取胜", "", id="c")).duplicate_of == "a"


def test_an_id_that_was_only_dropped_is_judged_afresh():
    articles = [record(id="a"), record(id="b"), record(id="b"), record("海东队客场两球取胜", "", id="b")]
    verdicts = Deduplicator().add_many(articles)
    assert [(v.reason, v.duplicate_of) for v in verdicts[1:]] == [("exact", "a")] * 2 + [("new", None)]
