"""Describing words by the company they keep, in terms that two languages can share."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from tandem_mt.align.spelling import inflections
from tandem_mt.align.words import WordCorpus

MAX_WORDS = 5000
"""Time and memory grow with the square of this."""
MIN_COUNT = 3
WINDOW = 4
BORROWED_OCCURRENCES = 6
"""A word borrows the contexts of up to this many occurrences from each of its inflections."""


class Contexts:
    """How often each of the most frequent words of a corpus meets each other one."""

    def __init__(self, corpus: WordCorpus) -> None:
        self.size = size = int(np.clip((corpus.counts >= MIN_COUNT).sum(), 1, MAX_WORDS))
        self.words = corpus.words[:size]
        self.counts = corpus.counts[:size]
        self.frequencies = (self.counts / corpus.counts.sum()).astype(np.float32)
        sentence_of = np.repeat(np.arange(len(corpus.lengths)), corpus.lengths)
        self.after = _count_followers(corpus.ids, sentence_of, size)
        self._together = _count_sentence_mates(corpus.ids, sentence_of, size)
        share = sparse.diags(np.minimum(0.5, BORROWED_OCCURRENCES / self.counts))
        self._borrowing = (sparse.eye(size) + inflections(self.words) @ share).tocsr().astype(np.float32)

    def rough_views(self, size: int, anchors: sparse.csr_matrix) -> Iterator[np.ndarray]:
        """Descriptions that keep frequency in, which tells the commonest words apart better than PMI does."""
        before, after = self.after.T[:size] @ anchors, self.after[:size] @ anchors
        for weight, counts in (0.6, before + after), (0.2, before), (0.2, after):
            yield weight**0.5 * _standardised(np.sqrt(counts.toarray()))

    def views(self, size: int, anchors: sparse.csr_matrix) -> Iterator[np.ndarray]:
        """Descriptions (size × anchors) of the first words. Their products add up to a cosine.

        `anchors` (words × anchors) says for which anchor each context word counts.
        """
        together, before, after = (
            (self._borrowing[:size] @ counts @ anchors).toarray()
            for counts in (self._together, self.after.T, self.after)
        )
        for weight, counts in (0.4, together), (0.36, before + after), (0.12, before), (0.12, after):
            yield weight**0.5 * _standardised(_smoothed_pmi(counts))


def _count_followers(ids: np.ndarray, sentence_of: np.ndarray, size: int) -> sparse.csr_matrix:
    """How often a column's word follows a row's within the window, divided by their distance."""
    followers = sparse.csr_matrix((size, size))
    for distance in range(1, WINDOW + 1):
        left, right = ids[:-distance], ids[distance:]
        meet = (sentence_of[:-distance] == sentence_of[distance:]) & (left < size) & (right < size)
        followers += _tally(left[meet], right[meet], (size, size)) / distance
    return followers.astype(np.float32)


def _count_sentence_mates(ids: np.ndarray, sentence_of: np.ndarray, size: int) -> sparse.csr_matrix:
    """How often two words share a sentence, where a long sentence counts for less."""
    lengths = np.bincount(sentence_of)
    bags = _tally(sentence_of[ids < size], ids[ids < size], (len(lengths), size)).sign()
    # Sums of whole numbers are exact, so the order of the lines leaves no trace in the rounding.
    mates = (bags.T @ sparse.diags(np.ceil(1000 / (lengths + 5))) @ bags).tocsr() / 100
    return (mates - sparse.diags(mates.diagonal())).sorted_indices().astype(np.float32)


def _tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), shape)


def _smoothed_pmi(counts: np.ndarray) -> np.ndarray:
    """Pointwise mutual information, near zero where too little was seen or expected, and leaning on rarer anchors."""
    totals = counts.sum(axis=0) + 1
    expected = counts.sum(axis=1, keepdims=True) * (totals / totals.sum())
    return np.log((counts + 1) / (expected + 1)) * totals**-0.1


def _standardised(rows: np.ndarray) -> np.ndarray:
    rows = _unit(rows)
    return _unit(rows - rows.mean(axis=0))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-12)[:, None]
