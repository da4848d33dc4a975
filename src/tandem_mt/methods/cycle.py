"""CycleGN's cycle and identity losses (section 5). G writes the second language and F the first."""

from collections.abc import Iterator

import torch
from pydantic import Field
from torch import Tensor

from tandem_mt.methods.likelihood import Likelihood
from tandem_mt.methods.method import Batch, Loss, Moment, Networks
from tandem_mt.networks.generator import Generator
from tandem_mt.networks.roll_out import greedy, roll_out, sampling, without_dropout
from tandem_mt.settings import Share
from tandem_mt.vocab.reserved import EOS, PAD

_NAMES = "f", "g"


class Cycle(Likelihood):
    takes_text = True
    cost = 1.6

    identity: float = Field(0.0, ge=0, description="The identity loss's weight")
    sample_above: Share = Field(1.0, description="Tokens this likely may be drawn in place of the likeliest")

    def losses(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]:
        if batch.source is not None:  # A pair needs no cycle.
            yield from super().losses(batch, networks, moment)
            return
        generator, other = networks.generators[batch.to], networks.generators[1 - batch.to]
        yield Loss(f"cycle_{_NAMES[batch.to]}", self.cycle_loss(generator, other, batch), generator)
        if self.identity:
            yield Loss(f"identity_{_NAMES[batch.to]}", self.identity_loss(generator, batch), generator, self.identity)

    def cycle_loss(self, generator: Generator, other: Generator, batch: Batch) -> Tensor:
        """G(F(y)) = y, with no gradient through F."""
        translation = intermediate_translation(other, batch.target, 1 - batch.to, self.sample_above)
        return self.likelihood(generator, translation, batch)

    def identity_loss(self, generator: Generator, batch: Batch) -> Tensor:
        """G(y) = y."""
        return self.likelihood(generator, batch.target, batch)


@torch.no_grad()
def intermediate_translation(generator: Generator, text: Tensor, to: int, sample_above: float = 1.0) -> Tensor:
    """Section 5.3: a translation of `text` (rows, length), made ready to be a source. The paper's is greedy."""
    # Free sampling helps a good network, but a poor one draws nonsense and teaches its partner to ignore the source.
    policy = sampling(1, floor=sample_above) if sample_above < 1 else greedy
    with without_dropout(generator):
        translation = roll_out(generator, generator.encode(text), to, policy, translation_limit(text))
    return as_source(translation)


def translation_limit(text: Tensor) -> int:
    return text.shape[1] * 3 // 2 + 4


def as_source(translation: Tensor) -> Tensor:
    """A row that ran to the limit gets its end token."""
    return torch.cat([translation[:, :-1], translation[:, -1:].masked_fill(translation[:, -1:] != PAD, EOS)], 1)


METHOD = Cycle
