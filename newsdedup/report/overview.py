"""The report's tables. Each counts the whole run, and lists only its top."""

from dataclasses import dataclass

from newsdedup.records.article import Article
from newsdedup.records.verdict import REASONS
from newsdedup.report.journal import Journal

TOP = 8
MEMBERS = 12


@dataclass(frozen=True)
class Reason:
    name: str
    meaning: str
    dropped: bool
    count: int
    unsure: int


@dataclass(frozen=True)
class Flow:
    copier: str
    origin: str
    count: int
    share: float
    """Of all the copier's articles."""


@dataclass(frozen=True)
class Group:
    original: Article
    size: int
    members: list[tuple[Article, str]]
    """The first few duplicates, each with its reason."""


def reasons(journal: Journal) -> list[Reason]:
    query = "SELECT reason, dropped, count(*), sum(unsure) FROM verdicts GROUP BY 1, 2 ORDER BY 2, 3 DESC"
    return [Reason(name, REASONS[name].partition(": ")[2], *rest) for name, *rest in journal.rows(query)]


def flows(journal: Journal) -> list[Flow]:
    query = """
        SELECT copier, origin, copies, 1.0 * copies / (SELECT count(*) FROM verdicts WHERE source = copier)
        FROM (
            SELECT pairs.source AS copier, kept.source AS origin, count(*) AS copies
            FROM pairs JOIN verdicts AS kept ON kept.n = pairs.original
            WHERE pairs.dropped AND copier != '' AND origin != '' GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT ?
        )"""
    return [Flow(*row) for row in journal.rows(query, TOP)]


def groups(journal: Journal) -> list[Group]:
    query = """
        WITH copies AS MATERIALIZED (SELECT n, reason, original FROM pairs WHERE dropped),
        largest AS (
            SELECT original, count(*) AS size FROM copies WHERE original NOTNULL
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?
        )
        SELECT original, size, n, reason FROM (
            SELECT *, row_number() OVER (PARTITION BY original ORDER BY n) AS place
            FROM largest JOIN copies USING (original)
        ) WHERE place <= ? ORDER BY size DESC, original, n"""
    found: dict[int, Group] = {}
    for original, size, n, reason in journal.rows(query, TOP, MEMBERS):
        if original not in found:
            found[original] = Group(journal.article(original), size, [])
        found[original].members.append((journal.article(n), reason))
    return list(found.values())
