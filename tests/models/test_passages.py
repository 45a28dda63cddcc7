import random

from hypothesis import given, settings
from hypothesis import strategies as st

from newsdedup import load_model
from newsdedup.models.passages import lead, passages
from newsdedup.records.article import Article


def filler(count, seed=0):
    chance = random.Random(seed)
    return ["".join(chr(chance.randint(0x4E00, 0x6E00)) for _ in range(25)) + "。" for _ in range(count)]


def article(title, sentences):
    return Article("", title, "".join(sentences))


def test_short_articles_are_shown_whole_and_a_repeated_title_once():
    earlier = article("地铁开通", ["【地铁开通】全长十公里。", "设站九座。"])
    assert passages(earlier, Article("", "", "新线通车")) == ("地铁开通 全长十公里。 设站九座。", "新线通车")


def test_long_copies_show_their_title_and_lead():
    body = filler(50)
    first, second = passages(article("地铁开通", body), article("地铁开通", body))
    assert first == second == lead(article("地铁开通", body))[: len(first)]
    assert first.startswith(f"地铁开通 {body[0]} {body[1]}")


def test_a_difference_deep_in_the_text_is_shown_beside_what_it_replaces():
    body, old, new = filler(200), "法院一审判决被告公司胜诉。", "法院一审判决被告公司败诉并赔偿。"
    first, second = passages(article("宣判", [*body, old]), article("宣判", [*body[:99], new, *body[99:]]))
    assert old in first and new in second


def test_an_excerpt_is_shown_beside_the_part_that_it_was_cut_from():
    body = filler(200)
    first, second = passages(article("全文", body), article("节选", body[150:153]))
    assert all(sentence in first and sentence in second for sentence in body[150:153])


def test_english_is_cut_at_sentences_and_not_at_decimal_points():
    body = [f"Item {i} of the agenda was discussed at length. " for i in range(100)]
    change = "Profit fell by 3.5 percent in May."
    _, shown = passages(article("Results", body), article("Results", [*body, change]))
    assert change in shown and len(shown) > 300


def test_long_articles_fit_the_model(checkpoint):
    pair = passages(article("题" * 500, ["字" * 50_000]), article("标题", filler(2000)))
    [encoding] = load_model(checkpoint).forward.encode([pair])
    assert 200 < len(encoding) <= 256


@given(*[st.text("甲乙丙a1 ，。.\n【】", max_size=300)] * 4)
@settings(derandomize=True, deadline=None)
def test_any_text_gives_passages_made_of_its_own_letters(title, content, new_title, new_content):
    first, second = passages(Article("", title, content), Article("", new_title, new_content))
    assert set(first) <= set(f"{title} {content}") and set(second) <= set(f"{new_title} {new_content}")
    assert second or not set(new_title + new_content) & set("甲乙丙a1")
