"""The two papers joined: a discriminator judges the cycle's intermediate translation.

CycleGN (5.4) has no discriminator because generation has no gradient. Twin-GAN's policy gradient needs none.
"""

from collections.abc import Iterator

import torch
from pydantic import Field, NonNegativeInt
from torch import Tensor, nn

from tandem_mt.methods.cycle import Cycle, as_source, translation_limit
from tandem_mt.methods.discriminators import judged
from tandem_mt.methods.examination import signs_of_gaming
from tandem_mt.methods.method import Batch, Loss, Moment, Networks
from tandem_mt.methods.policy_gradient import PolicyGradient, Samples, token_means
from tandem_mt.networks.generator import Generator
from tandem_mt.networks.roll_out import without_dropout
from tandem_mt.networks.token_discriminator import TokenDiscriminator
from tandem_mt.vocab.reserved import EOS


class CycleGan(Cycle, PolicyGradient):
    cost = 4.0

    head_start: NonNegativeInt = Field(40, description="Updates in which the discriminator learns, unheeded")
    meaning_weight: float = Field(1.0, ge=0, description="In the reward, of how well the original can be rebuilt")

    def new_discriminators(self, generator: Generator) -> dict[str, nn.Module]:
        return {"d_s": TokenDiscriminator(generator)}

    def losses(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]:
        yield from super().losses(batch, networks, moment)
        sampled = self.sampled_rows(batch)
        d_s, nothing = networks.discriminators["d_s"], torch.zeros(0, device=batch.target.device)
        real = verdicts(d_s, sampled.target, batch.to).sum(1)
        if batch.source is not None:
            yield from judged("d_s", d_s, real, nothing)
            return
        # The samples are in the other language, whose real text comes in the update's other batch.
        samples = self.intermediate_samples(sampled, networks)
        yield from judged("d_s", d_s, real, verdicts(d_s, samples.tokens[:: self.samples], 1 - batch.to).sum(1))
        if moment.update >= self.head_start:
            rewards = self.rewards(samples, sampled, networks)
            yield from self.policy_losses(networks.generators[1 - batch.to], samples, rewards, sampled.target)

    def examine(self, batch: Batch, networks: Networks) -> Iterator[Loss]:
        d_s, samples = networks.discriminators["d_s"], self.intermediate_samples(batch, networks).tokens
        real, fake = verdicts(d_s, batch.target, batch.to), verdicts(d_s, samples, 1 - batch.to)
        yield from judged("d_s", d_s, real.sum(1), fake.sum(1))
        yield from signs_of_gaming(samples, batch.target)

    def intermediate_samples(self, batch: Batch, networks: Networks) -> Samples:
        generator = networks.generators[1 - batch.to]
        return self.draw(generator, batch.target, 1 - batch.to, self.samples, translation_limit(batch.target))

    @torch.no_grad()
    def rewards(self, samples: Samples, batch: Batch, networks: Networks) -> Tensor:
        """For each sampled token. With the discriminator alone, any fluent sentence would do."""
        generator, d_s = networks.generators[batch.to], networks.discriminators["d_s"]
        original = batch.target.repeat_interleave(self.samples, 0)
        with without_dropout(generator), without_dropout(d_s):
            states = generator.read(generator.encode(as_source(samples.tokens)), original, batch.to)
            meaning = -token_means(generator.token_losses(states, original, batch.to), original)
            fluency = verdicts(d_s, samples.tokens, 1 - batch.to)
        return fluency + self.meaning_weight * meaning[:, None]


def verdicts(discriminator: nn.Module, text: Tensor, language: int) -> Tensor:
    """Each token's part, from −1 to 1, in the logit that its sentence is real. There is no source to go by."""
    return discriminator(torch.full_like(text[:, :1], EOS), text, language).tanh()


METHOD = CycleGan
