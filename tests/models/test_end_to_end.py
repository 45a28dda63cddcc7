"""A really trained model and a real embedder: in the library, and in the service on Kafka.

The model is a small stand-in, trained here on the invented paraphrases, or the folder that STAND_IN names.
"""

import json
import os
from pathlib import Path

import pytest
import torch

from benchmarks import stand_in as recipe
from newsdedup import Deduplicator, NewsdedupError, load_model, models
from newsdedup.models.hub import locate
from newsdedup.records.article import Article
from newsdedup.settings.models import ModelSettings
from tests.kafka import free_port
from tests.kafka.fixtures import kafka  # noqa: F401
from tests.models.scorers import scorer_process
from tests.models.tiny import made_once
from tests.service.site import Site, story
from tests.service.worker import wait_for
from tests.shared import require

pytestmark = pytest.mark.xdist_group("stand-in")

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
THRESHOLD = 0.5
COLD = [
    {"id": "cold", "title": "今晚全城大降温，出门多加衣"},
    {"id": "chill", "title": "寒潮夜间来袭，市民注意保暖"},
]
STEEL = [{"id": "up", "title": "临江钢铁股价午后涨超5%"}, {"id": "down", "title": "临江钢铁股价午后跌超5%"}]
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def download(name):
    try:
        return locate(name)
    except NewsdedupError as error:
        return require(False, str(error))


@pytest.fixture(scope="module")
def stand_in():
    if folder := os.environ.get("STAND_IN"):
        return Path(folder)
    download("google-bert/bert-base-chinese")

    def train(folder):
        precision = "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"
        flags = ["--epochs", "1", "--batch-tokens", "512", "--precision", precision, "--device", "cpu"]
        assert recipe.train(recipe.paraphrase_pairs(), folder, *flags) == 0

    sources = [*sorted(Path(models.__file__).parent.glob("*.py")), Path(recipe.__file__), Path(__file__)]
    return made_once("stand-in", train, [*sources, recipe.ROOT / "benchmarks/paraphrases.tsv"])


@pytest.fixture(scope="module")
def embedder():
    return models.open_embedder(ModelSettings(embedder=str(download(MINILM))))


@pytest.fixture(scope="module")
def both(stand_in, embedder):
    return {"model": load_model(stand_in), "embedder": embedder, "model_threshold": THRESHOLD}


def test_the_headlines_were_not_trained_on():
    taught = (recipe.ROOT / "benchmarks/paraphrases.tsv").read_text(encoding="utf-8")
    assert not any(word in taught for word in ("降温", "寒", "保暖", "加衣"))


def test_a_paraphrase_with_no_word_in_common_is_caught_and_a_reversal_is_not(both):
    verdicts = Deduplicator(**both).add_many(COLD + STEEL)
    assert [verdict.duplicate_of for verdict in verdicts] == [None, "cold", None, None]
    assert verdicts[1].model == both["model"].name and verdicts[1].model_score >= THRESHOLD
    assert Deduplicator(**both | {"embedder": None}).add_many(COLD)[1].status == "unique"


def test_meanings_survive_a_restart_and_end_with_the_window(both, tmp_path):
    def verdict(record, time):
        with Deduplicator(state=tmp_path, window="2d", **both) as dedup:
            return dedup.add(record | {"published_at": f"2026-01-{time}"})

    verdict(COLD[0], "01 08:00")
    assert verdict(COLD[1], "01 08:10").duplicate_of == "cold"
    assert verdict(COLD[1], "09 08:00").status == "unique"


def test_an_embedding_is_computed_once(embedder):
    fresh, done = Article("a", "地铁\ud800开通", "长" * 10**6), Article("b", "地铁开通", embedding=b"kept")
    embedder.embed([fresh, done])
    assert len(fresh.embedding) == 2 * 384 and done.embedding == b"kept"


def test_an_embedder_with_code_of_its_own_or_of_another_kind_is_refused(tiny, tmp_path):
    (tmp_path / "modules.json").write_text(json.dumps([{"type": "own.Encoder", "path": ""}]))
    for folder, cause in (tmp_path, "its own code"), (tiny, "not a sentence-transformers model"):
        with pytest.raises(NewsdedupError, match=cause):
            models.open_embedder(ModelSettings(embedder=str(folder)))


def test_an_embedder_with_weights_missing_is_refused(command, tmp_path):
    assert command("model", "download", download(MINILM), "--output", tmp_path / "copy")[0] == 0
    config = tmp_path / "copy/config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"num_hidden_layers": 13}))
    with pytest.raises(NewsdedupError, match="16 weights are missing"):
        models.open_embedder(ModelSettings(embedder=str(config.parent)))


@pytest.fixture
def site(kafka, tmp_path):  # noqa: F811
    Deduplicator().add("x")  # Workers then find the kernels compiled.
    with Site(kafka, tmp_path) as site:
        yield site


def assert_served_as_by_the_library(site, records, both):
    served = {record["id"]: record["dedup"] for record in site.outcomes(len(records))}
    assert len(site.settled()) == len(served) == len(records)
    for verdict in Deduplicator(**both).add_many(records):
        dedup = served[verdict.id]
        assert (dedup.get("duplicate_of"), dedup.get("model")) == (verdict.duplicate_of, verdict.model)
        assert dedup.get("model_score") == pytest.approx(verdict.model_score, abs=0.01)
    assert served["chill"]["duplicate_of"] == "cold"


def start(site, model):
    flags = ["--model", model, "--embedder", MINILM, "--model-threshold", THRESHOLD]
    return site.start(*flags, env=ONE_THREAD)


def test_the_service_with_the_model_in_process(site, stand_in, both):
    start(site, stand_in).wait_ready(300)
    site.send(*(records := [*COLD, *STEEL, story(1)]))
    assert_served_as_by_the_library(site, records, both)


def test_the_service_waits_for_a_killed_scorer_and_loses_nothing(site, stand_in, both):
    port = free_port()
    worker = start(site, f"http://127.0.0.1:{port}")
    before = [
        COLD[0],
        {"id": "oil", "title": "加油又要多花钱了"},
        {"id": "fuel", "title": "汽柴油迎来新一轮涨价"},
    ]
    during = [COLD[1], *STEEL, story(1)]
    with scorer_process(stand_in, port) as scorer:
        worker.wait_ready(300)
        site.send(*before)
        assert any(record["dedup"].get("model") for record in site.outcomes(len(before)))
        scorer.kill()
        scorer.wait()

    site.send(*during)
    wait_for(lambda: worker.metric("newsdedup_model_waiting") == 1, "the decider to report the wait")
    assert len(site.outcomes()) == len(before) and worker.get("/live")[0] == 200

    with scorer_process(stand_in, port):
        assert_served_as_by_the_library(site, before + during, both)
    assert worker.running and "waiting for a scorer" in worker.log.read_text()
