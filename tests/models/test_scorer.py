import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from newsdedup import NewsdedupError, load_model
from newsdedup.models import open_model, remote, scorer
from newsdedup.models.wire import MAX_BYTES, MAX_PAIRS
from newsdedup.settings.models import ModelSettings, ScorerSettings
from tests.kafka import free_port
from tests.models.scorers import fetch, scorer_process, scorer_thread
from tests.models.test_batching import random_pairs
from tests.service.worker import wait_for

until = partial(wait_for, what="the scorer")


class Numbers:
    """Answers with the number in a pair's first text, in thousandths, once its gate is open."""

    def __init__(self, name="numbers", open=True):
        self.name, self.batches, self.gate = name, [], threading.Event()
        if open:
            self.gate.set()

    def score(self, pairs):
        self.batches.append(len(pairs))
        assert self.gate.wait(120)
        return [int(first) / 1000 for first, _ in pairs]


def numbered(numbers):
    return [(str(number), "") for number in numbers]


def question(numbers):
    return json.dumps({"pairs": numbered(numbers)})


def queued(url, count):
    return f"newsdedup_scorer_queue_pairs {count}.0" in fetch(url, "/metrics")[1]


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as threads:
        yield threads


def test_callers_share_a_batch_and_each_gets_its_own_scores(pool):
    with scorer_thread(model := Numbers(open=False)) as url:
        first = pool.submit(load_model(url).score, numbered([999]))
        until(lambda: model.batches)
        others = [pool.submit(load_model(url).score, numbered([i, i + 100])) for i in range(5)]
        until(lambda: queued(url, 10))  # The loop answers while the model is busy.
        model.gate.set()
        assert first.result() == [0.999]
        assert [other.result() for other in others] == [[i / 1000, (i + 100) / 1000] for i in range(5)]
    assert model.batches == [1, 10]


def test_a_full_batch_does_not_wait_for_the_deadline():
    model = Numbers()
    model.batch_tokens = 10
    with scorer_thread(model, scorer_gather_ms=10**9) as url:
        assert len(load_model(url).score(numbered(range(20)))) == 20


def test_a_full_queue_says_so_and_the_caller_comes_back(pool):
    with scorer_thread(model := Numbers(open=False), scorer_queue=3) as url:
        pool.submit(fetch, url, "/score", question([1]))
        until(lambda: model.batches)
        pool.submit(fetch, url, "/score", question([2, 3, 4]))
        until(lambda: queued(url, 3))
        assert fetch(url, "/score", question([5]))[0] == 429
        client = load_model(url)
        late = pool.submit(client.score, numbered([6]))
        until(lambda: client.waiting)
        model.gate.set()
        assert late.result() == [0.006]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"not json", 400),
        (b'{"pairs": [["one text"]]}', 400),
        (b'{"pairs": [["1", null]]}', 400),
        (b'{"pairs": [["1", "\xff"]]}', 400),
        (b'{"pairs": [["1", "\\ud800"]]}', 400),
        pytest.param(b'{"other": ' + b"[" * 100_000, 400, id="deep"),
        pytest.param(question([1] * (MAX_PAIRS + 1)), 413, id="many"),
        pytest.param(b" " * (MAX_BYTES + 1), 413, id="large"),
    ],
)
def test_a_bad_request_is_refused_and_the_next_is_served(body, status):
    with scorer_thread(Numbers()) as url:
        assert fetch(url, "/score", body)[0] == status
        assert json.loads(fetch(url, "/score", question([5]))[1]) == {"model": "numbers", "scores": [0.005]}
        assert f'newsdedup_scorer_requests_total{{status="{status}"}} 1.0' in fetch(url, "/metrics")[1]


def test_the_client_keeps_within_the_limits_whatever_it_is_given():
    pairs = [(str(i % 1000), f"{i}\ud800" + "\0" * 5000) for i in range(MAX_PAIRS + 1)]
    with scorer_thread(Numbers()) as url:
        assert load_model(url).score(pairs) == [i % 1000 / 1000 for i in range(MAX_PAIRS + 1)]


def test_the_token_guards_scoring_and_a_wrong_one_stops_the_start():
    with scorer_thread(Numbers(), token="s3cret") as url:
        assert load_model(url, scorer_token="s3cret").score(numbered([1])) == [0.001]
        assert [fetch(url, path)[0] for path in ("/healthz", "/readyz", "/metrics")] == [200] * 3
        for token in None, "guess":
            with pytest.raises(NewsdedupError, match="401: the token is missing or wrong"):
                open_model(ModelSettings(model=url, scorer_token=token))
    assert "s3cret" not in repr(ModelSettings(scorer_token="s3cret"))


