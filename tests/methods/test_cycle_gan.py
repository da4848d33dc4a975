import pytest
import torch
from tiny import WORDS, random_rows, tiny_generator

from tandem_mt.methods.cycle_gan import CycleGan
from tandem_mt.methods.method import Batch, Moment, Networks
from tandem_mt.networks.token_discriminator import TokenDiscriminator
from tandem_mt.vocab.reserved import PAD


@pytest.mark.parametrize("name", ["pre-norm", "dot"])
def test_the_token_discriminator_cannot_see_padding(name):
    d_s, source, target = TokenDiscriminator(tiny_generator(name)), random_rows(6, 1), random_rows(6, 2)
    together = d_s(source, target, 1)
    for row in range(6):
        alone = d_s(*(side[row][side[row] != PAD][None] for side in (source, target)), 1)[0]
        torch.testing.assert_close(together[row, : len(alone)], alone, atol=1e-5, rtol=0)
        assert not together[row, len(alone) :].any()


@pytest.mark.parametrize("name", ["pre-norm", "dot"])
def test_the_discriminator_alone_draws_the_intermediate_translation_towards_real_text(name):
    """Real text of language 0 has two words only. Nothing but the reward trains the generator that writes it."""
    method = CycleGan(head_start=10, sampled_share=1, meaning_weight=0)
    generators = [tiny_generator(name, seed=0), tiny_generator(name, seed=1)]
    networks = Networks(generators, method.new_discriminators(generators[0]))
    weights = [*generators[0].parameters(), *networks.discriminators["d_s"].parameters()]
    optimizer = torch.optim.Adam(weights, 0.01)
    texts = [Batch(None, random_rows(16, lengths=(6, 9)).clamp_max(WORDS[1]), 0), Batch(None, random_rows(16), 1)]

    def share_of_real_words():
        tokens = method.intermediate_samples(texts[1], networks).tokens
        return (tokens[tokens >= WORDS[0]] <= WORDS[1]).float().mean()

    assert share_of_real_words() < 0.4
    for update in range(50):
        optimizer.zero_grad()
        for text in texts:
            losses = method.losses(text, networks, Moment(update, 0))
            sum(loss.value for loss in losses if loss.name == "d_s" or (loss.name == "policy" and text.to)).backward()
        optimizer.step()
    assert share_of_real_words() > 0.7
