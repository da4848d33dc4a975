"""Twin-GAN (section 4): one network, run as two generators, against two discriminators."""

import math
from collections.abc import Iterator

import torch
from pydantic import Field, PositiveInt
from torch import Tensor
from torch.nn import functional

from tandem_mt.methods.discriminators import Discriminators, shared_lengths
from tandem_mt.methods.likelihood import Likelihood
from tandem_mt.methods.method import Batch, Loss, Moment, Networks
from tandem_mt.methods.policy_gradient import policy_loss
from tandem_mt.settings import Share
from tandem_mt.vocab.reserved import PAD


class TwinGan(Discriminators, Likelihood):
    trains_generator = True
    cost = 2.2

    first_share: Share = Field(0.5, description="Of the batches, generator 1's")
    discriminator_interval: PositiveInt = Field(10, description="Generator updates for each of the discriminators'")
    samples: int = Field(4, ge=2, description="Generator 2's translations of each source")
    sampled_share: float = Field(0.25, gt=0, le=1, description="Of a batch's sources, those that are sampled")
    policy_weight: float = Field(1.0, ge=0)
    state_weight: float = Field(0.1, ge=0)

    def losses(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]:
        if int((moment.update + 1) * self.first_share) > int(moment.update * self.first_share):  # They take turns.
            yield from self.first_generator(batch, networks, moment)
        else:
            yield from self.second_generator(batch, networks)
        if moment.update % self.discriminator_interval == 0:
            yield from Discriminators.losses(self, batch, networks, moment)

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

        sampled = math.ceil(len(batch.target) * self.sampled_share)
        source, target = batch.paired_source[:sampled], batch.target[:sampled]
        samples = self.second_samples(generator, batch.rows(slice(sampled)), self.samples)
        if self.d_s:
            with torch.no_grad():
                logits = networks.discriminators["d_s"](source.repeat_interleave(self.samples, 0), samples.tokens)
            rewards = reward(logits).view(sampled, self.samples)
            mean_length = (target != PAD).sum() / sampled  # The likelihood is a mean over tokens too.
            yield Loss(
                "policy", policy_loss(samples.log_probabilities, rewards) / mean_length, generator, self.policy_weight
            )
            yield Loss("reward", rewards.mean(), None)
        if self.d_h:
            tokens, states = samples.tokens[:: self.samples], samples.states[:: self.samples]
            logits = networks.discriminators["d_h"](states, shared_lengths(target, tokens))
            yield Loss("states", state_loss(logits), generator, self.state_weight, per="sentence")


def reward(logits: Tensor) -> Tensor:
    """Eq. 14's −log(1 − D_s). It is maximised: as printed, the equation would reward looking fake."""
    return -functional.logsigmoid(-logits)


def state_loss(logits: Tensor) -> Tensor:
    """−log D_h of generator 2's states, which pulls them towards generator 1's."""
    return -functional.logsigmoid(logits).mean()


METHOD = TwinGan
