"""The obvious design, for comparison: one Faust agent with jieba, datasketch and band keys in a table.

    python -m benchmarks.faust_peer BROKER RAW UNIQUE DUPLICATES DATA_DIR

It is right only on one partition, and loses articles when it crashes.
"""

import asyncio
import sys

import faust
import jieba
import uvloop
from datasketch import MinHash

BANDS, ROWS, THRESHOLD = 32, 4, 0.5

broker, raw, unique, duplicates, data_dir = sys.argv[1:]
asyncio.set_event_loop(uvloop.new_event_loop())
app = faust.App(
    f"{raw}-peer",
    broker=f"kafka://{broker}",
    store="rocksdb://",
    datadir=data_dir,
    topic_partitions=1,
    topic_disable_leader=True,
    web_enabled=False,
    producer_linger=0.02,
    producer_max_batch_size=500_000,
)
bands = app.Table("bands")
signatures = app.Table("signatures")
outputs = {False: app.topic(unique), True: app.topic(duplicates)}
blank = MinHash(BANDS * ROWS)


@app.agent(app.topic(raw, key_serializer="raw"))
async def deduplicate(articles):
    async for article in articles:
        sketch = blank.copy()
        words = jieba.lcut(f"{article.get('title') or ''} {article.get('content') or ''}")
        sketch.update_batch([word.encode() for word in set(words)])
        values = sketch.hashvalues
        keys = [f"{band}:{rows.tobytes().hex()}" for band, rows in enumerate(values.reshape(BANDS, ROWS))]
        candidates = {bands.get(key) for key in keys} - {None}
        original = next((c for c in candidates if (values == signatures[c]).mean() >= THRESHOLD), None)
        if original is None:
            signatures[article["id"]] = values.tolist()
            for key in keys:
                bands[key] = article["id"]
        await outputs[original is not None].send(
            key=article["id"], value=article | {"duplicate_of": original}
        )


jieba.setLogLevel("ERROR")
jieba.initialize()
faust.Worker(app, loglevel="error", quiet=True, loop=asyncio.get_event_loop()).execute_from_commandline()
