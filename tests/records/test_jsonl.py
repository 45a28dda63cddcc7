import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsdedup.errors import BadRecordError
from newsdedup.records.jsonl import MAX_BYTES, MAX_DEPTH, parse_record, with_verdict

VERDICT = {"status": "unique"}
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def nested(depth):
    return b'{"a":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"title": "cut', "not valid JSON: Unterminated string"),
        (b'{"a": 1} {"a": 2}', "not valid JSON"),
        (b'{"title": "\xff"}', "not valid UTF-8 at byte 11"),
        (b'{"\xff": 1}', "not valid UTF-8"),
        (b'{"title": "\\ud83d"}', "lone surrogate"),
        (b'{"a": {"b": "\\udc00 x"}}', "lone surrogate"),
        (b"null", "is null, not a JSON object"),
        (b"[1]", "is an array"),
        (b"7", "is a number"),
        (b'{"a": ' + b"9" * 5000 + b"}", "too many digits"),
        (nested(MAX_DEPTH + 1), "nested more than 100"),
        (nested(100_000), "nested more than 100"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_record_is_refused_with_its_cause(raw, cause):
    with pytest.raises(BadRecordError, match=cause):
        parse_record(raw)


def test_the_limits_are_where_they_are_said_to_be():
    assert parse_record(nested(MAX_DEPTH))
    assert parse_record(b"{}".ljust(MAX_BYTES)) == {}
    with pytest.raises(BadRecordError, match="the limit is"):
        parse_record(b"{}".ljust(MAX_BYTES + 1))


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (b'{"n": 1.10, "t": "\\u4e2d}" }\r\n', b'{"n": 1.10, "t": "\\u4e2d}","dedup":{"status":"unique"}}'),
        (b"\xef\xbb\xbf{ }", b'{"dedup":{"status":"unique"}}'),
        (b'{"dedup": {"old": 1}, "n": 1.10}', b'{"n":1.10,"dedup":{"status":"unique"}}'),
        (b'{"dedup": 1, "n": NaN}', b'{"n":NaN,"dedup":{"status":"unique"}}'),
        (b'{"tag": "dedup"}', b'{"tag": "dedup","dedup":{"status":"unique"}}'),
    ],
)
def test_the_verdict_is_added_and_the_rest_is_untouched(raw, expected):
    assert with_verdict(raw, VERDICT) == with_verdict(raw, VERDICT, parse_record(raw)) == expected


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.text() | st.just("dedup"), values, max_size=4), st.sampled_from([None, 2]))
def test_any_object_survives_the_round_trip(record, indent):
    raw = json.dumps(record, indent=indent).encode()
    assert parse_record(raw) == record
    assert json.loads(with_verdict(raw, VERDICT)) == record | {"dedup": VERDICT}
