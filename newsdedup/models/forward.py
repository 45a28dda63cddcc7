"""From pairs of texts to logits: tokens, padded batches, and one pass of the network."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from tokenizers import Encoding
from torch.nn.functional import scaled_dot_product_attention

from newsdedup.models.checkpoint import Checkpoint
from newsdedup.models.pairs import POSITIONS, Pair


class Forward:
    """Shared by scoring and training, so that a model is fed in the way that it was taught."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.network, self._similar = checkpoint.network, checkpoint.similar
        tokenizer, config = checkpoint.tokenizer, checkpoint.network.config
        self._has_types = "token_type_ids" in tokenizer.model_input_names
        self._padding = tokenizer.pad_token_id or 0
        self._tokenizer = deepcopy(tokenizer.backend_tokenizer)
        self._tokenizer.no_padding()
        # The longer side gives way, so each keeps at least half of the positions.
        self._limit: int = min(
            POSITIONS, tokenizer.model_max_length, getattr(config, "max_position_embeddings", POSITIONS)
        )
        self._tokenizer.enable_truncation(self._limit, strategy="longest_first")

    def encode(self, pairs: Sequence[Pair]) -> list[Encoding]:
        return list(self._tokenizer.encode_batch_fast(list(pairs)))

    def logits(self, batch: Sequence[Encoding]) -> torch.Tensor:
        """On a GPU this returns as soon as the work is queued."""
        padded = np.zeros((3, len(batch), min(_padded(max(map(len, batch))), self._limit)), np.int64)
        padded[0] = self._padding
        for row, encoding in enumerate(batch):
            padded[:, row, : len(encoding)] = encoding.ids, encoding.type_ids, encoding.attention_mask
        inputs, device = torch.from_numpy(padded), self.network.device
        if device.type == "cuda":
            inputs = inputs.pin_memory().to(device, non_blocking=True)
        ids, types, mask = inputs
        if self.network.config.model_type == "bert":
            return _bert_logits(self.network, ids, types, mask).float()
        extra = {"token_type_ids": types} if self._has_types else {}
        logits: torch.Tensor = self.network(input_ids=ids, attention_mask=mask, **extra).logits
        return logits.float()

    def log_odds(self, logits: torch.Tensor) -> torch.Tensor:
        """Of "similar" against the other labels, however many the head has."""
        if logits.shape[1] == 1:
            return logits[:, 0]
        others = torch.cat([logits[:, : self._similar], logits[:, self._similar + 1 :]], dim=1)
        return logits[:, self._similar] - others.logsumexp(dim=1)


def batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Positions in groups of like length, longest first, each within `budget` tokens once padded."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        if batch:
            width = _padded(lengths[batch[0]])
            wasteful = _padded(lengths[position]) < 0.8 * width and len(batch) * width > budget / 4
            if wasteful or (len(batch) + 1) * width > budget:
                yield batch
                batch = []
        batch.append(position)
    if batch:
        yield batch


def _padded(length: int) -> int:
    """Few widths: a CPU compiles and keeps a kernel for each shape, and a GPU's want multiples of 8."""
    return -(-length // 8) * 8


def _bert_logits(network: Any, ids: torch.Tensor, types: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """BertForSequenceClassification's own layers, less two costs of its `forward`.

    The classifier reads only the first token, so the last layer computes no other. And the mask is
    not inspected, which would make the host wait for the GPU at every batch.
    """
    hidden = network.bert.embeddings(input_ids=ids, token_type_ids=types)
    visible = mask.bool()[:, None, None, :]
    heads, layers = network.config.num_attention_heads, network.bert.encoder.layer
    for layer in layers:
        wanted = hidden[:, :1] if layer is layers[-1] else hidden
        attention = layer.attention.self
        query, key, value = (
            part.unflatten(2, (heads, -1)).transpose(1, 2)
            for part in (attention.query(wanted), attention.key(hidden), attention.value(hidden))
        )
        context = scaled_dot_product_attention(query, key, value, attn_mask=visible)
        hidden = layer.attention.output(context.transpose(1, 2).flatten(2), wanted)
        hidden = layer.output(layer.intermediate(hidden), hidden)
    logits: torch.Tensor = network.classifier(network.dropout(network.bert.pooler(hidden)))
    return logits
