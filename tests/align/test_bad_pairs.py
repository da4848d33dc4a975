import numpy as np
import pytest
from toy_pairs import SOURCE_WORDS, TRANSLATION, toy_pairs

from tandem_mt.align.bad_pairs import review_pairs
from tandem_mt.corpus.lines import stream_pairs


def with_noise(pairs):
    """Of every ten pairs, the first is misaligned, the second lacks half its target, the third half its source."""
    noisy = list(pairs)
    for i in range(0, len(pairs) - 2, 10):
        noisy[i] = pairs[i][0], pairs[i * 7919 % len(pairs) - 5][1]
        noisy[i + 1] = pairs[i + 1][0], pairs[i + 1][1][: len(pairs[i + 1][1]) // 2]
        noisy[i + 2] = pairs[i + 2][0][: len(pairs[i + 2][0]) // 2], pairs[i + 2][1]
    return noisy


def assert_noise_is_found(pairs):
    review = review_pairs(with_noise(pairs))
    dropped = np.array([review.unrelated[kind::10].mean() for kind in range(10)])
    assert dropped[:3].min() > 0.8
    assert dropped[3:].mean() < 0.02
    assert review.slip is None


def test_misaligned_and_truncated_pairs_are_found():
    assert_noise_is_found(toy_pairs(2000))


def test_a_clean_corpus_is_kept():
    assert not review_pairs(toy_pairs(2000)).unrelated.any()


@pytest.mark.parametrize("pairs", [[], [("", "")], with_noise(toy_pairs(60)), [("ja", "yes")] * 400, [("", "")] * 400])
def test_nothing_is_dropped_where_there_is_too_little_to_tell(pairs):
    review = review_pairs(pairs)
    assert review.unrelated.tolist() == [False] * len(pairs)
    assert review.slip is None


def test_links_are_spans_of_the_original_text():
    a, b = SOURCE_WORDS[10:12]
    source, target = f"İ  {a.upper()}, {b} Quito", f"Quito {TRANSLATION[b]} {TRANSLATION[a].title()}"
    links = review_pairs([*toy_pairs(1001), (source, target)]).links(1001)
    assert [(source[slice(*left)], target[slice(*right)]) for left, right in links] == [
        (a.upper(), TRANSLATION[a].title()),
        (b, TRANSLATION[b]),
        ("Quito", "Quito"),
    ]


@pytest.mark.real_data
def test_multi30k(real_data):
    pairs = list(stream_pairs(*sorted(real_data.glob("multi30k/train.??.gz"))))
    assert review_pairs(pairs).unrelated.mean() < 0.005
    assert_noise_is_found(pairs)
