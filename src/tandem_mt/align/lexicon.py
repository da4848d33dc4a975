"""A lexicon from two unpaired corpora."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tandem_mt.align.contexts import Contexts
from tandem_mt.align.spelling import spelling_similarity
from tandem_mt.align.words import WordCorpus, split_words

MIN_FOOTHOLD = 0.1
"""A lexicon with a smaller `foothold` is no better than one between unrelated texts."""


@dataclass(frozen=True)
class Lexicon:
    table: sparse.csr_matrix
    foothold: float


def _csls(scores: np.ndarray) -> np.ndarray:
    k = min(5, *scores.shape)
    rows = np.partition(scores, -k, axis=1)[:, -k:].mean(axis=1, keepdims=True)
    return 2 * scores - rows - np.partition(scores, -k, axis=0)[-k:].mean(axis=0)


def induce_lexicon(first: WordCorpus, second: WordCorpus, seeds: Sequence[tuple[str, str]] = ()) -> Lexicon:
    shape = len(first.words), len(second.words)
    size = min(2500, *shape)
    if not size:
        return Lexicon(sparse.csr_matrix(shape, dtype=np.float32), 0.0)
    given = [
        (first.index[a], second.index[b])
        for left, right in seeds
        for a in split_words(left)
        for b in split_words(right)
        if a in first.index and b in second.index
    ]
    contexts = Contexts(first, size), Contexts(second, size)
    a, b = (np.log(side.counts[:size] / side.counts.sum()).astype(np.float32) for side in (first, second))
    prior = 0.5 * np.maximum(spelling_similarity(first.words[:size], second.words[:size]) - 0.3, 0)
    prior -= 0.03 * np.abs(a[:, None] - b)
    for i, j in given:
        if max(i, j) < size:
            prior[i, j] += 1
    scores = prior[:50, :50]
    for n in [50] * 8 + [100] * 8 + [200] * 8 + [400] * 6 + [800] * 4 + [1500] * 3 + [2500] * 2:
        best = scores.argmax(axis=1)
        mutual = np.flatnonzero(scores.argmax(axis=0)[best] == np.arange(len(best)))
        weights = (0.3, 0.4, 0.15, 0.15) if n > 200 else (0, 0.6, 0.2, 0.2)
        left = contexts[0].describe(n, mutual, weights, n > 200)
        right = contexts[1].describe(n, best[mutual], weights, n > 200)
        scores = _csls(left @ right.T + prior[:n, :n])
    links = [*enumerate(scores.argmax(axis=1)), *zip(scores.argmax(axis=0), range(size), strict=True), *given, *given]
    links += [(i, second.index[word]) for i, word in enumerate(first.words) if i >= size and word in second.index]
    table = sparse.csr_matrix((np.full(len(links), 0.5, np.float32), tuple(np.array(links).T)), shape).minimum(1)
    return Lexicon(table, len(mutual) / size)
