"""Records and their outcomes as columns, for the writers of tables."""

from collections.abc import Sequence
from datetime import date, time, timedelta
from typing import Any

from msgspec.structs import astuple

from newsdedup.files.batch import Batch, encode_json
from newsdedup.files.output import Outcomes
from newsdedup.records.verdict import Verdict

_VERDICT = [f"dedup_{name}" for name in Verdict.__struct_fields__]
_SELDOM = ("dedup_model", "dedup_model_score", "dedup_error")
"""These get a column only if some row has a value."""

Table = dict[str, Sequence[Any]]


class Columns:
    """The columns seen so far: the input's in their order, then `dedup_*`."""

    def __init__(self) -> None:
        self._inputs: dict[str, str] = {}
        self._outcomes: dict[str, str] = {}

    @property
    def headings(self) -> dict[str, str]:
        return self._inputs | self._outcomes

    def table(self, batch: Batch, positions: Sequence[int], outcomes: Outcomes | None) -> Table:
        records = [batch.records[i] for i in positions]
        own: Table = {key: [record.get(key) for record in records] for key in self.own(batch, outcomes)}
        return own | self.of_outcomes(outcomes)

    def own(self, batch: Batch, outcomes: Outcomes | None) -> list[str]:
        """The keys of the batch's columns. An earlier run's verdicts give way to the new ones."""
        stale = () if outcomes is None else ("dedup", *_VERDICT)
        own = {key: heading for key, heading in batch.columns().items() if key not in stale}
        self._inputs |= own
        return list(own)

    def of_outcomes(self, outcomes: Outcomes | None) -> Table:
        if outcomes is None:
            return {}
        table: Table = dict.fromkeys(_VERDICT, ())
        if outcomes:
            names = [f"dedup_{name}" for name in outcomes[0].__struct_fields__]
            table = dict(zip(names, zip(*map(astuple, outcomes), strict=True), strict=True))
        for name in _SELDOM:
            if name in table and table[name].count(None) == len(outcomes):
                del table[name]
        self._outcomes |= {name: name for name in table}
        return table


def as_text(value: Any) -> str:
    """A value in a cell of text. Lists and objects become JSON."""
    if value is None or value != value:
        return ""
    if isinstance(value, str | date | time | timedelta):
        return str(value)
    return encode_json(value).decode().strip('"')
