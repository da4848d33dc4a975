from collections import Counter

import pytest
import torch
from scipy.stats import spearmanr
from tiny import random_batch, random_rows, tiny_generator

from tandem_mt.methods.agreement import expected_overlap, gleu, token_labels
from tandem_mt.methods.examination import concerns, rank_correlation, signs_of_gaming
from tandem_mt.methods.method import Networks
from tandem_mt.methods.twin_gan import TwinGan
from tandem_mt.networks.generator import padded
from tandem_mt.vocab.reserved import EOS, PAD

HUMAN = [20, 21, 22, 23, 24, 25]


def test_a_token_is_labelled_by_whether_the_human_wrote_it_and_where():
    labels = token_labels(padded([[20, 22, 23, 30, 23], [20]]), padded([HUMAN, HUMAN]))
    assert labels.tolist() == [[1, 0.5, 1, 0, 0, 0.5], [1, 0.5, 0, 0, 0, 0]]


def test_the_expected_overlap_pays_neither_for_leaving_out_nor_for_adding_what_is_unlikely():
    samples = padded([HUMAN, HUMAN[:3], [*HUMAN, 30, 30, 30]])
    chances = torch.tensor([0.9, 0.9, 0.9, 0.5, 0.5, 0.5, 0.1, 0.1, 0.1, 0.1]).expand(3, -1).where(samples != EOS, 1)
    whole, cut, padded_out = expected_overlap(chances, samples, 3).tolist()
    assert whole == pytest.approx(5.2)
    assert whole > max(cut, padded_out)


def test_gleu_agrees_with_counting_ngrams():
    def ngrams(row):
        ids = [i for i in row.tolist() if i != PAD]
        return Counter(tuple(ids[i : i + n]) for n in range(1, 5) for i in range(len(ids) - n + 1))

    samples, references = (rows.clamp_max(16) for rows in (random_rows(50, 1), random_rows(50, 2)))
    counted = [(ngrams(sample), ngrams(reference)) for sample, reference in zip(samples, references, strict=True)]
    expected = [(ours & theirs).total() / max(ours.total(), theirs.total()) for ours, theirs in counted]
    assert gleu(samples, references).tolist() == pytest.approx(expected)


def test_the_rank_correlation_leaves_out_sources_whose_samples_are_all_as_good():
    scores, truth = [0.1, 0.7, 0.3, 0.3], [1.0, 2.0, 4.0, 3.0]
    found = rank_correlation(torch.tensor([scores, scores]), torch.tensor([truth, [5.0] * 4]))
    assert found.item() == pytest.approx(spearmanr(scores, truth).statistic, abs=1e-4)


@pytest.mark.parametrize(
    ("sample", "concern"), [(HUMAN[::-1], None), (HUMAN[:2], "short output"), (HUMAN[:2] * 3, "repeating itself")]
)
def test_gaming_is_detected_as_a_change_from_the_start(sample, concern):
    start, now = (
        {figure.name: figure.value.item() for figure in signs_of_gaming(padded([ids]), padded([HUMAN]))}
        for ids in (HUMAN, sample)
    )
    assert [concern in found for found in concerns(now, start)] == [True] * bool(concern)
    assert not list(concerns(now, now))


def test_a_discriminator_that_wins_outright_is_detected():
    (concern,) = concerns({"d_s_accuracy": 0.7, "d_h_accuracy": 0.995}, {})
    assert concern.startswith("d_h has won outright")


@pytest.mark.parametrize("inputs", ["teacher", "scheduled"])
@torch.no_grad()
def test_the_examination_shows_what_generator_1s_inputs_change(inputs):
    method, generator = TwinGan(inputs=inputs), tiny_generator()
    networks = Networks([generator] * 2, method.new_discriminators(generator))
    figures = {figure.name: figure.value.item() for figure in method.examine(random_batch(), networks)}
    assert bool(figures["inputs_replaced"]) == bool(figures["inputs_cost"]) == (inputs == "scheduled")
