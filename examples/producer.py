"""A crawler's side: sends articles to the raw topic.

python examples/producer.py HOST:PORT < examples/news.jsonl
"""

import json
import sys

from confluent_kafka import KafkaError, Message, Producer

failures: list[KafkaError] = []


def note_failure(error: KafkaError | None, _: Message) -> None:
    if error:
        failures.append(error)


producer = Producer(
    {
        "bootstrap.servers": sys.argv[1],
        "enable.idempotence": True,  # a retry neither repeats nor reorders articles
        "compression.type": "zstd",
        "delivery.timeout.ms": 60_000,
    }
)
articles = (json.loads(line) for line in sys.stdin.buffer if line.strip())  # your crawler goes here
try:
    for article in articles:
        while len(producer) >= 1000:  # wait for the broker, rather than fill the queue
            producer.poll(0.1)
        # Any key will do, or none: copies meet whichever partitions they land on.
        value = json.dumps(article, ensure_ascii=False).encode()
        producer.produce("raw-articles", value, on_delivery=note_failure)
        producer.poll(0)
finally:
    producer.flush()
if failures:
    sys.exit(f"{len(failures)} articles were not sent: {failures[0].str()}")
