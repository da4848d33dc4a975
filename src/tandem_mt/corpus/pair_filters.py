"""What is usual in one corpus, learnt from a sample of it, and the pairs that are far from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tandem_mt.corpus.language_id import Grams, LanguageGuesser, even_sample
from tandem_mt.corpus.lines import Pair


@dataclass(frozen=True)
class Spread:
    """A centre and a standard deviation, from medians so that noise in the sample hardly moves them."""

    centre: float
    deviation: float

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        centre = float(np.median(values))
        return cls(centre, 1.4826 * float(np.median(np.abs(values - centre))) + 1e-6)

    def deviations(self, values: np.ndarray) -> np.ndarray:
        return (values - self.centre) / self.deviation


class LengthFilter:
    """Lengths are compared after scaling by the corpus's own ratio, as a Han character does the work of several."""

    MAX_RATIO = 1.7
    SLACK = 12  # Characters added to both sides, since `OK` may well become `Einverstanden`.
    MIN_DEVIATIONS = 4.0

    def __init__(self, sample: Sequence[Pair]) -> None:
        lengths = _lengths(sample)
        usual_ratio = np.median(lengths[1] / lengths[0])
        self._scales = np.array([[max(usual_ratio, 1)], [max(1 / usual_ratio, 1)]])
        self._spread = Spread.of(self._log_ratios(sample))

    def wild(self, pairs: Sequence[Pair]) -> np.ndarray:
        limit = max(np.log(self.MAX_RATIO), self.MIN_DEVIATIONS * self._spread.deviation)
        return np.abs(self._log_ratios(pairs)) > limit

    def _log_ratios(self, pairs: Sequence[Pair]) -> np.ndarray:
        source, target = _lengths(pairs) * self._scales + self.SLACK
        return np.log(target / source)


class LanguageFilter:
    """Finds the sides that are in the other side's language, or in a third one."""

    MIN_PAIRS = 30
    MIN_PAIRS_FOR_THIRD_LANGUAGE = 1_000  # In less text than this, a rare word looks like a foreign one.
    MIN_BYTES_FOR_THIRD_LANGUAGE = 30
    MIN_LOG_ODDS = 12.0
    MIN_DEVIATIONS = 3.0
    MAX_FOREIGN_FAMILIARITY = 0.68  # As a share of the usual familiarity.

    def __init__(self, sample: Sequence[Pair]) -> None:
        sides = [[pair[side] for pair in sample] for side in (0, 1)]
        grams = [Grams(sentences) for sentences in sides]
        weights = LanguageGuesser.learn(sides).weights
        self._odds_weights = -weights, weights  # Positive for the side's own language.
        self._odds = [Spread.of(grams[side].mean(self._odds_weights[side])) for side in (0, 1)]
        # A sentence that was counted looks more familiar than a new one, so the usual range comes from the others.
        counted = np.arange(len(sample)) % 4 > 0
        self._familiar_weights = [_familiarity_weights(side, counted) for side in grams]
        self._familiarity = [Spread.of(grams[side].mean(self._familiar_weights[side])[~counted]) for side in (0, 1)]
        self._knows_third_language = len(sample) >= self.MIN_PAIRS_FOR_THIRD_LANGUAGE

    def swapped_and_wrong(self, pairs: Sequence[Pair]) -> tuple[np.ndarray, np.ndarray]:
        grams = [Grams([pair[side] for pair in pairs]) for side in (0, 1)]
        source_crossed, target_crossed = (self._in_other_language(grams[side], side) for side in (0, 1))
        return source_crossed & target_crossed, source_crossed | target_crossed | self._in_third_language(grams)

    def _in_other_language(self, grams: Grams, side: int) -> np.ndarray:
        """The odds must be long, halfway to the other language's, and far outside this side's usual range."""
        odds = grams.mean(self._odds_weights[side])
        return (
            (odds * grams.lengths < -self.MIN_LOG_ODDS)
            & (odds < -self._odds[1 - side].centre / 2)
            & (self._odds[side].deviations(odds) < -self.MIN_DEVIATIONS)
        )

    def _in_third_language(self, grams: list[Grams]) -> np.ndarray:
        """Names and rare subjects make both sides unfamiliar. A third language does that to one side only."""
        found = np.zeros(len(grams[0].lengths), bool)
        if not self._knows_third_language:
            return found
        familiarity = [grams[side].mean(self._familiar_weights[side]) for side in (0, 1)]
        deviations = [self._familiarity[side].deviations(familiarity[side]) for side in (0, 1)]
        for side in (0, 1):
            found |= (
                (grams[side].lengths >= self.MIN_BYTES_FOR_THIRD_LANGUAGE)
                & (familiarity[side] < self.MAX_FOREIGN_FAMILIARITY * self._familiarity[side].centre)
                & (deviations[side] < np.minimum(deviations[1 - side], 0) - self.MIN_DEVIATIONS)
            )
        return found


def languages_are_close(sample: Sequence[Pair]) -> bool:
    """Whether translations are spelt mostly alike, as between two regions' forms of a language."""
    overlaps = []
    for pair in even_sample(sample, 200):
        source, target = (set(Grams([text]).buckets.tolist()) for text in pair)
        overlaps.append(len(source & target) / len(source | target))
    return bool(np.median(overlaps) > 0.4)


def _familiarity_weights(grams: Grams, counted: np.ndarray) -> np.ndarray:
    """Each gram's log frequency, capped so that a few very common ones cannot vouch for a sentence.

    Each round counts without the least familiar fifth of the sentences, which unlearns any foreign ones.
    """
    chosen = counted
    for _ in range(3):
        counts = grams.counts(chosen)
        weights = np.log1p(np.minimum(100_000 * counts / max(counts.sum(), 1), 20)).astype(np.float32)
        familiarity = grams.mean(weights)
        chosen = counted & (familiarity >= np.quantile(familiarity[counted], 0.2))
    return weights


def _lengths(pairs: Sequence[Pair]) -> np.ndarray:
    return np.array([[len(pair[side]) for pair in pairs] for side in (0, 1)])
