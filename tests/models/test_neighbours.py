import numpy as np
import pytest

from newsdedup.models.neighbours import Neighbours, cosines


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float16)


VECTORS = unit(np.random.default_rng(0).normal(size=(3000, 64)))
QUERIES = unit(VECTORS + np.random.default_rng(1).normal(scale=0.1, size=VECTORS.shape))


def test_a_small_index_is_exact_whatever_its_history():
    index = Neighbours()
    index.add(range(2000), VECTORS[:2000])
    index.remove([*range(1000), 99_999])
    index.add(range(2000, 3000), VECTORS[2000:])
    expected = cosines(QUERIES[::30], VECTORS[1000:])
    numbers, similarities = index.search(QUERIES[::30], 4)
    assert len(index) == 2000
    assert np.array_equal(numbers, np.argsort(-expected)[:, :4] + 1000)
    assert np.array_equal(similarities, -np.sort(-expected)[:, :4])
    assert np.array_equal(index.search(QUERIES[:1], 4)[0], numbers[:1])


@pytest.mark.parametrize("exact_up_to", [0, 100])
def test_ties_go_to_the_lowest_number_and_the_rest_is_padding(exact_up_to):
    index = Neighbours(exact_up_to)
    assert index.search(VECTORS[:1], 2)[0].tolist() == [[-1, -1]]
    index.add([7, 3, 5], VECTORS[[0, 0, 0]])
    assert index.search(VECTORS[:2], 4)[0].tolist() == [[3, 5, 7, -1]] * 2
    index.remove([3, 5, 7])
    assert index.search(VECTORS[:1], 2)[0].tolist() == [[-1, -1]]


def test_many_equal_vectors_give_the_same_answer_after_a_rebuild():
    used, rebuilt = Neighbours(), Neighbours()
    used.add(range(100), VECTORS[[0] * 100])
    used.remove(range(50))
    used.add(range(100, 150), VECTORS[[0] * 50])
    rebuilt.add(range(50, 150), VECTORS[[0] * 100])
    assert used.search(VECTORS[:1], 2)[0].tolist() == rebuilt.search(VECTORS[:1], 2)[0].tolist() == [[50, 51]]


def test_the_graph_still_finds_neighbours_after_the_window_has_turned_over():
    index = Neighbours(exact_up_to=0)
    for start in range(0, 3000, 100):
        index.add(range(start, start + 100), VECTORS[start : start + 100])
        index.remove(range(max(0, start - 500), max(0, start - 400)))
    numbers, _ = index.search(QUERIES[2500:], 3)
    assert len(index) == 500 and numbers.min() >= 2500
    assert np.mean(numbers[:, 0] == np.arange(2500, 3000)) >= 0.98
