from itertools import product

import pytest
import torch
from tiny import NETWORKS, WORDS, random_rows, tiny_generator
from torch.nn import functional

from tandem_mt.networks.beam_search import beam_search
from tandem_mt.networks.cross_entropy import cross_entropy
from tandem_mt.networks.dropout import Dropout
from tandem_mt.networks.generator import padded, unpadded
from tandem_mt.networks.roll_out import Step, greedy, roll_out, sampling
from tandem_mt.vocab.reserved import EOS, PAD

each_network = pytest.mark.parametrize("name", NETWORKS)


def log_probability(generator, source, ids):
    target = torch.tensor([ids])
    return -generator.token_losses(generator.read(generator.encode(source[None]), target, 1), target, 1).sum().item()


@each_network
def test_cached_decoding_equals_the_parallel_pass(name):
    generator, source, inputs = tiny_generator(name), random_rows(4, seed=1), random_rows(4, seed=2)
    state = generator.encode(source)
    parallel, _ = generator.decode(state, inputs)
    for position in range(inputs.shape[1]):
        stepped, state = generator.decode(state, inputs[:, position, None])
        torch.testing.assert_close(stepped[:, 0], parallel[:, position], atol=1e-5, rtol=1e-5)


@each_network
def test_states_do_not_depend_on_padding_or_on_other_rows(name):
    generator, source, inputs = tiny_generator(name), random_rows(6, seed=1), random_rows(6, seed=2)
    together = generator.read(generator.encode(source), inputs, 1)
    for row, ids in enumerate(unpadded(source)):
        alone = generator.read(generator.encode(padded([ids])), inputs[row, None], 1)
        torch.testing.assert_close(alone[0], together[row], atol=1e-5, rtol=1e-5)


@each_network
@pytest.mark.parametrize("length_penalty", [0, 1])
def test_a_beams_score_is_the_score_of_its_output(name, length_penalty):
    generator, source = tiny_generator(name), random_rows(5)
    results = beam_search(generator, source, 1, beam=3, limit=8, length_penalty=length_penalty)
    for row, found in zip(source, results, strict=True):
        assert len({tuple(hypothesis.ids) for hypothesis in found}) == len(found) >= 3
        for ids, score in found:
            assert score == pytest.approx(log_probability(generator, row, ids) / len(ids) ** length_penalty, abs=1e-4)


@each_network
def test_a_wide_beam_finds_the_likeliest_output(name):
    generator, source = tiny_generator(name, WORDS[:3]), random_rows(1)
    ended = [[*ids, EOS] for length in (1, 2) for ids in product(WORDS[:3], repeat=length)]
    outputs = ended + [list(ids) for ids in product(WORDS[:3], repeat=3)]
    (found,) = beam_search(generator, source, 1, beam=60, limit=3, length_penalty=0)
    assert found[0].ids == max(outputs, key=lambda ids: log_probability(generator, source[0], ids))


@each_network
def test_a_greedy_roll_out_feeds_what_the_parallel_pass_finds_likeliest(name):
    generator, source = tiny_generator(name, WORDS[:2], seed=3), random_rows(20)
    state = generator.encode(source)

    def ending_in_turn(step):
        step.logits[:, 0] = -torch.inf  # The end token's column
        return greedy(step).masked_fill(step.rows // 2 < step.position, EOS)

    fed = roll_out(generator, state, 1, ending_in_turn, limit=12)
    columns = (generator.read(state, fed, 1) @ generator.output_table(1).T)[:, :, 1:].argmax(2) + 1
    chosen = (fed != PAD) & (fed != EOS)
    assert chosen.sum() > 10
    assert torch.equal(generator.languages[1].pieces[columns][chosen], fed[chosen])
    assert ((fed == EOS).sum(1) == 1).all()


def test_sampling_follows_the_tempered_distribution():
    torch.manual_seed(0)
    logits = torch.tensor([0.0, 1.0, -1.0])
    drawn = sampling(0.5)(Step(0, torch.arange(20_000), logits.expand(20_000, 3), torch.arange(3)))
    torch.testing.assert_close(drawn.bincount() / 20_000, (logits / 0.5).softmax(0), atol=0.01, rtol=0)


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_fused_loss_has_the_value_and_gradient_of_pytorchs(smoothing):
    torch.manual_seed(0)
    states, table = torch.randn(7, 5, requires_grad=True), torch.randn(11, 5, requires_grad=True)
    columns, weights = torch.randint(11, (7,)), torch.randn(7)
    ours = cross_entropy(states, table, columns, smoothing)
    theirs = functional.cross_entropy(states @ table.T, columns, reduction="none", label_smoothing=smoothing)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(losses @ weights, [states, table]) for losses in (ours, theirs)))


def test_dropout_keeps_the_mean_and_varies_its_mask():
    dropout, ones = Dropout(0.3), torch.ones(100_000)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert not torch.equal(first, second)
    assert torch.equal(dropout.eval()(ones), ones)
