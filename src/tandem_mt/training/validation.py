"""Judging a model during training: against held-out pairs if there are any, and otherwise by round trips."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import torch

from tandem_mt.corpus.language_id import LanguageGuesser, even_sample
from tandem_mt.methods.method import Batch, Method, Networks
from tandem_mt.metrics.copying import copy_rate
from tandem_mt.metrics.scores import Scorer
from tandem_mt.model.folder import Blueprint
from tandem_mt.networks.generator import Generator, padded, unpadded
from tandem_mt.networks.roll_out import greedy, roll_out
from tandem_mt.training.corpus import Corpus
from tandem_mt.translation.batching import batches_by_length
from tandem_mt.vocab.reserved import PAD

_BATCH_PIECES = 4_000
_SAMPLES = 200
_EXAMINED = 300  # A method draws several samples of each sentence.
_FAULTY_SHARE = 0.5  # Of the outputs, beyond what real text shows
_FAULTS = {"copy_rate": "copies its input", "wrong_language": "answers in the wrong language"}


class Verdict(NamedTuple):
    score: float  # The mean of BLEU and chrF over the directions: BLEU alone is noisy on few sentences
    fault: str | None
    figures: dict[str, dict[str, float]]  # By direction, such as "de-en"
    samples: dict[str, dict[str, Sequence[str]]]  # By direction: some `sources`, `outputs` and `references`


class Validation:
    def __init__(self, blueprint: Blueprint, corpus: Corpus, most_sentences: int) -> None:
        self._blueprint = blueprint
        self._guesser = LanguageGuesser.from_json(blueprint.profile.guesser)
        self._paired = bool(corpus.valid_pairs)
        sides = list(zip(*corpus.valid_pairs, strict=True)) if self._paired else corpus.valid_texts
        self._sides = [even_sample(side, most_sentences) for side in sides]
        # Between close languages, right translations look like copies too. Only the excess is a fault.
        self._usual = {
            to: {
                "copy_rate": copy_rate(self._sides[1 - to], self._sides[to]) if self._paired else 0.0,
                "wrong_language": self._wrong_language(self._sides[to], to),
            }
            for to in blueprint.description.targets
        }
        self._scorers = {to: Scorer([self._sides[to if self._paired else 1 - to]]) for to in self._usual}
        self._copied = {to: self._scorers[to].score(self._sides[1 - to]) for to in self._usual if self._paired}

    def __call__(self, generators: Sequence[Generator]) -> Verdict:
        codes, figures, samples, fault = self._blueprint.description.languages, {}, {}, None
        scores: list[float] = []
        for to, usual in self._usual.items():
            sources = self._sides[1 - to]
            outputs = self._translate(generators[to], sources, to)
            scored = outputs if self._paired else self._translate(generators[1 - to], outputs, 1 - to)
            quality = self._scorers[to].score(scored)
            guards = {"copy_rate": copy_rate(sources, outputs), "wrong_language": self._wrong_language(outputs, to)}
            faults = [_FAULTS[name] for name, share in guards.items() if share - usual[name] > _FAULTY_SHARE]
            fault = fault or next(iter(faults), None)
            scores += quality.values()
            if self._paired:
                quality["loss"] = self._loss(generators[to], to)
                quality |= {f"copied_{name}": value for name, value in self._copied[to].items()}
            direction, prefix = f"{codes[1 - to]}-{codes[to]}", "" if self._paired else "round_trip_"
            figures[direction] = {prefix + name: value for name, value in quality.items()} | guards
            texts = {"sources": sources, "outputs": outputs, "references": self._sides[to] if self._paired else []}
            samples[direction] = {name: even_sample(text, _SAMPLES) for name, text in texts.items()}
        return Verdict(fmean(scores), fault, figures, samples)

    @torch.no_grad()
    def examine(self, method: Method, networks: Networks) -> dict[str, float]:
        """The method's own figures, as means over sentences."""
        values, weights = defaultdict(list), defaultdict(list)
        sides = [even_sample(side, _EXAMINED) for side in self._sides]
        for to in self._usual if self._paired or method.takes_text else ():
            for batch in self._batches(sides, networks.generators[to], to):
                for figure in method.examine(batch, networks):
                    values[figure.name].append(float(figure.value))
                    weights[figure.name].append(len(batch.target))
        return {name: fmean(values[name], weights[name]) for name in values}

    def _batches(self, sides: Sequence[Sequence[str]], generator: Generator, to: int) -> Iterator[Batch]:
        encoded = [self._blueprint.vocabulary.encode(sides[side], side) for side in (0, 1)]

        def rows(side: int, places: Sequence[int]) -> torch.Tensor:
            return padded([encoded[side][place][: generator.positions - 1] for place in places], generator.device)

        for batch in batches_by_length(encoded[to], self._blueprint, 1 - to, _BATCH_PIECES // 4):
            yield Batch(rows(1 - to, batch.places) if self._paired else None, rows(to, batch.places), to)

    def _wrong_language(self, sentences: Sequence[str], language: int) -> float:
        odds = self._guesser.log_odds(sentences)
        return float((odds < 0 if language else odds > 0).mean())

    @torch.no_grad()
    def _loss(self, generator: Generator, to: int) -> float:
        """The references' negative log-likelihood, for each piece."""
        total = pieces = 0.0
        for batch in self._batches(self._sides, generator, to):
            states = generator.read(generator.encode(batch.paired_source), batch.target, to)
            total += float(generator.token_losses(states, batch.target, to).sum())
            pieces += int((batch.target != PAD).sum())
        return total / pieces

    @torch.no_grad()
    def _translate(self, generator: Generator, sentences: Sequence[str], to: int) -> list[str]:
        vocabulary, outputs = self._blueprint.vocabulary, [""] * len(sentences)
        for batch in batches_by_length(vocabulary.encode(sentences, 1 - to), self._blueprint, to, _BATCH_PIECES):
            state = generator.encode(padded(batch.sources, generator.device))
            for place, ids in zip(
                batch.places, unpadded(roll_out(generator, state, to, greedy, batch.limit)), strict=True
            ):
                outputs[place] = vocabulary.decode(ids)
        return outputs
