import json
import shutil

import pytest

from newsdedup.cli.main import main
from tests.kafka import free_port
from tests.models.tiny import tiny_model
from tests.shared import shared


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    """Torch's threads spin while they wait for each other, which crawls beside other tests."""
    import torch

    torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def no_real_modelscope(monkeypatch, tmp_path):
    monkeypatch.setenv("MODELSCOPE_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("MODELSCOPE_DOWNLOAD_INTRA_CLOUD", "false")
    monkeypatch.setenv("MODELSCOPE_HOME", str(tmp_path / "modelscope-home"))
    monkeypatch.setenv("MODELSCOPE_CACHE", str(tmp_path / "modelscope-cache"))
    monkeypatch.setattr("modelscope_hub.config._default_config", None)  # It reads the variables only once.


@pytest.fixture(scope="session")
def tiny():
    return tiny_model()


@pytest.fixture
def checkpoint(tmp_path):
    """A copy to change of a model with random weights, saved by ModelScope."""
    folder = tmp_path / "checkpoint"
    folder.mkdir()
    for path in shared("structbert/checkpoint").iterdir():
        shutil.copyfile(path, folder / path.name)
    return folder


@pytest.fixture(scope="session")
def reference():
    """ModelScope's own token ids and logits for that checkpoint."""
    lines = shared("structbert/reference.jsonl").read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


@pytest.fixture
def command(capsys):
    """Runs newsdedup in this process, and gives its status and all that it printed."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return run
