"""Finds the real news and the reference checkpoint, which are not part of the repository."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def require(condition, why):
    """Skips the test if something that it needs is missing, except in CI, where that is a failure."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def shared(path):
    require((SHARED / path).exists(), f"needs ../shared/{path}")
    return SHARED / path
