"""What the parts of the benchmark share."""

import json
import statistics
import time

from newsdedup.files.run import Outputs, run


def medians(repeats, **jobs):
    """Seconds for each job. They take turns, so that a slow spell of the machine meets them all."""
    times = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def save(records, path):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return path


def run_on(path):
    """`newsdedup run` with default settings, writing both outputs in the input's format."""
    return run([path], Outputs(path.with_stem("unique"), path.with_stem("duplicates")))
