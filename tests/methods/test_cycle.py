import pytest
import torch
from tiny import random_batch, random_rows, tiny_generator

from tandem_mt.methods.cycle import Cycle, intermediate_translation
from tandem_mt.methods.method import Batch, Moment, Networks
from tandem_mt.methods.noise import masked, shuffled
from tandem_mt.networks.roll_out import Step, sampling
from tandem_mt.vocab.reserved import EOS, MASK, PAD


@pytest.mark.parametrize(("to", "name"), [(0, "f"), (1, "g")])
def test_only_the_rebuilding_network_gets_a_gradient(to, name):
    generators = [tiny_generator(seed=0), tiny_generator(seed=1)]
    losses = list(Cycle(identity=0.1).losses(Batch(None, random_rows(5), to), Networks(generators, {}), Moment(0, 0)))
    assert [(loss.name, loss.weight) for loss in losses] == [(f"cycle_{name}", 1), (f"identity_{name}", 0.1)]
    sum(loss.value for loss in losses).backward()
    assert generators[to].embedding.weight.grad.any()
    assert all(weight.grad is None for weight in generators[1 - to].parameters())


def test_an_intermediate_translation_has_one_end_token_and_no_dropout():
    generator, text = tiny_generator().train(), random_rows(20)
    translation = intermediate_translation(generator, text, 1)
    assert ((translation == EOS).sum(1) == 1).all()
    assert generator.training
    assert torch.equal(translation, intermediate_translation(generator, text, 1))


def test_only_a_true_pair_is_spared_the_noise():
    networks, pair = Networks([tiny_generator()] * 2, {}), random_batch()

    def loss(batch, **noise):
        return next(Cycle(**noise).losses(batch, networks, Moment(0, 0))).value

    batches = pair, pair._replace(is_rough=True), pair._replace(source=None)
    assert [bool(loss(batch, mask_source=0.5) == loss(batch)) for batch in batches] == [True, False, False]


def test_a_floor_keeps_unlikely_tokens_from_being_drawn():
    torch.manual_seed(0)
    logits = torch.tensor([0.05, 0.3, 0.65]).log().expand(5000, 3)
    drawn = sampling(1, floor=0.1)(Step(0, torch.arange(5000), logits, torch.arange(3)))
    assert (drawn.bincount() / 5000).tolist() == pytest.approx([0, 0.3, 0.7], abs=0.02)


def test_noise_spares_the_end_token_and_padding():
    torch.manual_seed(0)
    rows = random_rows(3000)
    is_word = (rows != PAD) & (rows != EOS)
    hidden, moved = masked(rows, 0.15), shuffled(rows, 2.5)
    assert (hidden[is_word] == MASK).float().mean() == pytest.approx(0.15, abs=0.01)
    assert not torch.equal(moved, rows)
    assert torch.equal(moved.sort().values, rows.sort().values)
    assert torch.equal(hidden[~is_word], rows[~is_word])
    assert torch.equal(moved[~is_word], rows[~is_word])
