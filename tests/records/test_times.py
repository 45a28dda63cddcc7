from datetime import datetime

import pytest

from newsdedup.records.times import TimeReader


def beijing(text):
    return datetime.fromisoformat(text + "+08:00").timestamp()


CRAWLED = beijing("2024-03-05T11:30")
read = TimeReader("Asia/Shanghai").read


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05T08:30:00+08:00",
        "2024-03-05T00:30:00.000Z",
        "2024-03-05 08:30",
        "2024-03-05 00:30:00 UTC",
        "2024-03-05 08:30:00 +0800 CST",
        "2024-3-4 19:30 -05:00",
        "2024/3/5 8:30",
        "2024/3/5 8:30 AM",
        "2024.03.05 08:30:00",
        "2024年3月5日08:30",
        "2024年03月05日 星期二 上午8点30分",
        "发布时间：２０２４年３月５日 ０８：３０ 来源：临江日报",
        "1709598600",
        "1709598600.0",
        "1709598600000",
        "1709598600000000000",
        "202403050830",
        "20240305083000",
        "45356.354166666664",
        "Tue, 05 Mar 2024 00:30:00 GMT",
        "Tue Mar 05 08:30:00 +0800 2024",
        "Tue Mar 05 2024 08:30:00 GMT+0800 (中国标准时间)",
        "Tue Mar 05 08:30:00 CST 2024",
        "March 4, 2024 7:30 pm EST",
        "3小时前",
        "三小时前",
        "180分钟前",
        "3 hours ago",
        "今天 08:30",
        "08:30",
        "03-05 08:30",
        "3月5日 8:30",
    ],
)
def test_one_moment_in_many_spellings(text):
    assert read(text, CRAWLED) == beijing("2024-03-05T08:30")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024/3/5", "2024-03-05T00:00"),
        ("20240305", "2024-03-05T00:00"),
        ("5 Mar 2024", "2024-03-05T00:00"),
        ("25/03/2024", "2024-03-25T00:00"),
        ("3/25/2024 1:05 PM", "2024-03-25T13:05"),
        ("昨天 10:04", "2024-03-04T10:04"),
        ("前天 下午3:00", "2024-03-03T15:00"),
        ("半小时前", "2024-03-05T11:00"),
        ("十二分钟前", "2024-03-05T11:18"),
        ("二十五分钟前", "2024-03-05T11:05"),
        ("刚刚", "2024-03-05T11:30"),
        ("12-31 23:00", "2023-12-31T23:00"),
    ],
)
def test_other_moments(text, expected):
    assert read(text, CRAWLED) == beijing(expected)


@pytest.mark.parametrize(
    "text",
    [
        *("", "unknown", "0", "7", "2024", "2024-13-45", "2024-03-05 25:61", "03/04/2024", "9" * 99),
        *("0001-01-01T00:00:00Z", "1970-01-01 08:00:00", "9999-12-31", "0000-00-00 00:00:00", "page 1000"),
    ],
)
def test_nonsense_placeholders_and_ambiguous_dates_are_no_time(text):
    assert read(text, CRAWLED) is None


def test_a_relative_time_needs_the_crawl_time():
    assert read("3小时前") is None


def test_the_zone_and_the_order_of_a_date_are_settings():
    assert TimeReader("UTC").read("2024-03-05 00:30") == beijing("2024-03-05T08:30")
    assert TimeReader("Asia/Shanghai", "day-first").read("03/04/2024") == beijing("2024-04-03T00:00")
    assert TimeReader("Asia/Shanghai", "month-first").read("3/4/24") == beijing("2024-03-04T00:00")
