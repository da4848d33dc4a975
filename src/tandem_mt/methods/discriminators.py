"""Training Twin-GAN's discriminators (4.3). Alone, this is their warm-up against a fixed generator."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from tandem_mt.methods.agreement import expected_overlap, gleu, token_labels
from tandem_mt.methods.examination import rank_correlation, signs_of_gaming, standardised
from tandem_mt.methods.input_policies import mixing, scheduled, similarity
from tandem_mt.methods.method import Batch, Loss, Method, Moment, Networks
from tandem_mt.methods.policy_gradient import Samples, Sampling, token_means
from tandem_mt.networks.generator import Generator
from tandem_mt.networks.roll_out import roll_out, without_dropout
from tandem_mt.networks.sentence_discriminator import SentenceDiscriminator
from tandem_mt.networks.state_discriminator import StateDiscriminator
from tandem_mt.networks.token_discriminator import TokenDiscriminator
from tandem_mt.vocab.reserved import EOS, PAD

_RANKED_SAMPLES = 8


class Discriminators(Method, Sampling):
    trains_generator: ClassVar[bool] = False

    d_s: bool = Field(True, description="Use the sentence discriminator")
    d_h: bool = Field(True, description="Use the hidden-state discriminator")
    by_token: bool = Field(False, description="D_s is a copy of the generator, and judges each token")
    d_s_channels: PositiveInt = 24
    d_h_hidden: PositiveInt = 48
    hard_negatives: bool = Field(True, description="D_s also sees mismatched, truncated and repetitive translations")
    inputs: Literal["similarity", "teacher", "scheduled"] = Field("similarity", description="What generator 1 is fed")

    def new_discriminators(self, generator: Generator) -> dict[str, nn.Module]:
        discriminators: dict[str, nn.Module] = {}
        if self.d_s and self.by_token:
            discriminators["d_s"] = TokenDiscriminator(generator)
        elif self.d_s:
            discriminators["d_s"] = SentenceDiscriminator(generator.embedding.weight, self.d_s_channels)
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

        if self.d_s and self.by_token:
            yield from self.token_losses(networks.discriminators["d_s"], batch, second.tokens)
        elif self.d_s:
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

    def token_losses(self, d_s: nn.Module, batch: Batch, samples: Tensor) -> Iterator[Loss]:
        """A token is real if the human wrote it too. Whole references would teach that what is surprising is human."""
        few = batch.rows(slice(1 + len(samples) // 4))
        for rows, fake in [(batch, samples), (few, damaged(few.target))][: 1 + self.hard_negatives]:
            logits = d_s(rows.source, fake, batch.to)[fake != PAD]
            labels = token_labels(fake, rows.target)[fake != PAD]
            weight = len(fake) / len(samples)
            yield Loss("d_s", functional.binary_cross_entropy_with_logits(logits, labels), d_s, weight)

    def rewards(self, networks: Networks, batch: Batch, samples: Tensor) -> Tensor:
        """D_s's reward for each of `samples`, which are equally many of each of the batch's sources."""
        d_s, count = networks.discriminators["d_s"], len(samples) // len(batch.target)
        sources = batch.paired_source.repeat_interleave(count, 0)
        with torch.no_grad(), without_dropout(d_s):
            if self.by_token:
                return expected_overlap(d_s(sources, samples, batch.to).sigmoid(), samples, count)
            return reward(d_s(sources, samples))

    def examine(self, batch: Batch, networks: Networks) -> Iterator[Loss]:
        """A reward can help only if it ranks the samples of one source as their scores against the reference do."""
        yield from Discriminators.losses(self, batch, networks, Moment(0, 0.5))
        samples = self.second_samples(networks.generators[batch.to], batch, _RANKED_SAMPLES)
        yield from signs_of_gaming(samples.tokens, batch.target)
        truth = gleu(samples.tokens, batch.target.repeat_interleave(_RANKED_SAMPLES, 0)).view(-1, _RANKED_SAMPLES)
        scores = {"generator": token_means(samples.log_probabilities, samples.tokens).view_as(truth)}
        if self.d_s:
            scores["d_s"] = self.rewards(networks, batch, samples.tokens).view_as(truth)
            scores["combined"] = standardised(scores["generator"]) + standardised(scores["d_s"])
        for name, values in scores.items():
            yield Loss(f"{name}_rank", rank_correlation(values, truth), None)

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
        return self.draw(generator, batch.paired_source, batch.to, count, limit=batch.target.shape[1] * 5 // 4 + 4)


def reward(logits: Tensor) -> Tensor:
    """Eq. 14's −log(1 − D_s). It is maximised: as printed, the equation would reward looking fake."""
    return -functional.logsigmoid(-logits)


def judged(name: str, discriminator: nn.Module, real: Tensor, fake: Tensor) -> Iterator[Loss]:
    """Eq. 15, −E log D(real) − E log(1 − D(fake)), from logits, of which one kind may be absent. D_s has the same."""
    rightly = [logits for logits in (real, -fake) if len(logits)]
    loss = -torch.stack([functional.logsigmoid(logits).mean() for logits in rightly]).sum()
    yield Loss(name, loss, discriminator, per="sentence")
    yield Loss(f"{name}_accuracy", torch.stack([(logits > 0).float().mean() for logits in rightly]).mean(), None)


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
