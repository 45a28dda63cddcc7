"""Rates through each interface, beside the peers."""

import html
import subprocess
import sys
from functools import partial

from benchmarks import peers
from benchmarks.filler import filler
from benchmarks.timing import medians, run_on, save
from newsdedup import Deduplicator
from newsdedup.files import write_table

SLOW_PEERS_READ = 2_000_000  # characters; their rate hardly depends on how many they hold


def peer_on(peer, path):
    peers.run(peer, path, path.with_stem("unique"), path.with_stem("duplicates"))


def add_each(records):
    dedup = Deduplicator()
    for record in records:
        dedup.add(record)


def beside_peers(records, folder, flags):
    whole = save(records, folder / "whole.jsonl")
    few = records[: len(records) * SLOW_PEERS_READ // sum(len(peers.text_of(r)) for r in records)]
    part = save(few, folder / "part.jsonl")
    list(peers.datasketch_jieba(["加载词典"]))
    fast = medians(
        flags.repeats,
        run=partial(run_on, whole),
        add_many=lambda: Deduplicator().add_many(records),
        add=partial(add_each, records),
        rensa=partial(peer_on, peers.rensa, whole),
        rensa_batched=partial(peer_on, peers.rensa_batched, whole),
    )
    slow = medians(
        min(flags.repeats, 3),
        datasketch_trigrams=partial(peer_on, peers.datasketch_trigrams, part),
        datasketch_jieba=partial(peer_on, peers.datasketch_jieba, part),
    )
    rates = {name: len(records) / s for name, s in fast.items()} | {
        name: len(few) / s for name, s in slow.items()
    }
    rensa = max(rates["rensa"], rates["rensa_batched"])
    yield "what", "articles/s", "× the faster rensa", "× datasketch_trigrams", "× datasketch_jieba"
    for name, rate in rates.items():
        others = rensa, rates["datasketch_trigrams"], rates["datasketch_jieba"]
        yield name, f"{rate:,.0f}", *(f"{rate / other:.2f}" for other in others)


def formats(records, folder, flags):
    paths = [save(records, folder / "in.jsonl"), folder / "in.csv", folder / "in.parquet"]
    for path in paths[1:]:
        write_table(path, records)
    seconds = medians(flags.repeats, **{path.suffix: partial(run_on, path) for path in paths})
    yield "run on", "articles/s", "share of JSON Lines"
    for name, spent in seconds.items():
        yield name, f"{len(records) / spent:,.0f}", f"{seconds['.jsonl'] / spent:.0%}"


def other_shapes(records, folder, flags):
    """The same text as titles alone, as very long articles and as whole pages. rensa gets the pages raw."""
    menu = "".join(f'<li><a href="/{n}">频道{n}</a></li>' for n in range(300))
    page = "<!doctype html><html><head><title>{0}</title></head><body><ul>{2}</ul><h1>{0}</h1><p>{1}</p>"
    shapes = {
        "titles alone": [{"id": r["id"], "title": r["title"]} for r in records if r.get("title")],
        "50,000 characters": [
            {
                "id": str(n),
                "content": "".join(r["content"] + "。" for r in filler(records, 1000, seed=n))[:50_000],
            }
            for n in [*range(80), *range(20)]
        ],
        "whole pages": [
            {
                "id": r["id"],
                "content": page.format(*(html.escape(r.get(f) or "") for f in ("title", "content")), menu),
            }
            for r in records[:200]
        ],
    }
    for n, record in enumerate(shapes["50,000 characters"][80:]):
        record |= {"id": f"copy {n}", "title": "改了标题"}
    yield "shape", "run, articles/s", "rensa", "ratio"
    for name, shaped in shapes.items():
        path = save(shaped, folder / "shaped.jsonl")
        seconds = medians(flags.repeats, run=partial(run_on, path), rensa=partial(peer_on, peers.rensa, path))
        rates = (f"{len(shaped) / spent:,.0f}" for spent in seconds.values())
        yield name, *rates, f"{seconds['rensa'] / seconds['run']:.2f}"


def start_up(records, folder, flags):
    def command(*arguments):
        return partial(
            subprocess.run, [sys.executable, "-m", "newsdedup", *arguments], capture_output=True, check=True
        )

    ten = save(records[:10], folder / "ten.jsonl")
    jobs = {
        "run on ten articles": command("run", ten, "--unique", folder / "out.jsonl"),
        "--help": command("--help"),
    }
    yield "whole command", "seconds"
    for name, spent in medians(flags.repeats, **jobs).items():
        yield name, f"{spent:.2f}"
