"""Counts kept and dropped articles over time, or along the input where times are lacking."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from newsdedup.report.journal import Journal

FEWEST_BARS, MOST_BARS = 20, 96
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_STEPS = {
    _MINUTE: "a minute",
    5 * _MINUTE: "5 minutes",
    15 * _MINUTE: "15 minutes",
    _HOUR: "an hour",
    3 * _HOUR: "3 hours",
    6 * _HOUR: "6 hours",
    _DAY: "a day",
    7 * _DAY: "a week",
    30 * _DAY: "30 days",
    365 * _DAY: "a year",
    10 * 365 * _DAY: "10 years",
    1000 * 365 * _DAY: "1,000 years",
}


@dataclass(frozen=True)
class Bar:
    label: str
    kept: int
    dropped: int


@dataclass(frozen=True)
class Chart:
    timed: bool
    """If not, all bars hold as many articles, and only the dropped are drawn."""
    step: str
    bars: list[Bar]
    left_out: int = 0

    @property
    def top(self) -> int:
        return max([1, *(bar.dropped + bar.kept * self.timed for bar in self.bars)])


def chart(journal: Journal, zone: tzinfo) -> Chart:
    total, timed = journal.rows("SELECT count(*), count(published) FROM verdicts")[0]
    room = min(max(total // 5, FEWEST_BARS), MOST_BARS)  # a few articles in many bars show no shape
    if 2 * timed <= total:
        step = -(-total // room) or 1
        counts = _count(journal, "n", 1, total, step)
        bars = [Bar(f"no. {i * step + 1:,}", *count) for i, count in enumerate(counts)]
        return Chart(False, f"{step:,} article{'s' * (step > 1)}", bars)

    first, last = _usual_times(journal, timed)
    step = next(step for step in _STEPS if last - first < step * (room - 1))
    local = datetime.fromtimestamp(first, zone)
    start = first - (first - local.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()) % step
    pattern = "%Y-%m-%d" if step >= _DAY else "%Y-%m-%d %H:%M"
    bars = [
        Bar(datetime.fromtimestamp(start + i * step, zone).strftime(pattern), *count)
        for i, count in enumerate(_count(journal, "published", start, last, step))
    ]
    return Chart(True, _STEPS[step], bars, total - sum(b.kept + b.dropped for b in bars))


def _usual_times(journal: Journal, timed: int) -> tuple[float, float]:
    """The first and last time, but for strays: one article dated 1970 must not flatten the chart."""
    nth = "SELECT published FROM verdicts WHERE published NOTNULL ORDER BY published LIMIT 1 OFFSET ?"
    low, high = (journal.rows(nth, place)[0][0] for place in (timed // 20, timed - 1 - timed // 20))
    margin = max(high - low, _DAY)
    within = "SELECT min(published), max(published) FROM verdicts WHERE published BETWEEN ? AND ?"
    first, last = journal.rows(within, low - margin, high + margin)[0]
    return first, last


def _count(journal: Journal, column: str, start: float, last: float, step: int) -> list[tuple[int, int]]:
    query = f"""SELECT CAST(({column} - ?) / ? AS INTEGER), sum(NOT dropped), sum(dropped)
        FROM verdicts WHERE {column} BETWEEN ? AND ? GROUP BY 1"""
    counts = {bar: (kept, dropped) for bar, kept, dropped in journal.rows(query, start, step, start, last)}
    return [counts.get(bar, (0, 0)) for bar in range(max(counts, default=-1) + 1)]