def test_an_address_that_is_no_scorer_stops_the_start():
    with scorer_thread(Numbers()) as url, pytest.raises(NewsdedupError, match="404"):
        open_model(ModelSettings(model=f"{url}/elsewhere"))


@pytest.mark.parametrize("url", ["http://", "http://127.0.0.1:port", "http://me:s3cret@127.0.0.1:1"])
def test_a_bad_url_is_refused_without_repeating_a_password(url):
    with pytest.raises(NewsdedupError, match="scorer's URL") as refusal:
        load_model(url)
    assert "s3cret" not in str(refusal.value)


def test_requests_spread_over_replicas_and_pass_over_a_dead_one():
    first, second = Numbers(), Numbers()
    with scorer_thread(first) as one, scorer_thread(second) as two:
        client = load_model(f"{one}, {two},http://127.0.0.1:{free_port()}")
        assert client.score(numbered(range(600))) == [i / 1000 for i in range(600)]
    assert min(sum(first.batches), sum(second.batches)) >= 128 and client.name == "numbers"


def test_a_replica_that_hangs_is_passed_over(monkeypatch):
    monkeypatch.setattr(remote, "_ANSWER_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent, scorer_thread(Numbers()) as url:
        client = load_model(f"http://127.0.0.1:{silent.getsockname()[1]},{url}")
        assert client.score(numbered(range(128))) == [i / 1000 for i in range(128)]


def test_the_client_starts_waits_and_reports_while_the_scorer_is_down(pool, caplog):
    port = free_port()
    client = open_model(ModelSettings(model=f"http://127.0.0.1:{port}"))
    scores = pool.submit(client.score, numbered([7]))
    until(lambda: client.waiting and "waiting for a scorer" in caplog.text)
    with scorer_thread(Numbers(), port):
        assert scores.result() == [0.007]
    assert not client.waiting and "answers again" in caplog.text


def test_patience_ends_the_wait_with_the_cause():
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(NewsdedupError, match=r"no scorer has answered.*refused"):
        load_model(url, scorer_patience="0.1s").score(numbered([1]))
    with pytest.raises(NewsdedupError, match="no scorer has answered"):
        open_model(ModelSettings(model=url, scorer_patience=0.1))


def test_scores_of_a_replaced_model_are_forgotten():
    client = load_model(f"http://127.0.0.1:{(port := free_port())}")
    with scorer_thread(Numbers("old"), port):
        client.score(numbered([1]))
    with scorer_thread(new := Numbers("new"), port):
        client.score(numbered([2]))
        client.score(numbered([1, 2]))
    assert client.name == "new" and new.batches == [1, 1]


def test_a_failed_or_stuck_model_fails_the_health_check(pool, monkeypatch):
    with scorer_thread(model := Numbers()) as url:
        assert fetch(url, "/score", question(["not a number"]))[0] == 500
        assert fetch(url, "/healthz")[0] == 503
        assert fetch(url, "/score", question([1]))[0] == fetch(url, "/healthz")[0] == 200
        monkeypatch.setattr(scorer, "_STUCK_SECONDS", 0)
        model.gate.clear()
        pool.submit(fetch, url, "/score", question([2]))
        until(lambda: fetch(url, "/healthz")[0] == 503)
        model.gate.set()


def test_the_command_scores_as_the_model_does_and_drains_on_sigterm(tiny, pool):
    assert ScorerSettings().scorer_http.startswith("127.0.0.1:")
    pairs, url = random_pairs(100), f"http://127.0.0.1:{(port := free_port())}"
    with scorer_process(tiny, port, "--scorer-gather-ms", "1000", "--device", "cpu") as process:
        assert load_model(url).score(pairs) == pytest.approx(
            load_model(tiny, device="cpu").score(pairs), abs=1e-5
        )
        metrics = fetch(url, "/metrics")[1]
        assert all(f"\n{name}" in metrics for name in scorer.METRICS)
        assert "newsdedup_scorer_pairs_total 100.0" in metrics

        last = pool.submit(fetch, url, "/score", question([1]))
        until(lambda: queued(url, 1) or last.done())
        process.terminate()
        assert last.result()[0] == 200 and process.wait(60) == 0


def test_the_command_does_not_listen_with_a_model_that_fails_its_check(command, checkpoint):
    status, output = command("scorer", "--model", checkpoint, "--scorer-http", f"127.0.0.1:{free_port()}")
    assert status == 2 and "fails the start-up check" in output
