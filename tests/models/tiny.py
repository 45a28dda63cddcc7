"""A tiny cross-encoder for tests of plumbing. It knows the start-up check by heart, and nothing else."""

import hashlib
import os
import tempfile
from pathlib import Path

from filelock import FileLock

from newsdedup.models import checks

TRIPLES = checks.TRIPLES["Chinese"]


def tiny_model():
    """Its folder. It is trained once, in a few seconds, and shared by all test processes."""
    return made_once("tiny", _train, [Path(__file__), Path(checks.__file__)])


def made_once(name, make, sources):
    """The folder that `make` fills. It is made again only when one of the source files changes."""
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    home = Path(tempfile.gettempdir(), f"newsdedup-tests-{os.getuid()}-{name}-{version}")
    home.mkdir(exist_ok=True)
    with FileLock(home / "lock"):
        if not (home / name).exists():
            make(home / "unfinished")
            (home / "unfinished").rename(home / name)
    return home / name


def untrained(architecture="BertForSequenceClassification", **config):
    """A network and its tokenizer."""
    import torch
    import transformers

    characters = sorted({character for triple in TRIPLES for character in "".join(triple)} | set("abcdgp"))
    vocabulary = {
        token: i for i, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters])
    }
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    kind = getattr(transformers, architecture)
    torch.manual_seed(0)
    network = kind(kind.config_class(vocab_size=len(vocabulary), initializer_range=0.2, **shape, **config))
    return network.eval(), transformers.BertTokenizer(vocab=vocabulary)


def _train(folder):
    import torch

    network, tokenizer = untrained()
    firsts, seconds = zip(*[(text, other) for text, *others in TRIPLES for other in others], strict=True)
    inputs = tokenizer(list(firsts), list(seconds), padding=True, return_tensors="pt")
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(40):
        network(**inputs, labels=torch.tensor([1, 0] * len(TRIPLES))).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
