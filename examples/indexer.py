"""An indexer's side: keeps the unique articles in a SQLite table, until it is stopped.

python examples/indexer.py HOST:PORT articles.db
"""

import json
import sqlite3
import sys
from contextlib import closing, suppress

from confluent_kafka import Consumer

index = sqlite3.connect(sys.argv[2])
index.execute("CREATE TABLE IF NOT EXISTS articles (id TEXT PRIMARY KEY, story TEXT, record TEXT)")
consumer = Consumer(
    {
        "bootstrap.servers": sys.argv[1],
        "group.id": "indexer",
        # Without this, the Java client and kafka-python also hand over the outcomes of aborted batches.
        "isolation.level": "read_committed",
        "auto.offset.reset": "earliest",
        "enable.auto.offset.store": False,
        "topic.metadata.refresh.interval.ms": 10_000,  # the service may not have made the topic yet
    }
)
consumer.subscribe(["articles.unique"])
with closing(consumer), suppress(KeyboardInterrupt):
    while True:
        if (message := consumer.poll(1)) is None:
            continue
        if error := message.error():
            print(error.str(), file=sys.stderr)
            continue
        record = (message.value() or b"").decode()
        verdict = json.loads(record)["dedup"]
        with index:  # By id, so that a revision replaces its earlier text, and a replay does no harm.
            index.execute("REPLACE INTO articles VALUES (?, ?, ?)", (verdict["id"], verdict["group"], record))
        consumer.store_offsets(message)  # only now, so that a crash loses nothing
