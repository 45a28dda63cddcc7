"""The settings of the neural models."""

from dataclasses import dataclass

from newsdedup.settings.loader import probability, setting


@dataclass(frozen=True)
class ModelSettings:
    """Neural models."""

    model: str | None = setting(None, "settles unsure pairs: structbert, a hub id, a folder or a scorer's URL")
    model_threshold: float | None = setting(
        None, "the model's score from which an unsure pair is a duplicate", parse=probability
    )
    embedder: str | None = setting(None, "finds candidates that share few words: a sentence-transformers model")
