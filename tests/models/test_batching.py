import random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from newsdedup import NewsdedupError, load_model
from newsdedup.models.forward import batches
from newsdedup.models.pairs import ScoreCache
from tests.models.tiny import TRIPLES

LETTERS = "".join(TRIPLES[0])


def random_pairs(count, longest=60):
    chance = random.Random(0)
    texts = ["".join(chance.choices(LETTERS, k=chance.randint(3, longest))) for _ in range(2 * count)]
    return list(zip(texts[::2], texts[1::2], strict=True))


def watch(model, most_tokens=float("inf")):
    """The padded size of each batch that the network is asked for. Larger ones run out of memory."""
    sizes, logits = [], model.forward.logits

    def watched(batch):
        sizes.append(len(batch) * max(map(len, batch)))
        if sizes[-1] > most_tokens:
            raise torch.OutOfMemoryError
        return logits(batch)

    model.forward.logits = watched
    return sizes


@given(st.lists(st.integers(3, 512)), st.integers(1, 5000))
@settings(derandomize=True, deadline=None)
def test_batches_hold_each_pair_once_within_the_budget(lengths, budget):
    groups = list(batches(lengths, budget))
    assert sorted(i for group in groups for i in group) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * max(lengths[i] for i in group) <= budget for group in groups)


def test_little_of_a_batch_is_padding(tiny):
    model, pairs = load_model(tiny, batch_tokens=2000), random_pairs(600)
    sizes = watch(model)
    model.score(pairs)
    assert 1000 < sum(sizes) / len(sizes) <= max(sizes) <= 2000
    assert sum(sizes) < 1.1 * sum(len(a) + len(b) + 3 for a, b in pairs)


def test_a_score_does_not_depend_on_its_batch_mates(tiny):
    pairs, alone = random_pairs(600), load_model(tiny, device="cpu")
    together = load_model(tiny, device="cpu").score(pairs)
    assert together[::10] == pytest.approx([alone.score([pair])[0] for pair in pairs[::10]], abs=1e-5)


def test_out_of_memory_halves_the_batch_for_good(tiny):
    pairs, model = random_pairs(200), load_model(tiny, device="cpu", batch_tokens=8000)
    sizes = watch(model, most_tokens=900)
    assert model.score(pairs) == pytest.approx(load_model(tiny, device="cpu").score(pairs), abs=1e-5)
    assert 1 <= sum(size > 900 for size in sizes) <= 4 and model.batch_tokens <= 900


def test_no_memory_for_one_pair_is_an_error(tiny):
    model = load_model(tiny)
    watch(model, most_tokens=0)
    with pytest.raises(NewsdedupError, match="no memory for even one pair"):
        model.score(random_pairs(4))


def test_nan_is_never_a_score(tiny):
    model = load_model(tiny)
    model.forward.network.classifier.bias.data.fill_(float("nan"))
    with pytest.raises(NewsdedupError, match="NaN"):
        model.score(random_pairs(1))


def test_odd_texts_are_scored(tiny):
    model = load_model(tiny)
    assert model.score([]) == []
    assert all(0 <= score <= 1 for score in model.score([("", ""), ("\ud800", "\0"), ("长" * 10**6, "a")]))


@pytest.mark.parametrize("pairs", [("ab", "cd"), [("a", None)], [("a", "b", "c")]])
def test_what_is_not_pairs_of_texts_is_refused(tiny, pairs):
    with pytest.raises(NewsdedupError, match="pairs of texts"):
        load_model(tiny).score(pairs)


def test_the_cache_scores_a_pair_once_and_forgets_the_oldest():
    asked = []
    cache = ScoreCache(lambda pairs: asked.extend(pairs) or [float(len(a)) for a, _ in pairs], size=2)
    first, second, third = ("a", "bc"), ("ab", "c"), ("abc", "")
    assert cache.score([first, second, first]) == [1, 2, 1]
    assert cache.score([first, third]) == [1, 3]
    assert cache.score([first, second]) == [1, 2]
    assert asked == [first, second, third, second]
