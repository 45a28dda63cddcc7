"""A cross-encoder in this process."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import torch
from tokenizers import Encoding

from newsdedup.errors import NewsdedupError
from newsdedup.models.checkpoint import Checkpoint, read_checkpoint
from newsdedup.models.device import place, placement
from newsdedup.models.forward import Forward, batches
from newsdedup.models.hub import fingerprint, locate, short_name
from newsdedup.models.pairs import Pair, ScoreCache
from newsdedup.settings.models import ModelSettings

log = logging.getLogger(__name__)

_TOKENISED_AT_ONCE = 512


class CrossEncoder:
    """Scores pairs in batches of like length. Thread-safe: callers take turns on the device."""

    def __init__(self, name: str, checkpoint: Checkpoint, settings: ModelSettings, sha256: str = "") -> None:
        self.name, self.sha256 = name, sha256
        self.device, self.dtype = placement(settings)
        place(checkpoint.network, self.device, self.dtype)
        self.forward = Forward(checkpoint)
        self.batch_tokens = settings.batch_tokens or (16384 if self.device.type == "cuda" else 1024)
        self._cache = ScoreCache(self._score)
        self._turn = threading.Lock()

    @classmethod
    def open(cls, name: str, settings: ModelSettings) -> Self:
        placement(settings)  # A missing GPU is better found before a long download.
        folder = locate(name, settings.model_cache)
        model = cls(short_name(name), read_checkpoint(folder), settings, fingerprint(folder))
        log.info(
            "model %s on %s in %s, weights SHA-256 %s", model.name, model.device, model.dtype, model.sha256
        )
        return model

    def score(self, pairs: Sequence[Pair]) -> list[float]:
        """The probability that each pair says the same."""
        return self._cache.score(pairs)

    def logits(self, pairs: Sequence[Pair]) -> torch.Tensor:
        """The network's raw output for one pair or more, in their order. Never cached."""
        by_size = sorted(range(len(pairs)), key=lambda i: -len(pairs[i][0]) - len(pairs[i][1]))
        slices = [by_size[i : i + _TOKENISED_AT_ONCE] for i in range(0, len(pairs), _TOKENISED_AT_ONCE)]
        order: list[int] = []
        results = []
        # The tokenizer releases the GIL, so it prepares later slices while the device runs this one.
        with ThreadPoolExecutor(1) as tokeniser:
            encoded = tokeniser.map(lambda part: self.forward.encode([pairs[i] for i in part]), slices)
            with self._turn, torch.inference_mode():
                for part, encodings in zip(slices, encoded, strict=True):
                    for batch in batches([len(encoding) for encoding in encodings], self.batch_tokens):
                        order += [part[i] for i in batch]
                        results.append(self._run([encodings[i] for i in batch]))
        logits = torch.cat(results).cpu()  # The only wait for a GPU.
        if not logits.isfinite().all():
            raise NewsdedupError(
                f"the model {self.name} answers NaN or infinity in {self.dtype}: "
                "its weights are damaged, or it needs --precision float32"
            )
        return logits[torch.tensor(order).argsort()]

    def _score(self, pairs: list[Pair]) -> list[float]:
        return self.forward.log_odds(self.logits(pairs)).sigmoid().tolist()

    def _run(self, batch: list[Encoding]) -> torch.Tensor:
        tokens = len(batch) * len(batch[0])
        if len(batch) == 1 or tokens <= self.batch_tokens:
            try:
                return self.forward.logits(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise NewsdedupError(f"{self.device} has no memory for even one pair") from None
            # Outside the handler, whose traceback holds the failed batch's tensors.
            torch.cuda.empty_cache()
            self.batch_tokens = tokens // 2
            log.warning("%s is out of memory: batches are now %d tokens", self.device, self.batch_tokens)
        half = len(batch) // 2
        return torch.cat([self._run(batch[:half]), self._run(batch[half:])])
