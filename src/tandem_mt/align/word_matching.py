"""Matching the frequent words of two languages by their contexts.

Words already matched are anchors: a vocabulary that both sides share. Describing all words by their counts with the
anchors gives better matches, and so more anchors. Repeating that carries a rough guess at the commonest words
down to the rare ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tandem_mt.align.contexts import Contexts
from tandem_mt.align.spelling import learn_respelling, letter_grams

FIRST_SIZES = range(10, 58, 4)
"""The search starts once from each of these numbers of words, since a wrong start never recovers."""
TRIAL_SIZES = [200] * 6 + [400] * 4
SIZES = [400] * 4 + [800] * 4 + [1400] * 2 + [2000] * 2 + [3000, 5000]
SIZES_AGAIN = [2000, 5000]
MAX_ANCHORS = 1500
NEIGHBOURS = 5
SPELLING_WEIGHT = 0.5
FREQUENCY_WEIGHT = 0.03
FOOTHOLD_WORDS = 600
MIN_FOOTHOLD_PAIRS = 200


@dataclass(frozen=True)
class Matching:
    scores: np.ndarray
    """First words × second words. Above zero, two words suit each other better than their rivals do."""
    respelling: dict[int, str]
    foothold: float


def match_words(first: Contexts, second: Contexts, seeds: np.ndarray) -> Matching:
    """`seeds` (n × 2) holds the ids of known translations."""
    seeds = seeds[(seeds < (first.size, second.size)).all(axis=1)]
    respelling: dict[int, str] = {}
    prior = _prior(first, second, TRIAL_SIZES[-1], seeds, respelling)
    trials = (_trial(first, second, size, prior, seeds) for size in FIRST_SIZES)
    scores = max(trials, key=lambda trial: _foothold(first, second, trial))
    for size in SIZES:
        respelling = learn_respelling((first.words[i], second.words[j]) for i, j in _mutual_best(scores))
        scores = _rematch(first, second, scores, _prior(first, second, size, seeds, respelling), seeds)
    return Matching(scores, respelling, _foothold(first, second, scores))


def match_again(first: Contexts, second: Contexts, seeds: np.ndarray, earlier: Matching) -> np.ndarray:
    """Scores from these contexts, with the anchors of a matching that was made on others."""
    seeds = seeds[(seeds < (first.size, second.size)).all(axis=1)]
    scores = earlier.scores
    for size in SIZES_AGAIN:
        scores = _rematch(first, second, scores, _prior(first, second, size, seeds, earlier.respelling), seeds)
    return scores


def _trial(first: Contexts, second: Contexts, start: int, prior: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Scores for a few hundred words, grown from a guess at the first `start`."""
    scores = prior[:start, :start]
    for size in np.repeat([start, start * 3 // 2, max(60, start * 3 // 2), 100], 5):
        scores = _rematch(first, second, scores, prior[:size, :size].copy(), seeds, rough=True)
    for size in TRIAL_SIZES:
        scores = _rematch(first, second, scores, prior[:size, :size].copy(), seeds)
    return scores


def _rematch(
    first: Contexts, second: Contexts, scores: np.ndarray, prior: np.ndarray, seeds: np.ndarray, *, rough: bool = False
) -> np.ndarray:
    """New scores for the words of `prior`, from the anchors that `scores` give. They are added to it in place."""
    left, right = _anchors(scores, seeds, first.size, second.size, pooled=not rough)
    describe = Contexts.rough_views if rough else Contexts.views
    for a, b in zip(describe(first, prior.shape[0], left), describe(second, prior.shape[1], right), strict=True):
        prior += a @ b.T
    _discount_hubs(prior)
    return prior


def _foothold(first: Contexts, second: Contexts, scores: np.ndarray) -> float:
    """The share of the frequent words' matches that still beat their rivals with no help from spelling or frequency."""
    scores = scores[:FOOTHOLD_WORDS, :FOOTHOLD_WORDS]
    pairs = _mutual_best(scores)
    by_context = _rematch(first, second, scores, np.zeros_like(scores), pairs)
    # A handful of words can always be matched well, which proves nothing.
    return int((by_context[*pairs.T] > 0).sum()) / max(len(pairs), MIN_FOOTHOLD_PAIRS)


def _prior(first: Contexts, second: Contexts, size: int, seeds: np.ndarray, respelling: dict[int, str]) -> np.ndarray:
    """What is known of two words without their contexts: spelling, frequency and the seeds."""
    words, others = first.words[:size], second.words[:size]
    grams, other_grams = letter_grams([*words, *(word.translate(respelling) for word in words)], others)
    prior = (grams[: len(words)] @ other_grams.T).toarray()
    np.maximum(prior, (grams[len(words) :] @ other_grams.T).toarray(), out=prior)
    # Short words are often alike by chance.
    trust = np.array([min(1, len(word) / 6) if word.isalpha() else 1 for word in words], np.float32)
    log_frequencies = np.log(second.frequencies[:size])
    for row, weight, frequency in zip(prior, SPELLING_WEIGHT * trust, first.frequencies, strict=False):  # Saves memory.
        row[:] = weight * np.maximum(row - 0.15, 0) - FREQUENCY_WEIGHT * np.abs(np.log(frequency) - log_frequencies)
    prior[*seeds[(seeds < size).all(axis=1)].T] += 0.5
    return prior


def _discount_hubs(scores: np.ndarray) -> None:
    """Cross-domain similarity local scaling (Conneau et al. 2018), in place: a word close to many counts for less."""
    rows, columns = (_top_mean(side) for side in (scores, scores.T))
    scores -= rows[:, None] / 2
    scores -= columns / 2


def _top_mean(scores: np.ndarray) -> np.ndarray:
    count = min(NEIGHBOURS, scores.shape[1])
    ordered = scores.copy()
    ordered.partition(-count)
    return ordered[:, -count:].mean(axis=1)


def _mutual_best(scores: np.ndarray) -> np.ndarray:
    """The pairs (n × 2) of words that prefer each other."""
    best = scores.argmax(axis=1)
    rows = np.flatnonzero(scores[np.arange(len(best)), best] == scores.max(axis=0)[best])
    return np.column_stack([rows, best[rows]])


def _anchors(
    scores: np.ndarray, seeds: np.ndarray, first_size: int, second_size: int, *, pooled: bool
) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """For each side, how much each word counts for each anchor.

    When `pooled`, a word with no match of its own counts for the anchors nearest to it, as `einem` does for `ein`–`a`.
    """
    pairs = np.unique(np.vstack([_mutual_best(scores), seeds]), axis=0)
    pairs = pairs[np.argsort(pairs.sum(axis=1), kind="stable")[:MAX_ANCHORS]]
    sides = []
    for side, size, (own, other) in (scores, first_size, pairs.T), (scores.T, second_size, pairs.T[::-1]):
        shares = np.zeros((size, len(pairs)), np.float32)
        if pooled:
            scored = other < side.shape[1]
            shares[: len(side), scored] = _nearest_shares(side[:, other[scored]])
        shares[own] = 0
        shares[own, np.arange(len(pairs))] = 1
        sides.append(sparse.csr_matrix(shares))
    return sides[0], sides[1]


def _nearest_shares(scores: np.ndarray) -> np.ndarray:
    """Each row's softmax over its best few, fading out where even the best is poor."""
    best = scores.max(axis=1, keepdims=True)
    shares = np.exp(np.maximum(scores - best, -1) / 0.02)
    shares[shares < 0.1] = 0
    return shares / shares.sum(axis=1, keepdims=True) * (1 + np.tanh((best + 0.05) / 0.04)) / 2
