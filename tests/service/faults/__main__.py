"""The long fault run. It starts its own Kafka, and keeps its folder, with the workers' logs, if it fails."""

import argparse
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from newsdedup import Deduplicator
from tests.service.faults.checker import Findings
from tests.service.faults.harness import run

parser = argparse.ArgumentParser(prog="python -m tests.service.faults", description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--rounds", type=int, default=4, help="at least this many, each with every fault once")
parser.add_argument("--articles", type=int, default=200_000, help="at least this many")
parser.add_argument("--rate", type=int, default=300, help="articles a second")
flags = parser.parse_args()

Deduplicator().add("compiles the kernels once, for all workers")
folder = Path(tempfile.mkdtemp(prefix="faults-"))
print(f"Working in {folder}", flush=True)
tell = partial(print, flush=True)
findings, sent, made = run(folder, flags.seed, flags.rounds, flags.articles, flags.rate, window=60, tell=tell)
print(f"{sent:,} records, {made.total()} faults of {len(made)} kinds: {findings}")
if findings != Findings():
    sys.exit(1)
shutil.rmtree(folder)
