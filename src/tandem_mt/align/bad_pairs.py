"""Finding the pairs of a corpus that are not translations, by comparing them with pairs damaged on purpose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tandem_mt.align.slips import find_slip
from tandem_mt.align.word_alignment import Alignment, Lines, WordAligner
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.lines import Pair

Span = tuple[int, int]

MIN_PAIRS = 300
DECOYS = 1_500  # Of each kind of damage.
MIN_SEPARATION = 1.5  # In standard deviations. Below it the model cannot tell pairs from decoys.


@dataclass(frozen=True)
class Review:
    unrelated: np.ndarray  # For each pair, whether it is misaligned or has one side cut short.
    slip: tuple[int, int] | None  # `(start, shift)`: from index `start`, source `i` goes with target `i + shift`.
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


def review_pairs(pairs: Sequence[Pair]) -> Review:
    source, target = (Lines.of(WordCorpus([pair[side] for pair in pairs])) for side in (0, 1))
    unrelated = np.zeros(len(pairs), bool)
    partners = np.zeros(source.lengths.sum(), np.int16)
    odd = np.arange(len(pairs)) % 2 == 1
    for half in (odd, ~odd):  # Each half is judged by a model of the other, so that no pair vouches for itself.
        aligner = WordAligner.learn(source[~half], target[~half])
        alignment = aligner.align(source[half], target[half])
        partners[np.repeat(half, source.lengths)] = alignment.partners
        if len(pairs) >= MIN_PAIRS:
            unrelated[half] = _damaged(aligner, source[half], target[half], alignment)
    starts = np.concatenate([[0], np.cumsum(source.lengths)])
    return Review(unrelated, find_slip(pairs), source.corpus, target.corpus, partners, starts)


def _damaged(aligner: WordAligner, source: Lines, target: Lines, alignment: Alignment) -> np.ndarray:
    features = _features(source, target, alignment)
    damaged = np.zeros(len(source), bool)
    for damage in (_misalign, _cut_target, _cut_source):
        sound = np.flatnonzero(~damaged)
        chosen = np.random.default_rng(0).choice(sound, DECOYS)
        decoys = damage(source[chosen], target[chosen])
        damaged[sound] = _resemble(features[sound], _features(*decoys, aligner.align(*decoys)))
    return damaged


def _misalign(source: Lines, target: Lines) -> tuple[Lines, Lines]:
    return source, target[::-1]


def _cut_target(source: Lines, target: Lines) -> tuple[Lines, Lines]:
    kept_share = np.linspace(0.35, 0.65, len(target))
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


def _resemble(pairs: np.ndarray, decoys: np.ndarray) -> np.ndarray:
    """Which pairs lie among the decoys, with the line drawn where the fewest mistakes are expected."""
    spread = (np.cov(pairs.T) + np.cov(decoys.T)) / 2 + 1e-6 * np.eye(pairs.shape[1])
    difference = pairs.mean(axis=0) - decoys.mean(axis=0)
    direction = np.linalg.solve(spread, difference)  # Fisher's discriminant.
    if difference @ direction < MIN_SEPARATION**2:
        return np.zeros(len(pairs), bool)
    scores, thresholds = pairs @ direction, np.sort(decoys @ direction)
    dropped = np.searchsorted(np.sort(scores), thresholds)
    # Hardly a sound pair scores below the middle decoy, while half of the damaged ones do.
    damaged = 2 * dropped[len(thresholds) // 2]
    rightly_dropped = damaged * np.linspace(0, 1, len(thresholds))
    return scores < thresholds[np.argmax(rightly_dropped - (dropped - rightly_dropped))]


def _word_spans(corpus: WordCorpus, i: int) -> list[Span]:
    """Where the words of sentence `i` stand in its text, as far as they can be found there."""
    text = "".join(character.lower()[0] for character in corpus.sentences[i])  # İ alone grows when lower-cased.
    spans, end = [], 0
    for word_id in corpus.ids[corpus.starts[i] : corpus.starts[i + 1]].tolist():
        start = text.find(corpus.words[word_id], end)
        if start < 0:
            break
        end = start + len(corpus.words[word_id])
        spans.append((start, end))
    return spans
