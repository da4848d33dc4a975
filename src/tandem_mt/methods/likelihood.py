"""Maximum likelihood with teacher forcing."""

from collections.abc import Iterator

from pydantic import Field
from torch import Tensor

from tandem_mt.methods.method import Batch, Loss, Method, Moment, Networks
from tandem_mt.methods.noise import masked, shuffled
from tandem_mt.networks.generator import Generator
from tandem_mt.settings import Rate
from tandem_mt.vocab.reserved import PAD


class Likelihood(Method):
    smoothing: Rate = 0.1
    mask_source: Rate = Field(0.0, description="The share of source tokens hidden, except in true pairs")
    shuffle_source: float = Field(0.0, ge=0, description="How many places a source token may move, likewise")

    def losses(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]:
        generator = networks.generators[batch.to]
        yield Loss("likelihood", self.likelihood(generator, batch.paired_source, batch), generator)

    def likelihood(self, generator: Generator, source: Tensor, batch: Batch, fed: Tensor | None = None) -> Tensor:
        """Twin-GAN's Eq. 13, as a mean over tokens. The decoder reads `fed`: by default, the target itself."""
        if not batch.is_true_pair:
            source = masked(shuffled(source, self.shuffle_source), self.mask_source)
        states = generator.read(generator.encode(source), batch.target if fed is None else fed, batch.to)
        losses = generator.token_losses(states, batch.target, batch.to, self.smoothing)
        return losses.sum() / (batch.target != PAD).sum()


METHOD = Likelihood
