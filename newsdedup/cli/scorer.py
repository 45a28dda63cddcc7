"""`newsdedup scorer`: serve a neural model over HTTP."""

import argparse
import logging
from dataclasses import replace

from newsdedup.settings.loader import add_flags, load
from newsdedup.settings.models import ModelSettings, ScorerSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The model is structbert unless --model names another."
    add_flags(parser, ScorerSettings, ModelSettings)


def main(flags: argparse.Namespace) -> int:
    from newsdedup.models.scorer import serve

    models, settings = load(ModelSettings, flags), load(ScorerSettings, flags)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("newsdedup").setLevel(logging.INFO)
    serve(replace(models, model=models.model or "structbert"), settings)
    return 0
