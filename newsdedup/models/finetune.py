"""Continues a cross-encoder on labelled pairs."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score, roc_auc_score
from tokenizers import Encoding
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from newsdedup.errors import NewsdedupError
from newsdedup.models.checkpoint import Checkpoint, read_checkpoint
from newsdedup.models.device import placement
from newsdedup.models.examples import Example
from newsdedup.models.forward import Forward, batches
from newsdedup.models.hub import locate, new_folder
from newsdedup.settings.models import ModelSettings

_HELD_BACK, _MOST_HELD_BACK = 0.2, 1000
_FEWEST_OF_A_LABEL = 5
_TOKENS_A_STEP = 2048
_WARM_UP = 0.06


@dataclass(frozen=True)
class Recipe:
    epochs: int = 3
    learning_rate: float = 2e-5
    layers: int | None = None
    """Keep only this many of the first layers."""
    seed: int = 0


@dataclass(frozen=True)
class Quality:
    f1: float
    """At a threshold of 0.5."""
    auc: float


@dataclass(frozen=True)
class Outcome:
    trained: int
    held_back: int
    before: Quality
    after: Quality


def finetune(examples: Sequence[Example], settings: ModelSettings, out: str, recipe: Recipe) -> Outcome:
    """Trains `settings.model` and writes it to the folder `out`, which appears only when complete."""
    training, held_back = hold_back(examples)
    device, dtype = placement(settings)
    with new_folder(out) as folder:
        torch.manual_seed(recipe.seed)
        checkpoint = read_checkpoint(locate(settings.model or "", settings.model_cache), new_head=True)
        if recipe.layers:
            _keep_layers(checkpoint.network, recipe.layers)
        checkpoint.network.to(device)
        trainer = _Trainer(Forward(checkpoint), dtype, settings.batch_tokens or _TOKENS_A_STEP)
        before = trainer.measure(held_back)
        try:
            trainer.fit(training, recipe)
        except torch.OutOfMemoryError:
            raise NewsdedupError(f"{device} is out of memory: lower --batch-tokens") from None
        after = trainer.measure(held_back)
        _name_labels(checkpoint)
        checkpoint.network.save_pretrained(folder)
        checkpoint.tokenizer.save_pretrained(folder)
    return Outcome(len(training), len(held_back), before, after)


def hold_back(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Those to train on and those to measure on. Pairs about one earlier article stay on one side."""
    by_story: dict[str, list[Example]] = {}
    for example in examples:
        by_story.setdefault(example.story, []).append(example)
    totals = [sum(example.same == same for example in examples) for same in (False, True)]
    if min(totals) < _FEWEST_OF_A_LABEL:
        raise NewsdedupError(
            f"training needs at least {_FEWEST_OF_A_LABEL} duplicates and as many other pairs, "
            f"but there are {totals[True]} and {totals[False]}"
        )
    room = [total * min(_HELD_BACK, _MOST_HELD_BACK / len(examples)) for total in totals]
    training: list[Example] = []
    held: list[Example] = []
    for story in sorted(by_story, key=lambda story: zlib.crc32(story.encode())):
        if all(room[example.same] > 0 for example in by_story[story]):
            held += by_story[story]
            for example in by_story[story]:
                room[example.same] -= 1
        else:
            training += by_story[story]
    if any(len({example.same for example in part}) < 2 for part in (training, held)):
        raise NewsdedupError("the pairs are about too few earlier articles to hold some of each label back")
    return training, held


class _Trainer:
    def __init__(self, forward: Forward, dtype: torch.dtype, batch_tokens: int) -> None:
        self._forward, self._network = forward, forward.network
        self._dtype, self._batch_tokens = dtype, batch_tokens

    def fit(self, examples: list[Example], recipe: Recipe) -> None:
        encodings = self._forward.encode([example.pair for example in examples])
        labels = torch.tensor([float(example.same) for example in examples], device=self._network.device)
        steps = self._schedule([len(encoding) for encoding in encodings], recipe)
        # A few labels would move only the words that they hold, away from their unseen synonyms.
        self._network.get_input_embeddings().requires_grad_(False)
        weights = [weight for weight in self._network.parameters() if weight.requires_grad]
        optimiser = torch.optim.AdamW(weights, recipe.learning_rate, fused=True)
        scaler = torch.GradScaler(self._network.device.type, enabled=self._dtype == torch.float16)
        mean_pairs = len(examples) * recipe.epochs / len(steps)
        self._network.train()
        progress, recent = tqdm(steps, "training", unit="step", mininterval=1), 0.7
        for step, batch in enumerate(progress):
            done = (step + 0.5) / len(steps)
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(done / _WARM_UP, 1 - done)
            log_odds = self._log_odds([encodings[i] for i in batch])
            loss = binary_cross_entropy_with_logits(log_odds, labels[batch], reduction="sum")
            scaler.scale(loss / mean_pairs).backward()  # type: ignore[no-untyped-call]
            scaler.unscale_(optimiser)
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
            recent += 0.02 * (loss.item() / len(batch) - recent)
            progress.set_postfix(loss=f"{recent:.3f}", refresh=False)
        self._network.eval()

    def measure(self, examples: list[Example]) -> Quality:
        encodings = self._forward.encode([example.pair for example in examples])
        log_odds = np.zeros(len(examples))
        with torch.no_grad():
            for batch in batches([len(encoding) for encoding in encodings], self._batch_tokens):
                log_odds[batch] = self._log_odds([encodings[i] for i in batch]).tolist()
        if not np.isfinite(log_odds).all():
            raise NewsdedupError("the model answers NaN: lower --learning-rate, or use --precision float32")
        labels = [example.same for example in examples]
        return Quality(float(f1_score(labels, log_odds > 0)), float(roc_auc_score(labels, log_odds)))

    def _log_odds(self, batch: list[Encoding]) -> torch.Tensor:
        with torch.autocast(self._network.device.type, self._dtype, enabled=self._dtype != torch.float32):
            return self._forward.log_odds(self._forward.logits(batch))

    def _schedule(self, lengths: list[int], recipe: Recipe) -> list[list[int]]:
        """Every step's batch: pairs of like length, to spare padding, but otherwise in random order."""
        chance = random.Random(recipe.seed)
        steps: list[list[int]] = []
        for _ in range(recipe.epochs):
            order = chance.sample(range(len(lengths)), len(lengths))
            epoch = [[order[i] for i in b] for b in batches([lengths[i] for i in order], self._batch_tokens)]
            steps += chance.sample(epoch, len(epoch))
        return steps


def _keep_layers(network: Any, count: int) -> None:
    encoder = getattr(network.base_model, "encoder", None)
    if encoder is None or not count <= len(getattr(encoder, "layer", ())):
        raise NewsdedupError(f"--layers {count} needs a BERT-like model with at least that many")
    encoder.layer = encoder.layer[:count]
    network.config.num_hidden_layers = count


def _name_labels(checkpoint: Checkpoint) -> None:
    """ModelScope keeps labels in files of its own, which the new folder will not have."""
    config = checkpoint.network.config
    if config.num_labels == 2:
        config.id2label = {checkpoint.similar: "similar", 1 - checkpoint.similar: "different"}
        config.label2id = {name: index for index, name in config.id2label.items()}
