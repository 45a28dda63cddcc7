"""ModelScope's own client, against a hub on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import torch

from newsdedup import NewsdedupError, load_model
from newsdedup.models import checks
from newsdedup.models.hub import PRESETS


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        url, hub = urlsplit(self.path), self.server
        hub.requests.append(self.path)
        repository, _, rest = url.path.removeprefix("/api/v1/models/").partition("/repo")
        name = parse_qs(url.query).get("FilePath", [None])[0]
        if repository not in PRESETS.values() or name in hub.withheld:
            return self.answer(404, b'{"Code": 404, "Message": "not found"}')
        if rest != "/files":
            return self.answer(200, hub.files[name])
        listing = [
            {"Path": path, "Type": "blob", "Size": len(data), "Sha256": hashlib.sha256(data).hexdigest()}
            for path, data in hub.files.items()
        ]
        self.answer(200, json.dumps({"Code": 200, "Success": True, "Data": {"Files": listing}}).encode())

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(checkpoint, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {path.name: path.read_bytes() for path in checkpoint.iterdir()} | {"own.py": b"1 / 0"}
        server.requests, server.withheld = [], set()
        monkeypatch.setenv("MODELSCOPE_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "size"),
    [("structbert", "large"), ("StructBERT-base", "base"), (PRESETS["structbert-tiny"], "tiny")],
)
def test_a_name_downloads_its_model_and_no_code(hub, reference, name, size):
    row = reference[0]
    score = load_model(name, device="cpu").score([(row["a"], row["b"])])
    assert score == pytest.approx([torch.tensor(row["logits"]).softmax(0)[1].item()], abs=1e-4)
    assert all(f"/iic/nlp_structbert_sentence-similarity_chinese-{size}/" in path for path in hub.requests)
    assert not any("own.py" in path for path in hub.requests)


def test_a_cached_model_needs_no_hub(hub, tmp_path):
    load_model("structbert", model_cache=tmp_path / "cache")
    assert list((tmp_path / "cache").rglob("pytorch_model.bin"))
    hub.requests.clear()
    assert load_model("structbert", model_cache=tmp_path / "cache").name == "structbert"
    assert hub.requests == []


@pytest.mark.parametrize("file", ["pytorch_model.bin", "label_mapping.json"])
def test_a_broken_download_is_an_error_and_the_next_start_finishes_it(hub, file):
    hub.withheld = {file}
    with pytest.raises(NewsdedupError, match="cannot be downloaded from ModelScope"):
        load_model("structbert")
    hub.withheld, hub.requests = set(), []
    load_model("structbert")
    assert any(file in path for path in hub.requests)


def test_an_unknown_model_leaves_no_folder(hub, command, tmp_path):
    status, output = command(
        "model", "download", "modelscope:nobody/nothing", "--output", tmp_path / "out/model"
    )
    assert status == 2 and "nobody/nothing" in output
    assert list((tmp_path / "out").iterdir()) == []


def test_download_makes_a_folder_that_works_offline_and_overwrites_nothing(hub, command, tmp_path):
    status, output = command("model", "download", "--output", tmp_path / "offline")
    digest = hashlib.sha256(hub.files["pytorch_model.bin"]).hexdigest()
    assert status == 0 and digest in output
    hub.requests.clear()
    model = load_model(tmp_path / "offline")
    assert (model.name, model.sha256, hub.requests) == ("offline", digest, [])
    status, output = command("model", "download", "--output", tmp_path / "offline")
    assert status == 2 and "already exists" in output


def test_check_holds_base_to_its_published_logits(hub, command, tmp_path, checkpoint, monkeypatch):
    command("model", "download", "structbert-base", "--output", tmp_path / "copy")
    for model in ["structbert-base"], [tmp_path / "copy"], [checkpoint, "--base"]:
        status, output = command("model", "check", *model)
        assert status == 2 and "published are [-1.2855, 1.4926]" in output

    own = load_model(checkpoint).logits([checks.PUBLISHED_PAIR])[0].tolist()
    monkeypatch.setattr(checks, "PUBLISHED_LOGITS", tuple(round(logit, 4) for logit in own))
    assert "ok: the logits are" in command("model", "check", "structbert-base")[1]
