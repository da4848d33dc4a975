"""Twin-GAN (section 4): one network, run as two generators, against two discriminators."""

from collections.abc import Iterator

from pydantic import Field, PositiveInt
from torch import Tensor
from torch.nn import functional

from tandem_mt.methods.discriminators import Discriminators, shared_lengths
from tandem_mt.methods.likelihood import Likelihood
from tandem_mt.methods.method import Batch, Loss, Moment, Networks
from tandem_mt.methods.policy_gradient import PolicyGradient
from tandem_mt.settings import Share
from tandem_mt.vocab.reserved import PAD


class TwinGan(Discriminators, Likelihood, PolicyGradient):
    trains_generator = True
    cost = 2.7

    first_share: Share = Field(0.5, description="Of the batches, generator 1's")
    discriminator_interval: PositiveInt = Field(10, description="Generator updates for each of the discriminators'")
    state_weight: float = Field(0.1, ge=0)

    def losses(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]:
        if int((moment.update + 1) * self.first_share) > int(moment.update * self.first_share):  # They take turns.
            yield from self.first_generator(batch, networks, moment)
        else:
            yield from self.second_generator(batch, networks)
        if moment.update % self.discriminator_interval == 0:
            yield from Discriminators.losses(self, batch, networks, moment)

    def examine(self, batch: Batch, networks: Networks) -> Iterator[Loss]:
        """Also what generator 1's inputs change: how many are not the reference's, and how much the loss rises."""
        yield from super().examine(batch, networks)
        mixed, replaced = self.first_generator(batch, networks, Moment(0, 0.5))
        forced = self.likelihood(networks.generators[batch.to], batch.paired_source, batch)
        yield from (replaced, Loss("inputs_cost", mixed.value - forced, None))

    def first_generator(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]:
        """Eq. 13, on the inputs that similarity selection chose."""
        generator = networks.generators[batch.to]
        fed = self.first_inputs(generator, batch, moment)
        yield Loss("likelihood", self.likelihood(generator, batch.paired_source, batch, fed), generator)
        yield Loss("inputs_replaced", (fed != batch.target).sum() / (batch.target != PAD).sum(), None)

    def second_generator(self, batch: Batch, networks: Networks) -> Iterator[Loss]:
        """Its own error, D_s's reward (Eq. 14), and D_h's verdict on its states."""
        generator = networks.generators[batch.to]
        yield Loss("likelihood", self.likelihood(generator, batch.paired_source, batch), generator)

        sampled = self.sampled_rows(batch)
        samples = self.second_samples(generator, sampled, self.samples)
        if self.d_s:
            rewards = self.rewards(networks, sampled, samples.tokens)
            yield from self.policy_losses(generator, samples, rewards[:, None], sampled.target)
        if self.d_h:
            tokens, states = samples.tokens[:: self.samples], samples.states[:: self.samples]
            logits = networks.discriminators["d_h"](states, shared_lengths(sampled.target, tokens))
            yield Loss("states", state_loss(logits), generator, self.state_weight, per="sentence")


def state_loss(logits: Tensor) -> Tensor:
    """−log D_h of generator 2's states, which pulls them towards generator 1's."""
    return -functional.logsigmoid(logits).mean()


METHOD = TwinGan
