"""The guarantee, as a function of what went in and what a read_committed consumer saw."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Findings:
    lost: int = 0
    repeated: int = 0
    dangling: int = 0
    """Duplicates whose `duplicate_of` is not on the unique topic."""
    uninvited: int = 0
    """Outcomes of records that were never committed to the raw topic."""
    kept_twice: int = 0
    """Exact copies kept though sent close together: state was lost, or two deciders ran."""


def name_of(outcome):
    return outcome["dedup"].get("original") or outcome["id"]


def check(sent, outcomes, unique_topic, close=float("inf")):
    """`sent` names every input: by its id, or by its text if unreadable. Copies share a `title`."""
    counts = Counter(map(name_of, outcomes))
    unique = [outcome for outcome in outcomes if outcome["_topic"] == unique_topic]
    originals = {outcome["dedup"]["id"] for outcome in unique}
    kept = defaultdict(dict)
    for outcome in unique:
        kept[outcome.get("scope"), outcome["title"]][outcome["id"]] = outcome.get("sent_at", 0)
    duplicates = [outcome["dedup"] for outcome in outcomes if outcome["dedup"]["status"] == "duplicate"]
    return Findings(
        lost=len(set(sent) - counts.keys()),
        repeated=counts.total() - len(counts),
        dangling=sum(verdict["duplicate_of"] not in originals for verdict in duplicates),
        uninvited=len(counts.keys() - set(sent)),
        kept_twice=sum(
            b - a <= close for times in kept.values() for a, b in pairwise(sorted(times.values()))
        ),
    )
