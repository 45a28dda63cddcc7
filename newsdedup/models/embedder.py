"""Sentence embeddings, which bring together articles that share few words."""

import json
import logging
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer

from newsdedup.models.checkpoint import reading
from newsdedup.models.device import place, placement
from newsdedup.models.hub import fingerprint, locate
from newsdedup.models.pairs import clip
from newsdedup.models.passages import lead
from newsdedup.records.article import Article
from newsdedup.settings.models import ModelSettings

log = logging.getLogger(__name__)


class SentenceEmbedder:
    """Embeds an article's title and lead. Thread-safe."""

    def __init__(self, name: str, settings: ModelSettings) -> None:
        device, dtype = placement(settings)
        folder = locate(name, settings.model_cache)
        with reading(folder):
            if not (folder / "modules.json").is_file():
                raise ValueError("it has no modules.json, so it is not a sentence-transformers model")
            for module in json.loads((folder / "modules.json").read_bytes()):
                if not module["type"].startswith("sentence_transformers."):
                    raise ValueError(f"it needs its own code ({module['type']}), which is never run")
            self._model = SentenceTransformer(
                str(folder), device=str(device), trust_remote_code=False, local_files_only=True
            )
            _refuse_missing_weights(self._model.transformers_model)
        place(self._model, device, dtype)
        # Stored vectors are tied to this name: it follows the weights, wherever they were loaded from.
        self.name = f"sha256:{fingerprint(folder)[:16]}"
        self._batch = 256 if device.type == "cuda" else 16
        self._turn = threading.Lock()
        log.info("embedder %s on %s in %s, weights %s", name, device, dtype, self.name)

    def embed(self, articles: Sequence[Article]) -> None:
        wanting = [article for article in articles if not article.embedding]
        leads = [clip(lead(article)) for article in wanting]
        if not (distinct := list(dict.fromkeys(leads))):
            return
        with self._turn:
            vectors = self._model.encode(
                distinct, batch_size=self._batch, normalize_embeddings=True, show_progress_bar=False
            )
        by_text = dict(zip(distinct, np.asarray(vectors, np.float16), strict=True))
        for article, text in zip(wanting, leads, strict=True):
            article.embedding = by_text[text].tobytes()


def _refuse_missing_weights(network: Any) -> None:
    """sentence-transformers leaves them random, and keeps no record of which they were."""
    if network is not None:
        _, report = type(network).from_pretrained(network.name_or_path, output_loading_info=True)
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise ValueError(f"{len(missing)} weights are missing, such as {missing[0]}")
