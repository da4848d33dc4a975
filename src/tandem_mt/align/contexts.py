"""Describing words by the company they keep, in terms that two languages can share."""

import numpy as np
from scipy import sparse

from tandem_mt.align.words import WordCorpus

WINDOW = 4


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-8)


class Contexts:
    """How often each of the `size` most frequent words meets each other one: in a sentence, near, before and after."""

    def __init__(self, corpus: WordCorpus, size: int) -> None:
        sentence_of = np.repeat(np.arange(len(corpus.lengths)), corpus.lengths)
        common = corpus.ids < size
        after = sparse.csr_matrix((size, size), dtype=np.float32)
        for distance in range(1, WINDOW + 1):
            meet = (sentence_of[:-distance] == sentence_of[distance:]) & common[:-distance] & common[distance:]
            places = corpus.ids[:-distance][meet], corpus.ids[distance:][meet]
            after += sparse.csr_matrix((np.ones(meet.sum(), np.float32), places), after.shape) / distance
        bags = sparse.csr_matrix(
            (np.ones(common.sum(), np.float32), (sentence_of[common], corpus.ids[common])), (len(corpus.lengths), size)
        ).sign()
        together = bags.T @ bags
        together.setdiag(0)
        self.views = [view.tocsr().astype(np.float32) for view in (together, after + after.T, after, after.T)]

    def describe(self, size: int, anchors: np.ndarray, weights: tuple[float, ...], smoothed: bool) -> np.ndarray:
        """A row for each of the first `size` words, from its counts with the `anchors` alone."""
        parts = []
        for view, weight in zip(self.views, weights, strict=True):
            if weight:
                counts = view[:size][:, anchors].toarray()
                parts.append(weight**0.5 * (_smoothed_pmi(counts) if smoothed else _centred_roots(counts)))
        return np.hstack(parts)


def _centred_roots(counts: np.ndarray) -> np.ndarray:
    roots = unit_rows(np.sqrt(counts))
    return unit_rows(roots - roots.mean(axis=0))


def _smoothed_pmi(counts: np.ndarray) -> np.ndarray:
    expected = counts.sum(axis=1, keepdims=True) * (counts.sum(axis=0) / max(counts.sum(), 1))
    return unit_rows(np.log((counts + 1) / (expected + 1)))
