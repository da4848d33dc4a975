"""Training Twin-GAN's discriminators (4.3). Alone, this is their warm-up against a fixed generator."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from tandem_mt.methods.input_policies import mixing, scheduled, similarity
from tandem_mt.methods.method import Batch, Loss, Method, Moment, Networks
from tandem_mt.methods.policy_gradient import Samples, draw_samples
from tandem_mt.networks.generator import Generator
from tandem_mt.networks.roll_out import roll_out, without_dropout
from tandem_mt.networks.sentence_discriminator import SentenceDiscriminator
from tandem_mt.networks.state_discriminator import StateDiscriminator
from tandem_mt.vocab.reserved import EOS, PAD


class Discriminators(Method):
    trains_generator: ClassVar[bool] = False

    d_s: bool = Field(True, description="Use the sentence discriminator")
    d_h: bool = Field(True, description="Use the hidden-state discriminator")
    d_s_channels: PositiveInt = 24
    d_h_hidden: PositiveInt = 48
    hard_negatives: bool = Field(True, description="D_s also sees mismatched, truncated and repetitive translations")
    inputs: Literal["similarity", "teacher", "scheduled"] = Field("similarity", description="What generator 1 is fed")
    temperature: PositiveFloat = Field(0.7, description="Of generator 2's samples")

    def new_discriminators(self, generator: Generator) -> dict[str, nn.Module]:
        table = generator.embedding.weight
        discriminators: dict[str, nn.Module] = {}
        if self.d_s:
            discriminators["d_s"] = SentenceDiscriminator(table, self.d_s_channels)
        if self.d_h:
            discriminators["d_h"] = StateDiscriminator(generator.output_table(1).shape[1], self.d_h_hidden)
        return discriminators

    def losses(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]:
        generator, source, target = networks.generators[batch.to], batch.paired_source, batch.target
        with torch.no_grad(), without_dropout(generator):
            first_states = generator.read(
                generator.encode(source), self.first_inputs(generator, batch, moment), batch.to
            )
            second = self.second_samples(generator, batch, count=1)

        if self.d_s:
            d_s = networks.discriminators["d_s"]
            fakes = [second.tokens]
            if self.inputs != "teacher":
                fakes.append(predictions(generator, first_states, batch))
            if self.hard_negatives:
                fakes.append(damaged(target))
            yield from judged("d_s", d_s, d_s(source, target), torch.cat([d_s(source, fake) for fake in fakes]))
        if self.d_h:
            d_h, lengths = networks.discriminators["d_h"], shared_lengths(target, second.tokens)
            yield from judged("d_h", d_h, d_h(first_states, lengths), d_h(second.states, lengths))

    @torch.no_grad()
    def first_inputs(self, generator: Generator, batch: Batch, moment: Moment) -> Tensor:
        """What generator 1 is fed: (rows, target length)."""
        if self.inputs == "teacher":
            return batch.target
        chance = similarity(generator.embedding.weight) if self.inputs == "similarity" else scheduled(moment.progress)
        with without_dropout(generator):
            state = generator.encode(batch.paired_source)
            fed = roll_out(generator, state, batch.to, mixing(batch.target, chance), batch.target.shape[1])
        return functional.pad(fed, (0, batch.target.shape[1] - fed.shape[1]), value=PAD)

    def second_samples(self, generator: Generator, batch: Batch, count: int) -> Samples:
        """Generator 2's translations."""
        limit = batch.target.shape[1] * 5 // 4 + 4
        return draw_samples(
            generator, batch.paired_source, batch.to, count=count, limit=limit, temperature=self.temperature
        )


def judged(name: str, discriminator: nn.Module, real: Tensor, fake: Tensor) -> Iterator[Loss]:
    """Eq. 15, −E log D(real) − E log(1 − D(fake)), from logits. D_s has the same loss."""
    loss = -functional.logsigmoid(real).mean() - functional.logsigmoid(-fake).mean()
    yield Loss(name, loss, discriminator, per="sentence")
    yield Loss(f"{name}_accuracy", ((real > 0).float().mean() + (fake <= 0).float().mean()) / 2, None)


def shared_lengths(reference: Tensor, sample: Tensor) -> Tensor:
    """D_h reads as many states of one generator as of the other, or it would learn their lengths."""
    return torch.minimum((reference != PAD).sum(1), (sample != PAD).sum(1))


def predictions(generator: Generator, states: Tensor, batch: Batch) -> Tensor:
    """Generator 1's output: its likeliest token at each position."""
    columns = (states @ generator.output_table(batch.to).T).max(2).indices
    return generator.languages[batch.to].pieces[columns].masked_fill(batch.target == PAD, PAD)


def damaged(target: Tensor) -> Tensor:
    """Human text that is still a bad translation. In turn, a row is another's, is cut short, or repeats its half."""
    places, lengths = torch.arange(target.shape[1], device=target.device), (target != PAD).sum(1, keepdim=True)
    half = (lengths // 2).clamp_min(1)
    truncated = target.masked_fill(places == half, EOS).masked_fill(places > half, PAD)
    repetitive = torch.where(places < lengths - 1, target.gather(1, places % half), target)
    rows = torch.arange(len(target), device=target.device)
    return torch.stack([target.roll(1, 0), truncated, repetitive])[rows % 3, rows]


METHOD = Discriminators
