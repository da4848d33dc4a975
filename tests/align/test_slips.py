import random
from itertools import compress

import pytest
from toy_pairs import toy_pairs

from tandem_mt import UserError
from tandem_mt.align import sifting
from tandem_mt.align.bad_pairs import review_pairs
from tandem_mt.align.sifting import sift
from tandem_mt.corpus.cleaning import KEPT
from tandem_mt.corpus.inputs import PairFiles


@pytest.mark.parametrize("shift", [1, -1, 3])
def test_a_shifted_side_is_found_with_its_place(shift):
    pairs = toy_pairs(210)
    shifted = [(pairs[i][0], pairs[i - shift * (i >= 80)][1]) for i in range(200)]
    start, _, found = review_pairs(shifted).slip
    assert found == shift
    assert start == pytest.approx(80, abs=4)


@pytest.mark.parametrize("noise", [0, 0.3, 1])
def test_random_noise_is_no_slip(noise):
    pairs, rng = toy_pairs(2000), random.Random(1)
    noisy = [(source, rng.choice(pairs)[1] if rng.random() < noise else target) for source, target in pairs]
    assert review_pairs(noisy).slip is None


def test_a_corpus_sorted_by_length_is_no_slip():
    assert review_pairs(sorted(toy_pairs(1000), key=lambda pair: len(pair[0]))).slip is None


def test_a_short_slip_in_a_large_corpus_is_dropped_and_not_refused(caplog):
    sources, targets = map(list, zip(*toy_pairs(5000), strict=True))
    targets[1000:1150] = targets[1001:1151]
    pairs = list(zip(sources, targets, strict=True))
    kept = set(compress(pairs, sift(PairFiles.of([("corpus", pairs)])) == KEPT))
    assert "out of step" in caplog.text
    assert not kept & set(pairs[1010:1140])
    assert len(kept) > 4700


def test_a_corpus_reviewed_in_parts_has_its_faults_placed_in_the_right_file(monkeypatch):
    monkeypatch.setattr(sifting, "PART_BYTES", 200_000)
    sources, targets = map(list, zip(*toy_pairs(5000), strict=True))
    targets[4200] = targets[10] + " " + targets[11].split()[0]
    given = PairFiles.of(
        [("a", zip(sources[:3000], targets, strict=False)), ("b", zip(sources[3000:], targets[3000:], strict=True))]
    )
    assert ("b", 1201) in [(bad.file, bad.record) for bad in sifting.dropped_pairs(given, sift(given))]
    assert sift(given, deadline=0)[4200] == KEPT
    with pytest.raises(UserError, match=r"In b, .* line (99\d|1,0[01]\d)"):
        sift(
            PairFiles.of(
                [("a", toy_pairs(2000, 1)), ("b", zip(sources, targets[:1000] + targets[1001:], strict=False))]
            )
        )
