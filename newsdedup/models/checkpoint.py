"""Reads a cross-encoder from a folder. Every weight must be accounted for, and no code in the folder runs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BertConfig,
    BertForSequenceClassification,
    BertTokenizer,
)

from newsdedup.errors import NewsdedupError
from newsdedup.models.hub import weight_files

# Matched whole: 不相似 ("not similar") contains 相似.
_SIMILAR = ("相似", "similar", "duplicate", "paraphrase", "equivalent", "entailment", "1", "label_1")
_FIRST_COMPONENTS = {"encoder": "bert.", "head": ""}
_NOT_SHAPE = {"model_type", "architectures", "id2label", "label2id", "transformers_version", "dtype"}


@dataclass
class Checkpoint:
    network: Any
    tokenizer: Any
    similar: int
    """The index of the logit that means "says the same"."""


def read_checkpoint(folder: Path, new_head: bool = False) -> Checkpoint:
    """With `new_head`, a pretrained encoder without a classifier is given an untrained one."""
    with reading(folder):
        if not (folder / "config.json").is_file() or not weight_files(folder):
            raise ValueError("it needs config.json, and model.safetensors or pytorch_model.bin")
        model_type = _json(folder / "config.json").get("model_type")
        from_modelscope = model_type == "bert" and (folder / "configuration.json").exists()
        if from_modelscope or model_type in (None, "structbert"):
            network, tokenizer = _read_structbert(folder)
        else:
            network, tokenizer = _read_transformers(folder, new_head)
        if not network.config.vocab_size / 2 < len(tokenizer) <= network.config.vocab_size:
            raise ValueError(
                f"its vocabulary has {len(tokenizer)} tokens, but its weights {network.config.vocab_size}"
            )
        return Checkpoint(network.eval(), tokenizer, _similar_index(folder, network.config.num_labels))


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Silences the libraries' reports and progress bars, and gives any failure as one message."""
    logs: Any = transformers.logging
    verbosity = logs.get_verbosity()
    logs.set_verbosity_error()
    logs.disable_progress_bar()
    try:
        yield
    except Exception as error:  # A damaged file can raise anything.
        cause = " ".join(str(error).split())[:500] or type(error).__name__
        raise NewsdedupError(f"cannot load the model in {folder}: {cause}") from None
    finally:
        logs.set_verbosity(verbosity)


def _read_structbert(folder: Path) -> tuple[Any, Any]:
    """StructBERT is BERT under other key names, which `from_pretrained` would skip and leave random."""
    weights = {}
    for path in weight_files(folder):
        is_pickle = path.suffix == ".bin"
        tensors = torch.load(path, map_location="cpu", weights_only=True) if is_pickle else load_file(path)
        for key, tensor in tensors.items():
            first, _, rest = key.partition(".")
            if not key.endswith("position_ids"):
                weights[_FIRST_COMPONENTS.get(first, f"{first}.") + rest] = tensor.float()
    if "classifier.weight" not in weights:
        raise ValueError("its weights have no classifier, so it is not a sentence-similarity model")

    stated = _json(folder / "config.json")
    if stated.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("only absolute position embeddings are supported")
    shape = {key: stated[key] for key in stated.keys() & BertConfig().to_dict().keys() - _NOT_SHAPE}
    config = BertConfig(**shape)
    config.num_labels = len(weights["classifier.weight"])
    with torch.device("meta"):  # Random initial weights would only be overwritten.
        network: Any = BertForSequenceClassification(config)
    network.bert.embeddings = type(network.bert.embeddings)(config)  # It has buffers that no file holds.
    network.load_state_dict(weights, strict=True, assign=True)

    tokens = (folder / "vocab.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
    return network, BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}, do_lower_case=True)


def _read_transformers(folder: Path, new_head: bool) -> tuple[Any, Any]:
    safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
    network, report = AutoModelForSequenceClassification.from_pretrained(
        folder, dtype=torch.float32, weights_only=True, output_loading_info=True, **safely
    )
    missing, unexpected = sorted(report["missing_keys"]), sorted(report["unexpected_keys"])
    headless = bool(missing) and all("classifier" in key or "pooler" in key for key in missing)
    if headless and not new_head:
        raise ValueError("it has no trained classifier: fine-tune it with `newsdedup model train`")
    unexpected = [key for key in unexpected if "pooler" not in key]  # RoBERTa saves one and never uses it.
    if not headless and (missing or unexpected):
        raise ValueError(
            f"{len(missing)} weights are missing and {len(unexpected)} are unexpected, "
            f"such as {(missing + unexpected)[0]}"
        )
    tokenizer = AutoTokenizer.from_pretrained(folder, **safely)
    if headless and "a" in tokenizer.get_vocab() and "A" not in tokenizer.get_vocab():
        # bert-base-chinese keeps capitals but has no tokens for them, so that GDP would be [UNK].
        tokenizer = AutoTokenizer.from_pretrained(folder, do_lower_case=True, **safely)
    return network, tokenizer


def _similar_index(folder: Path, count: int) -> int:
    if count == 1:
        return 0
    labels = _labels(folder) or {str(index): index for index in range(count)}
    for name in _SIMILAR if count == 2 else ("entailment",):
        if labels.get(name) in range(count):
            return labels[name]
    raise ValueError(f"none of its labels ({', '.join(labels)}) means similar")


def _labels(folder: Path) -> dict[str, int]:
    """Each label's index, from the first place that ModelScope would look in."""
    configuration = _json(folder / "configuration.json")
    places = [
        {"label2id": _json(folder / "label_mapping.json")},
        configuration.get("model", {}),
        configuration.get("preprocessor", {}),
        _json(folder / "config.json"),
    ]
    for place in places:
        by_name = place.get("label2id") or {name: i for i, name in (place.get("id2label") or {}).items()}
        if by_name:
            return {str(name).lower(): int(index) for name, index in by_name.items()}
    return {}


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
