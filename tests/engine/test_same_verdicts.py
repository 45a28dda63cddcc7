"""Verdicts depend on the articles, their order and the settings, and on nothing else."""

import gzip
import json
import os
import subprocess
import sys
from itertools import islice

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdedup import Deduplicator
from newsdedup.records.verdict import REASONS
from tests.engine.invented import DictStore, FakeModel, in_batches, record, stream
from tests.shared import shared

WINDOW = "6h"
PIECES = (
    "临江地铁开通|本报讯|3月2日电|（记者|）|百分之|三|万|1.5|%|-|不|涨|，|。|\n|相关阅读|Acme |www.|😀|𠮷"
)
SCRAPS = st.lists(st.sampled_from(PIECES.split("|")), max_size=8).map("".join)


@pytest.fixture(scope="module", params=["invented", "wires"])
def records(request):
    if request.param == "invented":
        return stream(2500)
    with gzip.open(shared("news/streams/wires.jsonl.gz")) as lines:
        return [json.loads(line) for line in islice(lines, 4000)]


@pytest.fixture(scope="module", params=[lambda: None, FakeModel], ids=["judge alone", "with a model"])
def engine(request):
    return lambda **settings: Deduplicator(window=WINDOW, model=request.param(), **settings)


@pytest.fixture(scope="module")
def expected(engine, records):
    dedup = engine()
    return [dedup.add(one) for one in records]


@pytest.mark.parametrize("size", [7, 1000, 10_000])
def test_any_batch_size(engine, records, expected, size):
    assert in_batches(engine(), records, size) == expected


def test_restarts(engine, records, expected):
    store, size = DictStore(), len(records) // 5 + 1
    parts = [records[n : n + size] for n in range(0, len(records), size)]
    assert [verdict for part in parts for verdict in in_batches(engine(state=store), part, 97)] == expected


@pytest.mark.parametrize("restarts", [False, True])
def test_forgetting_what_is_past_the_window(engine, records, expected, restarts):
    store, verdicts = DictStore(), []
    dedup = engine(state=store, forgets=False)
    articles = [dedup.reader.read(one) for one in records]
    for n in range(0, len(articles), 100):
        dedup.forget(min(article.published for article in articles[n:]))
        if restarts and n % 700 == 0:
            dedup = engine(state=store, forgets=False)
        verdicts += dedup.decide(articles[n : n + 100])
    assert verdicts == expected
    assert len(dedup) < sum(verdict.status == "unique" for verdict in verdicts) / 2


def test_verdicts_name_only_articles_that_were_kept_before(expected):
    groups = {}
    for verdict in expected:
        assert verdict.reason in REASONS
        assert (verdict.status == "duplicate") == (verdict.duplicate_of is not None)
        assert verdict.earlier is None or verdict.earlier in groups
        assert verdict.group in groups.get(verdict.duplicate_of or verdict.updates, {verdict.id})
        assert verdict.score is None or 0 <= verdict.score <= 1
        if verdict.status == "unique":
            groups.setdefault(verdict.id, set()).add(verdict.group)
    assert {"new", "update", "exact", "copy", "excerpt"} <= {verdict.reason for verdict in expected}


@pytest.mark.parametrize("seed", ["1", "2"])
def test_any_hash_seed_and_the_command(seed, tmp_path):
    records = stream(600)
    (tmp_path / "in.jsonl").write_bytes(b"\n".join(map(msgspec.json.encode, records)))
    flags = ["--window", WINDOW, "--unique", "unique.jsonl", "--duplicates", "duplicate.jsonl"]
    command = [sys.executable, "-m", "newsdedup", "run", "in.jsonl", *flags]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    verdicts = Deduplicator(window=WINDOW).add_many(records)
    for status in ("unique", "duplicate"):
        lines = (tmp_path / f"{status}.jsonl").read_bytes().splitlines()
        assert [json.loads(line)["dedup"] for line in lines] == [
            msgspec.to_builtins(verdict) for verdict in verdicts if verdict.status == status
        ]


@pytest.mark.parametrize("size", [1, 200])
def test_200_copies_leave_one(size):
    verdicts = in_batches(Deduplicator(), [record(id=str(n)) for n in range(200)], size)
    assert [verdict.duplicate_of for verdict in verdicts] == [None] + ["0"] * 199


def test_a_rejected_record_keeps_its_place():
    verdicts = Deduplicator().add_many([{}, record(id="a"), {"id": "x"}, record(id="b"), {}])
    assert [v.status for v in verdicts] == ["rejected", "unique", "rejected", "duplicate", "rejected"]


def test_scopes_are_as_separate_engines():
    records, scopes = stream(400), ("sport", "财经", "")
    mixed = Deduplicator(scope_field="desk").add_many(r | {"desk": s} for r in records for s in scopes)
    for n, scope in enumerate(scopes):
        alone = Deduplicator(scope_field="desk").add_many(r | {"desk": scope} for r in records)
        assert mixed[n :: len(scopes)] == alone


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), SCRAPS, SCRAPS), max_size=12))
def test_scraps_of_text_in_one_batch_or_with_a_restart_before_each(scraps):
    records, store = [record(title, content, id=name) for name, title, content in scraps], DictStore()
    assert Deduplicator().add_many(records) == [Deduplicator(state=store).add(one) for one in records]
