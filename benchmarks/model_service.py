"""The rate of `serve` with a model, on a real Kafka: python -m benchmarks.model_service ARTICLES MODEL

It serves the same backlog without the model, with it in the process, and with it behind a scorer.
"""

import argparse
import tempfile
import time
from itertools import islice
from pathlib import Path

import psutil

from newsdedup import Deduplicator
from newsdedup.files import read_records
from tests.kafka import Broker, free_port
from tests.models.scorers import scorer_process
from tests.service.site import Site
from tests.service.worker import wait_for


def measure(name, broker, records, flags, scorer=None):
    with tempfile.TemporaryDirectory() as folder, Site(broker, folder, session_timeout="30s") as site:
        worker = site.start("--stall-timeout", "1h", *flags, env={"OMP_NUM_THREADS": "1"}).wait_ready(900)
        processes = [psutil.Process(process.pid) for process in (worker.process, scorer) if process]

        def cpu():
            return sum(sum(process.cpu_times()[:2]) for process in processes)

        began, used = time.monotonic(), cpu()
        site.send(*records)
        wait_for(lambda: len(site.outcomes()) == len(records), "every outcome", 3600)
        seconds, used = time.monotonic() - began, cpu() - used
        asked = sum("model" in record["dedup"] for record in site.outcomes()) / len(records)
    rates = f"{len(records) / seconds:,.0f} articles a second, {len(records) / used:,.0f} a CPU-second"
    print(f"{name:18}{rates}; {asked:.1%} reached the model", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles")
    parser.add_argument("model")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--precision", default="auto")
    flags = parser.parse_args()
    records = [row.record for row in islice(read_records([flags.articles]), flags.count)]
    precision, port = ["--precision", flags.precision], free_port()
    Deduplicator().add("compiles the kernels once, for all workers")
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder) / "kafka") as broker:
        measure("no model", broker.address, records, [])
        measure("in the process", broker.address, records, ["--model", flags.model, *precision])
        with scorer_process(flags.model, port, *precision) as scorer:
            measure(
                "through a scorer", broker.address, records, ["--model", f"http://127.0.0.1:{port}"], scorer
            )


if __name__ == "__main__":
    main()
