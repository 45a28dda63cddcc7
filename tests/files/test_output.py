import csv
import json
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsdedup.files import read_records, write_table
from tests.files.conftest import read_jsonl, write_jsonl

HEADER = ["", "id", "title", "note", "note"]
ROWS = [
    ["0", "00123", "青石湾大桥通车", ' 引号"，逗号,分号;\t制表 ', "两行\r\n文字\x0b"],
    ["1", "12345678901234567890", "图书馆新馆开放", "长" * 30_000, "-5.0"],
    ["2", "1e5", "女排夺得联赛冠军", "<r>&</r>", "https://a.example/_x000D_"],
]
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1+1", "＝1+1"]


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def write_csv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.mark.parametrize("kind", ["csv", "tsv", "csv.gz", "json", "jsonl.gz", "parquet", "xlsx"])
def test_every_value_comes_back_through_every_format(run, kind):
    write_csv("a.csv", [HEADER, *ROWS])
    assert run(f"a.csv --unique u.{kind} --duplicates d.{kind}")[0] == 0
    assert run(f"u.{kind} d.{kind} --unique back.csv")[0] == 0
    header, *rows = read_csv("back.csv")
    assert [row[:5] for row in rows] == ROWS
    assert header[:5] == (HEADER if kind in ("csv", "tsv", "csv.gz", "xlsx") else [*HEADER[:4], "note.1"])
    assert header[5:9] == ["dedup_id", "dedup_status", "dedup_reason", "dedup_duplicate_of"]
    assert header.count("dedup_id") == 1


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(*[st.text('a中 ,;"\t\r\n')] * 2), max_size=4))
def test_the_csv_module_reads_what_was_written(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    write_table(path, [{"a": a, "b": b} for a, b in rows], ["a", "b"])
    assert read_csv(path) == [["a", "b"], *map(list, rows)]


def test_formulas_stay_text(tmp_path):
    rows = [{"=head": text} for text in [*FORMULAS, "-5", "+3.2%", "-", "a=b", "\t正文"]]
    write_table(tmp_path / "a.csv", rows)
    write_table(tmp_path / "a.xlsx", rows)
    expected = [f"'{text}" for text in ["=head", *FORMULAS]] + ["-5", "+3.2%", "-", "a=b", "\t正文"]
    assert [row[0] for row in read_csv(tmp_path / "a.csv")] == expected
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [(cell.data_type, cell.value) for cell in cells[1:]] == [("s", row["=head"]) for row in rows]


def test_json_lines_come_back_byte_for_byte(run):
    line = '{"title":"\\u5927桥通车",  "n": 1.10, "big": 123456789012345678901234567890, "x": NaN'
    Path("a.jsonl").write_text(line + "}\n", "utf-8")
    run("a.jsonl --unique u.jsonl")
    assert Path("u.jsonl").read_text("utf-8").startswith(line + ',"dedup":{')


def test_parquet_keeps_its_types(run):
    table = pa.table(
        {
            "id": pa.array([2**62, None]),
            "title": pa.array(["大桥通车", "女排夺冠"], pa.large_string()),
            "source": pa.array(["甲", "甲"]).dictionary_encode(),
            "time": pa.array([1709598600_000000001, None], pa.timestamp("ns", "UTC")),
            "price": pa.array([Decimal("1.10"), None]),
            "more": pa.array([{"tags": ["a"], "raw": b"\xff"}, None]),
            "view": pa.array(["a", None], pa.string_view()),
        }
    )
    pq.write_table(table, "a.parquet")
    assert run("a.parquet --unique u.parquet --duplicates d.parquet")[0] == 0
    assert pq.read_table("u.parquet").select(table.column_names).equals(pq.read_table("a.parquet"))
    assert pq.read_schema("d.parquet") == pq.read_schema("u.parquet")
    assert [run(f"a.parquet --unique u.{kind}")[0] for kind in ("csv", "xlsx", "jsonl")] == [0, 0, 0]
    assert read_jsonl("u.jsonl")[0]["time"] == "2024-03-05T00:30:00Z"


def test_pandas_gets_its_own_types_back(run):
    frame = pd.DataFrame({"title": ["大桥通车", "大桥通车", "女排夺冠"], "n": pd.array([2**62 + 1, 1, None])})
    frame.to_parquet("a.parquet")
    run("a.parquet --unique u.parquet")
    assert pd.read_parquet("u.parquet")["n"].tolist() == [2**62 + 1, pd.NA]


def test_a_sheet_keeps_numbers_and_dates_that_it_can_hold(tmp_path):
    row = {"n": 7, "x": 1.5, "yes": True, "day": date(2024, 3, 5), "at": datetime(2024, 3, 5, 8, 30)}
    write_table(tmp_path / "a.xlsx", [row | {"id": 2**62, "utc": datetime(2024, 3, 5, tzinfo=UTC)}])
    (found,) = read_records([tmp_path / "a.xlsx"], column="n")
    assert found.record == row | {"id": str(2**62), "utc": "2024-03-05 00:00:00+00:00"}


def test_a_cell_too_long_for_a_sheet_is_not_cut(run):
    write_jsonl("a.jsonl", [{"content": "字" * 40_000}])
    status, said = run("a.jsonl --unique u.xlsx")
    assert (status, Path("u.xlsx").exists()) == (2, False)
    assert "'content' in a.jsonl, line 1 has 40,000 characters" in said


def test_columns_that_appear_or_change_late_are_kept(run):
    write_jsonl("a.jsonl", [{"title": "大桥通车", "n": 1, "big": 2**62 + 1, "mixed": 1, "f": "=1"}])
    write_jsonl("b.jsonl", [{"late": {"a": [1]}, "title": "女排夺冠", "n": 1.5, "big": 0.5, "mixed": "x"}])
    run("a.jsonl b.jsonl --unique u.csv")
    assert [row[:6] for row in read_csv("u.csv")] == [
        ["title", "n", "big", "mixed", "f", "late"],
        ["大桥通车", "1", str(2**62 + 1), "1", "'=1", ""],
        ["女排夺冠", "1.5", "0.5", "x", "", '{"a":[1]}'],
    ]
    run("a.jsonl b.jsonl --unique u.parquet")
    assert pq.read_table("u.parquet").select(["n", "big", "mixed", "late"]).to_pydict() == {
        "n": [1, 1.5],
        "big": [str(2**62 + 1), "0.5"],
        "mixed": ["1", "x"],
        "late": [None, '{"a":[1]}'],
    }


def test_nothing_in_gives_valid_files_with_nothing_in_them(run):
    Path("a.csv").write_text("id,title\n")
    Path("empty.jsonl").touch()
    assert run("a.csv --unique u.csv --duplicates d.json --rejected r.csv")[0] == 0
    assert (len(read_csv("u.csv")), read_csv("u.csv")[0][:2]) == (1, ["id", "title"])
    assert json.loads(Path("d.json").read_bytes()) == []
    assert run("empty.jsonl --unique u.parquet --duplicates d.xlsx --rejected r.parquet")[0] == 0
    assert len(pq.read_table("u.parquet")) == 0


def test_lines_in_lines_out(run):
    Path("a.txt").write_text("大桥今天通车\r\n女排夺得冠军\r\n大桥今天通车\r\n", "gb18030")
    run("a.txt --unique u.txt")
    assert Path("u.txt").read_text("utf-8") == "大桥今天通车\n女排夺得冠军\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--unique a.csv", "would overwrite an input"),
        ("--unique u.csv --report ./link.csv", "would overwrite an input"),
        ("--unique u.csv --duplicates ./u.csv", "both name"),
        ("--unique u.xls", "end its name in"),
        ("--unique u.txt", "cannot hold the columns"),
        ("--unique .", "is a folder"),
        ("--unique a.csv/u.csv", "cannot write"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(run, flags, cause):
    Path("a.csv").write_text("id,title\n1,news\n")
    Path("link.csv").symlink_to("a.csv")
    status, said = run(f"a.csv {flags}")
    assert (status, Path("a.csv").read_text(), len(list(Path().iterdir()))) == (2, "id,title\n1,news\n", 2)
    assert cause in said


def test_a_failed_run_leaves_the_earlier_output(run, news):
    write_jsonl("a.jsonl", news)
    Path("b.csv").write_text("n,story\n1,x\n")
    Path("u.csv").write_text("yesterday")
    assert run("a.jsonl b.csv --unique u.csv")[0] == 2
    assert Path("u.csv").read_text() == "yesterday"
