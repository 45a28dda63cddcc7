"""Times newsdedup and its peers in the same run: python -m benchmarks ARTICLES.jsonl[.gz]...

It prints medians and ratios as Markdown. Every figure is wall time after start-up, unless it says otherwise.
"""

import argparse
import gzip
import json
import tempfile
from pathlib import Path

from benchmarks import interfaces, scale
from newsdedup import Deduplicator

PARTS = {
    "peers": interfaces.beside_peers,
    "formats": interfaces.formats,
    "shapes": interfaces.other_shapes,
    "start": interfaces.start_up,
    "repeats": scale.repeats,
    "length": scale.ten_times_as_long,
    "window": scale.large_window,
    "index": scale.index_alone,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSON Lines with id, title and content")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS)[:4])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--labels", type=Path, help="for `window`: labels of the file, to see what F1 loses")
    parser.add_argument("--size", type=int, help="for `window` and `index`: articles (1 and 7 million)")
    flags = parser.parse_args()
    Deduplicator().add_many(map(str, range(3000)))
    for path in flags.files:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            records = [json.loads(line) for line in lines]
        for part in flags.parts:
            print(f"\n{path.name}, {len(records):,} articles: {part}\n")
            with tempfile.TemporaryDirectory() as folder:
                for row in PARTS[part](records, Path(folder), flags):
                    print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
