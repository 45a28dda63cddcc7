"""Pairs a second on a model of StructBERT-large's shape: python -m benchmarks.models ARTICLES.jsonl

Compares newsdedup with ModelScope's way (float32, every pair padded to 512 tokens) and with
sentence-transformers' CrossEncoder at newsdedup's precision. The weights are random, which costs the same.
Pairs are the passages of articles from the file, so their lengths are real. Tokenising is timed too.
"""

import argparse
import random
import statistics
import tempfile
import time
from itertools import islice

import torch
from sentence_transformers import CrossEncoder
from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification, logging

from newsdedup import load_model
from newsdedup.files import read_records
from newsdedup.models.passages import passages
from newsdedup.records.reading import ArticleReader
from newsdedup.settings.reading import ReadingSettings

LARGE = {"vocab_size": 21128, "hidden_size": 1024, "num_attention_heads": 16, "intermediate_size": 4096}


def real_pairs(path, count):
    reader, chance = ArticleReader(ReadingSettings()), random.Random(0)
    articles = [reader.read(row.record) for row in islice(read_records([path]), 20_000) if not row.error]
    return [passages(*chance.sample(articles, 2)) for _ in range(count)]


def modelscopes_way(network, tokenizer, batch_size):
    @torch.inference_mode()
    def score(pairs):
        for start in range(0, len(pairs), batch_size):
            firsts, seconds = map(list, zip(*pairs[start : start + batch_size], strict=True))
            inputs = tokenizer(firsts, seconds, padding="max_length", truncation=True, return_tensors="pt")
            network(**inputs.to(network.device)).logits.softmax(1).tolist()

    return score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--pairs", type=int, help="default: 4096 on a GPU, 64 on a CPU")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--layers", type=int, default=24, help="fewer make a quick trial")
    parser.add_argument("--tokenizer", default="google-bert/bert-base-chinese", help="a hub id or a folder")
    flags = parser.parse_args()

    logging.disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(flags.tokenizer, do_lower_case=True, model_max_length=512)
    network = BertForSequenceClassification(BertConfig(num_hidden_layers=flags.layers, **LARGE)).eval()
    with tempfile.TemporaryDirectory() as folder:
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        ours = load_model(folder, device=flags.device, precision=flags.precision)
        peer = CrossEncoder(folder, device=str(ours.device), model_kwargs={"dtype": ours.dtype})
        on_gpu = ours.device.type == "cuda"
        pairs = real_pairs(flags.articles, flags.pairs or (4096 if on_gpu else 64))
        # Every padded pair costs the same, so a few give the rate. `logits` is `score` without the cache.
        contenders = {
            "newsdedup": (ours.logits, pairs),
            "ModelScope's way": (
                modelscopes_way(network.to(ours.device), tokenizer, 32 if on_gpu else 1),
                pairs[: max(2, len(pairs) // 16)],
            ),
            "CrossEncoder": (lambda pairs: peer.predict(pairs, show_progress_bar=False), pairs),
        }
        # On a CPU, count its time, which other programs disturb less.
        clock, unit = (time.perf_counter, "second") if on_gpu else (time.process_time, "CPU-second")
        rates = {name: [] for name in contenders}
        for score, own in contenders.values():
            score(own if on_gpu else own[:1])
        for _ in range(flags.rounds):
            for name, (score, own) in contenders.items():
                began = clock()
                score(own)
                rates[name].append(len(own) / (clock() - began))

    tokens = statistics.mean(len(encoding) for encoding in ours.forward.encode(pairs))
    where = torch.cuda.get_device_name(ours.device) if on_gpu else f"{torch.get_num_threads()} CPU threads"
    print(
        f"{len(pairs)} pairs of {tokens:.0f} tokens on average, {flags.layers} layers, {where}, {ours.dtype}"
    )
    for name, seen in rates.items():
        rate = statistics.median(seen)
        ratio = statistics.median(rates["newsdedup"]) / rate
        print(f"{name:18} {rate:9.2f} pairs a {unit}   newsdedup is {ratio:.2f} times as fast")


if __name__ == "__main__":
    main()
