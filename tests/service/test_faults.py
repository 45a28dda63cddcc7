import pytest

from tests.kafka import why_unavailable
from tests.service.faults.checker import Findings, check
from tests.service.faults.feed import Feed
from tests.service.faults.harness import run
from tests.shared import require


@pytest.mark.timeout(900)
def test_every_fault_once(tmp_path, compiled):
    require(not why_unavailable(), why_unavailable())
    findings, sent, made = run(tmp_path, seed=7, rounds=1, articles=0, rate=100, window=30)
    assert findings == Findings()
    assert sent > 1000 and len(made) == 26


def test_the_checker_catches_what_is_planted(site):
    site.start("--scope-field", "scope")
    feed = Feed(site, seed=1, rate=10)
    feed.send(500)
    outcomes = site.settled()

    def findings(outcomes, sent=feed.sent):
        return check(sent, outcomes, site.names.unique)

    duplicate = next(outcome for outcome in outcomes if outcome["dedup"]["status"] == "duplicate")
    others = [outcome for outcome in outcomes if outcome is not duplicate]
    assert findings(outcomes) == Findings()
    assert findings(others) == Findings(lost=1)
    assert findings([*outcomes, duplicate]) == Findings(repeated=1)
    assert findings(outcomes, feed.sent[1:]) == Findings(uninvited=1)
    orphan = duplicate | {"dedup": duplicate["dedup"] | {"duplicate_of": duplicate["id"]}}
    assert findings([*others, orphan]) == Findings(dangling=1)
    leak = duplicate | {"_topic": site.names.unique, "dedup": {"id": duplicate["id"], "status": "unique"}}
    assert findings([*others, leak]) == Findings(kept_twice=1)
