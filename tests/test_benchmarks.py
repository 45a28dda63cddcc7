"""The benchmark runs, and the README's Python is true. Nothing here is timed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_benchmark_sets_us_beside_the_peers():
    command = [sys.executable, "-m", "benchmarks", "examples/news.jsonl", "--repeats", "1"]
    command += ["--parts", "peers", "formats", "window", "--size", "1000"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    for row in ("run", "add_many", "rensa", "datasketch_jieba", ".parquet"):
        assert re.search(rf"^\| {row} \| [\d,]+ \|", printed, re.M)


@pytest.mark.parametrize("page", ["README.md", "README.zh.md"])
def test_the_python_example(page):
    [block] = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    assert "assert" in block
    exec(block, {})
