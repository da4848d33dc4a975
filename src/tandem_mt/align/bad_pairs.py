"""Finding the pairs of a corpus that are not translations, by comparing them with pairs damaged on purpose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tandem_mt.align.slips import Slip, find_slip
from tandem_mt.align.word_alignment import Alignment, Lines, WordAligner
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.lines import Pair

Span = tuple[int, int]

MIN_PAIRS = 300
DECOYS = 1_500  # Of each kind of damage.
ITERATIONS = 10
FREEDOM = 10  # Of Student's t: the fewer degrees, the longer its tails.
MIN_SEPARATION = 2.0  # In standard deviations. Below it the model cannot tell pairs from decoys.


@dataclass(frozen=True)
class Review:
    unrelated: np.ndarray  # For each pair, whether it is misaligned or has one side cut short.
    slip: Slip | None
    _source: WordCorpus
    _target: WordCorpus
    _partners: np.ndarray
    _partner_starts: np.ndarray

    def links(self, i: int) -> list[tuple[Span, Span]]:
        """The character spans, in source and target, of the confidently aligned words of pair `i`."""
        source, target = _word_spans(self._source, i), _word_spans(self._target, i)
        partners = self._partners[self._partner_starts[i] : self._partner_starts[i + 1]].tolist()
        return [
            (span, target[place]) for span, place in zip(source, partners, strict=False) if 0 <= place < len(target)
        ]


@dataclass(frozen=True)
class _Cloud:
    """A Student's t distribution over features. Its long tails leave room for odd pairs that are sound."""

    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def around(cls, points: np.ndarray, weights: np.ndarray | None = None) -> "_Cloud":
        spread = np.cov(points.T, aweights=weights, bias=True) + 1e-3 * np.eye(points.shape[1])
        return cls(np.average(points, axis=0, weights=weights), spread)

    def distances(self, points: np.ndarray) -> np.ndarray:
        """From the centre, in standard deviations."""
        offsets = points - self.centre
        return np.sqrt((offsets @ np.linalg.inv(self.spread) * offsets).sum(axis=-1))

    def density(self, points: np.ndarray) -> np.ndarray:
        """Up to a factor that all clouds share."""
        falloff = (1 + self.distances(points) ** 2 / FREEDOM) ** (-(FREEDOM + len(self.centre)) / 2)
        return falloff / np.sqrt(np.linalg.det(self.spread))


def review_pairs(pairs: Sequence[Pair]) -> Review:
    source, target = (Lines.of(WordCorpus([pair[side] for pair in pairs])) for side in (0, 1))
    unrelated = np.zeros(len(pairs), bool)
    partners = np.zeros(source.lengths.sum(), np.int16)
    heads = np.random.default_rng(0).permutation(len(pairs)) % 2 == 1
    for half in (heads, ~heads):  # Each half is judged by a model of the other, so that no pair vouches for itself.
        aligner = WordAligner.learn(source[~half], target[~half])
        alignment = aligner.align(source[half], target[half])
        partners[np.repeat(half, source.lengths)] = alignment.partners
        if len(pairs) >= MIN_PAIRS:
            unrelated[half] = _damaged(aligner, source[half], target[half], alignment)
    starts = np.concatenate([[0], np.cumsum(source.lengths)])
    return Review(unrelated, find_slip(pairs), source.corpus, target.corpus, partners, starts)


def _damaged(aligner: WordAligner, source: Lines, target: Lines, alignment: Alignment) -> np.ndarray:
    features = _features(source, target, alignment)
    sound = _usual_length_ratio(source, target)  # A first guess, mostly right even in a noisy corpus.
    chosen = np.random.default_rng(0).choice(np.flatnonzero(sound), DECOYS)
    decoys = [damage(source[chosen], target[chosen]) for damage in (_misalign, _cut_target, _cut_source)]
    kinds = [_Cloud.around(_features(*pairs, aligner.align(*pairs))) for pairs in decoys]
    kinds = [kind for kind in kinds if kind.distances(features[sound].mean(axis=0)) > MIN_SEPARATION]
    return _chance_of_being_sound(features, sound, kinds) < 0.5


def _usual_length_ratio(source: Lines, target: Lines) -> np.ndarray:
    ratios = np.log((source.lengths + 1) / (target.lengths + 1))
    deviations = np.abs(ratios - np.median(ratios))
    return deviations <= 1.5 * np.median(deviations)


def _misalign(source: Lines, target: Lines) -> tuple[Lines, Lines]:
    return source, target[::-1]


def _cut_target(source: Lines, target: Lines) -> tuple[Lines, Lines]:
    kept_share = np.linspace(0.3, 0.7, len(target))
    return source, replace(target, lengths=np.round(target.lengths * kept_share).astype(int))


def _cut_source(source: Lines, target: Lines) -> tuple[Lines, Lines]:
    return _cut_target(target, source)[::-1]


def _features(source: Lines, target: Lines, alignment: Alignment) -> np.ndarray:
    """Pairs × features, each scaled to spread about as widely for long sentences as for short ones."""
    source_length, target_length = source.lengths + 1, target.lengths + 1
    return np.column_stack(
        [
            alignment.first_evidence / np.sqrt(source_length),
            alignment.second_evidence / np.sqrt(target_length),
            np.log(source_length / target_length),
            np.log(source_length + target_length),
        ]
    )


def _chance_of_being_sound(features: np.ndarray, guess: np.ndarray, damage: list[_Cloud]) -> np.ndarray:
    """Fits a mixture in which the damaged pairs' clouds are given, and the sound pairs' and all shares are learnt."""
    damage_densities = [kind.density(features) for kind in damage]
    chance, shares = guess, np.array([1.0] + [0.1] * len(damage))
    for _ in range(ITERATIONS):
        chances = shares[:, None] * [_Cloud.around(features, chance).density(features), *damage_densities]
        chances /= chances.sum(axis=0)
        chance, shares = chances[0], chances.mean(axis=1)
    return chance


def _word_spans(corpus: WordCorpus, i: int) -> list[Span]:
    """Where the words of sentence `i` stand in its text, as far as they can be found there."""
    text = corpus.sentences[i]
    lowered = text.lower()
    origin = [place for place, character in enumerate(text) for _ in character.lower()]  # İ grows when lower-cased.
    spans, end = [], 0
    for word_id in corpus.ids[corpus.starts[i] : corpus.starts[i + 1]].tolist():
        start = lowered.find(corpus.words[word_id], end)
        if start < 0:
            break
        end = start + len(corpus.words[word_id])
        spans.append((origin[start], origin[end - 1] + 1))
    return spans
