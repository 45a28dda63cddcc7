"""The `kafka` fixture. A conftest.py that needs a broker imports it."""

import os

import pytest

from tests.kafka import Broker, why_unavailable
from tests.shared import require

TEST_CONFIG = {"log.cleaner.backoff.ms": 500}  # so that tests see compaction within seconds


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """HOST:PORT of a real broker: KAFKA_BOOTSTRAP, or one started for this test process."""
    if address := os.environ.get("KAFKA_BOOTSTRAP"):
        yield address
        return
    require(not why_unavailable(), why_unavailable())
    with Broker(tmp_path_factory.mktemp("kafka"), config=TEST_CONFIG) as broker:
        yield broker.address
