import random

import pytest
from toy_pairs import toy_pairs

from tandem_mt.align.bad_pairs import review_pairs


@pytest.mark.parametrize("shift", [1, -1, 3])
def test_a_shifted_side_is_found_with_its_place(shift):
    pairs = toy_pairs(210)
    shifted = [(pairs[i][0], pairs[i - shift * (i >= 80)][1]) for i in range(200)]
    start, found = review_pairs(shifted).slip
    assert found == shift
    assert start == pytest.approx(80, abs=4)


@pytest.mark.parametrize("noise", [0, 0.3, 1])
def test_random_noise_is_no_slip(noise):
    pairs, rng = toy_pairs(2000), random.Random(1)
    noisy = [(source, rng.choice(pairs)[1] if rng.random() < noise else target) for source, target in pairs]
    assert review_pairs(noisy).slip is None


def test_a_corpus_sorted_by_length_is_no_slip():
    assert review_pairs(sorted(toy_pairs(1000), key=lambda pair: len(pair[0]))).slip is None
