"""The loader against ModelScope's own outputs, and against each mistake that would otherwise be silent."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from newsdedup import NewsdedupError, load_model
from newsdedup.models import open_model
from newsdedup.settings.models import ModelSettings
from tests.models.tiny import TRIPLES, untrained

UNKNOWN = 100
PAIRS = [(text, other) for text, *others in TRIPLES for other in others]


def pairs_of(reference):
    return [(row["a"], row["b"]) for row in reference]


def logits_of(reference):
    return torch.tensor([row["logits"] for row in reference])


def rewrite_weights(folder, change):
    weights = torch.load(folder / "pytorch_model.bin", weights_only=True)
    torch.save(change(weights), folder / "pytorch_model.bin")


def rewrite_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def save(folder, network, tokenizer):
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def test_token_ids_are_modelscopes(checkpoint, reference):
    encodings = load_model(checkpoint).forward.encode(pairs_of(reference))
    assert [encoding.ids for encoding in encodings] == [row["input_ids"] for row in reference]
    assert [encoding.type_ids for encoding in encodings] == [row["token_type_ids"] for row in reference]


@pytest.mark.parametrize("body", ["encoder", "bert"])
@pytest.mark.parametrize("head", ["classifier", "head.classifier"])
@pytest.mark.parametrize("positions", [False, True])
def test_logits_are_modelscopes_in_every_key_layout(checkpoint, reference, body, head, positions):
    def layout(weights):
        renamed = {f"{body}.embeddings.position_ids": torch.arange(512)[None]} if positions else {}
        for key, tensor in weights.items():
            if "classifier" in key:
                renamed[f"{head}.{key.rpartition('.')[2]}"] = tensor
            elif "position_ids" not in key:
                renamed[f"{body}.{key.partition('.')[2]}"] = tensor
        return renamed

    rewrite_weights(checkpoint, layout)
    logits = load_model(checkpoint, device="cpu").logits(pairs_of(reference))
    torch.testing.assert_close(logits, logits_of(reference), atol=1e-4, rtol=0)


@pytest.mark.parametrize("model_type", ["structbert", "bert"])
def test_safetensors_and_a_stated_model_type_change_nothing(checkpoint, reference, model_type):
    weights = torch.load(checkpoint / "pytorch_model.bin", weights_only=True)
    save_file({key: tensor.clone() for key, tensor in weights.items()}, checkpoint / "model.safetensors")
    (checkpoint / "pytorch_model.bin").unlink()
    rewrite_json(checkpoint / "config.json", model_type=model_type)
    logits = load_model(checkpoint, device="cpu").logits(pairs_of(reference))
    torch.testing.assert_close(logits, logits_of(reference), atol=1e-4, rtol=0)


def test_no_tensor_stays_random(checkpoint):
    saved = torch.load(checkpoint / "pytorch_model.bin", weights_only=True).values()
    loaded = list(load_model(checkpoint, device="cpu").forward.network.parameters())
    assert len(loaded) == 57
    assert all(any(torch.equal(weight, tensor) for tensor in saved) for weight in loaded)


def test_the_whole_vocabulary_is_loaded(checkpoint):
    [encoding] = load_model(checkpoint).forward.encode([("这是个测试", "这也是个测试")])
    assert len(encoding) == 14 and UNKNOWN not in encoding.ids


def test_capitals_are_lowered(checkpoint):
    upper, lower = load_model(checkpoint).forward.encode([("iPhone", "GDP"), ("iphone", "gdp")])
    assert upper.ids == lower.ids and UNKNOWN not in upper.ids


def test_token_types_reach_the_network(checkpoint, reference):
    model, row = load_model(checkpoint, device="cpu"), reference[0]
    without = model.forward.network(input_ids=torch.tensor([row["input_ids"]])).logits[0]
    assert without.tolist() != pytest.approx(row["logits"], abs=0.01)
    assert model.logits(pairs_of([row]))[0].tolist() == pytest.approx(row["logits"], abs=1e-4)


def test_padding_is_masked(checkpoint, reference):
    forward = load_model(checkpoint, device="cpu").forward
    in_one_batch = forward.logits(forward.encode(pairs_of(reference)))
    torch.testing.assert_close(in_one_batch, logits_of(reference), atol=1e-4, rtol=0)


def test_neither_long_side_crowds_out_the_other(checkpoint):
    [encoding] = load_model(checkpoint).forward.encode([("甲" * 100_000, "乙" * 600)])
    assert len(encoding) == 512 and sum(encoding.type_ids) in (255, 256)


@pytest.mark.parametrize(
    ("file", "labels", "index"),
    [
        ("label_mapping.json", {"不相似": 0, "相似": 1}, 1),
        ("label_mapping.json", {"不相似": 1, "相似": 0}, 0),
        ("label_mapping.json", {"1": 0, "0": 1}, 0),
        ("configuration.json", {"model": {"label2id": {"不相似": 1, "相似": 0}}}, 0),
        ("configuration.json", {"preprocessor": {"id2label": {"0": "相似", "1": "不相似"}}}, 0),
        ("config.json", {"id2label": {"0": "1", "1": "0"}}, 0),
        ("config.json", {}, 1),
    ],
)
def test_the_score_is_that_of_the_similar_label_not_of_the_likelier(
    checkpoint, reference, file, labels, index
):
    (checkpoint / "label_mapping.json").write_text("{}")
    rewrite_json(checkpoint / file, **labels)
    scores = load_model(checkpoint, device="cpu").score(pairs_of(reference))
    assert scores == pytest.approx(logits_of(reference).softmax(1)[:, index].tolist(), abs=1e-4)
    assert (max(scores) < 0.5) == (index == 0)


def test_label_mapping_is_believed_first(checkpoint, reference):
    rewrite_json(checkpoint / "config.json", label2id={"相似": 0, "不相似": 1})
    assert min(load_model(checkpoint).score(pairs_of(reference))) > 0.5


def without(word):
    return lambda folder: rewrite_weights(folder, lambda old: {k: v for k, v in old.items() if word not in k})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (without("layer.2.output.dense.bias"), "Missing key"),
        (without("classifier"), "no classifier"),
        (lambda folder: rewrite_json(folder / "config.json", num_hidden_layers=2), "Unexpected key"),
        (lambda folder: rewrite_json(folder / "config.json", intermediate_size=128), "size mismatch"),
        (
            lambda folder: rewrite_json(folder / "config.json", position_embedding_type="relative_key"),
            "absolute",
        ),
        (
            lambda folder: (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n"),
            "5 tokens",
        ),
        (lambda folder: (folder / "vocab.txt").unlink(), "vocab.txt"),
        (lambda folder: (folder / "pytorch_model.bin").unlink(), "pytorch_model.bin"),
        (lambda folder: (folder / "pytorch_model.bin").write_text("version https://git-lfs"), "cannot load"),
        (lambda folder: (folder / "label_mapping.json").write_text('{"bad": 0, "good": 1}'), "means similar"),
    ],
)
def test_a_damaged_model_is_refused_with_the_cause(checkpoint, damage, cause):
    damage(checkpoint)
    with pytest.raises(NewsdedupError, match=cause):
        load_model(checkpoint)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_code_in_the_weights_is_not_run(checkpoint, tmp_path):
    rewrite_weights(checkpoint, lambda weights: weights | {"extra": Touch(tmp_path / "ran")})
    with pytest.raises(NewsdedupError):
        load_model(checkpoint)
    assert not (tmp_path / "ran").exists()


def test_code_in_the_folder_is_not_run(tmp_path):
    folder = save(tmp_path / "model", *untrained())
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    rewrite_json(folder / "config.json", model_type="own", auto_map=classes)
    with pytest.raises(NewsdedupError, match="custom code"):
        load_model(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "architecture", ["BertForSequenceClassification", "ElectraForSequenceClassification"]
)
@pytest.mark.parametrize(
    ("labels", "probability"),
    [
        (["LABEL_0"], lambda logits: logits[:, 0].sigmoid()),
        (["LABEL_0", "LABEL_1"], lambda logits: logits.softmax(1)[:, 1]),
        (["ENTAILMENT", "NEUTRAL", "CONTRADICTION"], lambda logits: logits.softmax(1)[:, 0]),
    ],
)
def test_a_hugging_face_cross_encoder_scores_as_in_transformers(tmp_path, architecture, labels, probability):
    network, tokenizer = untrained(architecture, id2label=dict(enumerate(labels)))
    inputs = tokenizer([a for a, _ in PAIRS], [b for _, b in PAIRS], padding=True, return_tensors="pt")
    scores = load_model(save(tmp_path, network, tokenizer), device="cpu").score(PAIRS)
    assert scores == pytest.approx(probability(network(**inputs).logits).tolist(), abs=1e-5)


def test_an_encoder_is_not_given_a_random_classifier(tmp_path):
    with pytest.raises(NewsdedupError, match="no trained classifier"):
        load_model(save(tmp_path, *untrained("BertModel")))


def test_a_hugging_face_model_with_weights_missing_is_refused(tmp_path):
    rewrite_json(save(tmp_path, *untrained()) / "config.json", num_hidden_layers=3)
    with pytest.raises(NewsdedupError, match="16 weights are missing"):
        load_model(tmp_path)


def test_random_weights_fail_the_start_up_check(checkpoint):
    with pytest.raises(NewsdedupError, match="fails the start-up check"):
        open_model(ModelSettings(model=str(checkpoint)))


def test_swapped_labels_fail_the_start_up_check(tiny, tmp_path, command):
    assert command("model", "check", tiny)[0] == 0
    command("model", "download", tiny, "--output", tmp_path / "swapped")
    rewrite_json(tmp_path / "swapped/config.json", id2label={"0": "similar", "1": "different"})
    status, output = command("model", "check", tmp_path / "swapped")
    assert status == 2 and "0 of 6 paraphrases" in output


@pytest.mark.parametrize("name", ["./nowhere", "/no/such/folder", "structbret"])
def test_a_mistyped_model_is_named(name):
    with pytest.raises(NewsdedupError, match="is not a folder"):
        load_model(name)


def test_a_missing_gpu_stops_the_start(tiny):
    with pytest.raises(NewsdedupError, match="cuda:63 was asked for"):
        load_model(tiny, device="cuda:63")


def test_without_the_extra_a_url_works_and_a_folder_says_what_to_install(tiny):
    script = f"""
import sys
sys.modules.update(torch=None, transformers=None, tokenizers=None, usearch=None)
from newsdedup import load_model
import newsdedup.models.neighbours, newsdedup.models.passages
print(load_model("http://127.0.0.1:1").name)
load_model({str(tiny)!r})
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "http://127.0.0.1:1\n"
    assert "pip install '.[models]'" in result.stderr.splitlines()[-1]
