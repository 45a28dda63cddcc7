"""What each classic method calls a duplicate."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsdedup import Deduplicator, NewsdedupError
from newsdedup.classic.hamming import HammingIndex
from newsdedup.classic.simhash import SimHash
from tests.classic.fakes import LetterEmbedder, LetterModel
from tests.classic.test_keep_first import FERRY, LIBRARY


def second(first, then, **options):
    return Deduplicator(**options).add_many([first, then])[1]


def test_exact_minds_every_character_but_not_spacing():
    assert second("ferry  resumes\ntoday", "ferry resumes today", method="exact").reason == "exact"
    assert second(FERRY, FERRY + "。", method="exact").reason == "new"


@pytest.mark.parametrize("method", ["simhash", "minhash", "title-body"])
def test_a_light_edit_is_a_copy(method):
    assert second(FERRY, FERRY.replace("，", "；") + "（完）", method=method).reason == "copy"


@pytest.mark.parametrize("method", ["simhash", "minhash"])
def test_jieba_never_gets_a_run_that_would_take_it_hours(method, monkeypatch):
    runs = []
    monkeypatch.setattr("jieba.finalseg.cut", lambda run: runs.append(run) or [run])
    Deduplicator(method=method).add("完" * 5000)
    assert max(map(len, runs)) == 200


def test_simhash_is_the_same_in_every_process():
    assert SimHash(None, None).hash(FERRY) == 7942375833415397776


def test_distance_is_the_most_bits_allowed():
    edited = FERRY.replace("两个", "三个")
    bits = (SimHash(None, None).hash(FERRY) ^ SimHash(None, None).hash(edited)).bit_count()
    assert second(FERRY, edited, method="simhash", distance=bits).score == round(1 - bits / 64, 4)
    assert second(FERRY, edited, method="simhash", distance=bits - 1).status == "unique"


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 2**64 - 1), st.sets(st.integers(0, 63), max_size=16))
def test_the_index_finds_every_hash_within_its_distance(kept, flipped):
    index = HammingIndex(len(flipped))
    index.add(0, kept)
    index.add(1, ~kept & (2**64 - 1) ^ sum(1 << bit for bit in flipped))
    assert list(index.candidates(kept ^ sum(1 << bit for bit in flipped), lambda _: True)) == [0]


@pytest.mark.parametrize(
    ("threshold", "status"), [(0.01, "duplicate"), (0.4, "duplicate"), (0.7, "unique"), (0.999, "unique")]
)
def test_minhash_follows_its_threshold(threshold, status):
    assert second(FERRY + LIBRARY, FERRY, method="minhash", threshold=threshold).status == status


def test_title_body_takes_either_but_never_a_missing_one():
    def status(first, then):
        fields = ("title", "content")
        return second(
            *(dict(zip(fields, each, strict=True)) for each in (first, then)), method="title-body"
        ).status

    assert status(("今日要闻", FERRY), ("今日要闻", LIBRARY)) == "duplicate"
    assert status(("通航", FERRY), ("复航", FERRY)) == "duplicate"
    assert status(("", FERRY), ("", LIBRARY)) == "unique"
    assert status(("通航", ""), ("复航", "")) == "unique"


def test_a_dictionary_changes_the_words_of_its_own_run_only(tmp_path):
    (tmp_path / "names.txt").write_text("远山科技 9999 nt\n海洋能源\n", "utf-8-sig")
    pair = "远山科技，海洋能源", "远山能源，海洋科技"
    assert second(*pair, method="minhash", dictionary=tmp_path / "names.txt").status == "unique"
    assert second(*pair, method="minhash").status == "duplicate"
    with pytest.raises(NewsdedupError, match=r"missing\.txt"):
        Deduplicator(method="simhash", dictionary=tmp_path / "missing.txt")


@pytest.mark.parametrize("part", [{"embedder": LetterEmbedder()}, {"model": LetterModel()}])
def test_semantic_follows_its_threshold(part):
    assert second(FERRY, FERRY[::-1], method="semantic", **part).reason == "rewrite"
    assert second(FERRY, FERRY[:30], method="semantic", **part).status == "unique"
    assert second(FERRY, FERRY[:30], method="semantic", threshold=0.5, **part).status == "duplicate"


def test_given_both_the_model_decides():
    class Doubter(LetterModel):
        def score(self, pairs):
            return [0.1] * len(pairs)

    assert (
        second(FERRY, FERRY[::-1], method="semantic", model=Doubter(), embedder=LetterEmbedder()).status
        == "unique"
    )


def test_a_model_alone_is_shown_an_old_article_that_shares_words():
    others = [chr(0x4E00 + i) * 3 for i in range(100)]
    verdicts = Deduplicator(method="semantic", model=LetterModel()).add_many([FERRY, *others, FERRY + "完"])
    assert verdicts[-1].duplicate_of == verdicts[0].id


def test_semantic_needs_a_model_or_an_embedder():
    with pytest.raises(NewsdedupError, match="needs an embedder or a model"):
        Deduplicator(method="semantic")
