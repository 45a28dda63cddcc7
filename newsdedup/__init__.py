"""Drops copies and rewrites from news, and keeps the real news."""

from importlib import import_module
from typing import TYPE_CHECKING

from newsdedup.errors import BadRecordError, NewsdedupError

if TYPE_CHECKING:
    from newsdedup.engine import Deduplicator
    from newsdedup.models import load_model
    from newsdedup.records.verdict import Verdict

__all__ = ["BadRecordError", "Deduplicator", "NewsdedupError", "Verdict", "load_model"]

_HOMES = {"Deduplicator": "engine", "Verdict": "records.verdict", "load_model": "models"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `newsdedup --help` does not wait for Numba.
    if name not in _HOMES:
        raise AttributeError(f"module 'newsdedup' has no attribute {name!r}")
    return getattr(import_module(f"newsdedup.{_HOMES[name]}"), name)
