"""The settings of the commands that judge files."""

import argparse
from dataclasses import replace

from newsdedup.settings.engine import EngineSettings
from newsdedup.settings.loader import add_flags, load
from newsdedup.settings.models import ModelSettings
from newsdedup.settings.reading import ReadingSettings


def add_settings(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, EngineSettings, ReadingSettings, ModelSettings)


def load_settings(flags: argparse.Namespace) -> tuple[EngineSettings, ReadingSettings, ModelSettings]:
    models = load(ModelSettings, flags)
    # A service waits for its scorer for ever; here, a mistyped URL should end with an error.
    models = replace(models, scorer_patience=models.scorer_patience or 60)
    return load(EngineSettings, flags), load(ReadingSettings, flags), models
