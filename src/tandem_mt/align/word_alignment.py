"""Which words of a sentence pair translate each other: IBM Model 1 with a diagonal prior, both directions at once.

The model keeps one symmetric number for two words, their *lift*: how many times more often they are linked than
chance would have it. A word's likelihood given the other sentence, over its likelihood alone, is then

    unlinked(word) + mean over the other sentence's words of lift * closeness to the diagonal

whose logarithm is the word's *evidence* that the two sentences are translations. An unknown word gives none.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tandem_mt.align.words import WordCorpus

MAX_WORDS = 400  # Work grows with the product of two lengths, so only this much of a line is read.
BLOCK_CELLS = 250_000  # A cell is one word of a sentence against one word of its partner.
SAMPLE_CELLS = 12_000_000
ITERATIONS = 3
SMOOTHING = 1.0  # Sightings without a link that every word starts with.
MIN_UNLINKED = 0.1  # Any word may be left out of a free translation.
CONFIDENT = 0.6  # Above a half in both directions, so that links are one to one.


@dataclass(frozen=True)
class Lines:
    """A choice of a corpus's lines, in any order and with repeats. Two of equal size stand for sentence pairs."""

    corpus: WordCorpus
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, corpus: WordCorpus) -> "Lines":
        return cls(corpus, corpus.starts[:-1], np.minimum(corpus.lengths, MAX_WORDS))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Lines":
        return Lines(self.corpus, self.starts[chosen], self.lengths[chosen])

    def words(self) -> np.ndarray:
        return self.corpus.ids[ranges(self.starts, self.lengths)]

    def line_of_word(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), self.lengths)

    def places(self) -> np.ndarray:
        """Each word's place in its line, from 0."""
        return ranges(np.zeros_like(self.lengths), self.lengths)

    def word_counts(self) -> np.ndarray:
        return np.bincount(self.words(), minlength=len(self.corpus.words))

    def bags(self) -> sparse.csr_array:
        """Lines × vocabulary, with 1 where the line holds the word."""
        words = self.words()
        shape = (len(self), len(self.corpus.words))
        return sparse.csr_array((np.ones(len(words), np.float32), (self.line_of_word(), words)), shape=shape).sign()


class Alignment(NamedTuple):
    first_evidence: np.ndarray  # For each pair, summed over the words of its first sentence.
    second_evidence: np.ndarray
    partners: np.ndarray  # For each word of the first sentences, the place of its confident partner, or -1.

    @property
    def score(self) -> np.ndarray:
        return (self.first_evidence + self.second_evidence) / 2


class WordAligner:
    def __init__(self, links: sparse.csr_array, first_counts: np.ndarray, second_counts: np.ndarray) -> None:
        """`links` counts how often two words were linked, in text that held each word as often as its count says."""
        links = links.sorted_indices()  # Looking up a cell is then a binary search.
        first_links, second_links = links.sum(axis=1), links.sum(axis=0)
        first_seen = np.maximum(first_counts, first_links) + SMOOTHING
        second_seen = np.maximum(second_counts, second_links) + SMOOTHING
        rows, columns = _entries(links)
        chance = first_seen[rows] * second_seen[columns]
        self.links = links
        self.table = _with_values(links, links.data / np.sqrt(chance))  # From 0 to 1: translations of each other.
        self.lift = _with_values(links, links.data / chance * (first_counts.sum() + second_counts.sum()) / 2)
        self.first_unlinked = np.maximum(1 - first_links / first_seen, MIN_UNLINKED)
        self.second_unlinked = np.maximum(1 - second_links / second_seen, MIN_UNLINKED)

    @classmethod
    def from_table(cls, table: sparse.csr_array, first_counts: np.ndarray, second_counts: np.ndarray) -> "WordAligner":
        """A model from a word list alone, supposing that the rarer word of an entry is linked half of the time."""
        rows, columns = _entries(table)
        links = table.data * np.minimum(first_counts[rows], second_counts[columns]) / 2
        return cls(_with_values(table, links), first_counts, second_counts)

    @classmethod
    def learn(cls, first: Lines, second: Lines, known: sparse.csr_array | None = None) -> "WordAligner":
        """Expectation maximisation on a bounded sample of the pairs. `known` links are added to those it counts."""
        sample = np.random.default_rng(0).permutation(len(first))
        sample = sample[np.cumsum((first.lengths * second.lengths)[sample]) <= SAMPLE_CELLS]
        first, second = first[sample], second[sample]
        counts = first.word_counts(), second.word_counts()
        links = _companions(first, second)
        grids = [_Grid(*block, links) for block in _blocks(first, second)]
        for _ in range(ITERATIONS):
            model, expected = cls(links, *counts), np.zeros(links.nnz)
            for grid in grids:
                _, _, first_share, second_share = model._explain(grid)
                expected += np.bincount(grid.entry, np.sqrt(first_share * second_share), links.nnz)
            links = _with_values(links, expected)
        # Taking one link off every count removes most of what any single pair added.
        links = _with_values(links, np.maximum(links.data - 1, 0)) + same_spelling(first.corpus, second.corpus)
        return cls(links if known is None else links + known, *(np.maximum(count - 1, 0) for count in counts))

    def align(self, first: Lines, second: Lines) -> Alignment:
        blocks = [self._align_block(*block) for block in _blocks(first, second)]
        return Alignment(*map(np.concatenate, zip(*blocks, strict=True)))

    def _align_block(self, first: Lines, second: Lines) -> Alignment:
        grid = _Grid(first, second, self.lift)
        first_ratio, second_ratio, first_share, second_share = self._explain(grid)
        confident = np.minimum(first_share, second_share) > CONFIDENT
        partners = np.full(len(first_ratio), -1, np.int16)
        partners[grid.first[confident]] = second.places()[grid.second[confident]]
        return Alignment(
            np.bincount(first.line_of_word(), np.log(first_ratio), len(first)),
            np.bincount(second.line_of_word(), np.log(second_ratio), len(second)),
            partners,
        )

    def _explain(self, grid: "_Grid") -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The likelihood ratio of each word of either side, then each cell's share in the ratios of its two words."""
        lift = self.lift.data[grid.entry]
        to_first, to_second = lift * grid.first_prior, lift * grid.second_prior
        first = self.first_unlinked[grid.first_words] + np.bincount(grid.first, to_first, len(grid.first_words))
        second = self.second_unlinked[grid.second_words] + np.bincount(grid.second, to_second, len(grid.second_words))
        return first, second, to_first / first[grid.first], to_second / second[grid.second]


class _Grid:
    """The cells of a block of pairs whose two words have an entry in the table. All others weigh nothing."""

    def __init__(self, first: Lines, second: Lines, table: sparse.csr_array) -> None:
        self.first_words, self.second_words = first.words(), second.words()
        pair = first.line_of_word()
        widths = second.lengths[pair]
        rows = np.repeat(np.arange(len(pair), dtype=np.int32), widths)
        columns = ranges((np.cumsum(second.lengths) - second.lengths)[pair], widths)
        entries = _find_entries(table, np.repeat(self.first_words, widths), self.second_words[columns])
        found = np.flatnonzero(entries >= 0)
        self.first, self.second, self.entry = rows[found], columns[found].astype(np.int32), entries[found]
        closeness = _closeness(_relative_places(first)[self.first] - _relative_places(second)[self.second])
        self.first_prior = closeness / widths.astype(np.float32)[self.first]
        self.second_prior = closeness / first.lengths[pair].astype(np.float32)[self.first]


def same_spelling(first: WordCorpus, second: WordCorpus) -> sparse.csr_array:
    """One link for each word that both vocabularies hold: mostly names, numbers and punctuation."""
    shared = [(i, second.index[word]) for i, word in enumerate(first.words) if word in second.index]
    rows, columns = np.array(shared, np.int32).reshape(-1, 2).T
    shape = (len(first.words), len(second.words))
    return sparse.csr_array((np.ones(len(shared), np.float32), (rows, columns)), shape=shape)


def _companions(first: Lines, second: Lines) -> sparse.csr_array:
    """A first guess at the links: words that share two pairs or more, and clearly more than by chance."""
    first_bags, second_bags = first.bags(), second.bags()
    together = first_bags.T.tocsr() @ second_bags
    together.data[together.data < 2] = 0
    together.eliminate_zeros()
    rows, columns = _entries(together)
    first_counts, second_counts = first_bags.sum(axis=0)[rows], second_bags.sum(axis=0)[columns]
    chance = first_counts * second_counts / max(len(first), 1)
    clear = together.data - chance > 2 * np.sqrt(chance * (1 - np.maximum(first_counts, second_counts) / len(first)))
    clear &= together.data > 0.02 * np.minimum(first_counts, second_counts)
    dice = 2 * together.data / (first_counts + second_counts)
    links = _with_values(together, together.data * dice * clear)
    links.eliminate_zeros()
    return links.sorted_indices()


def _closeness(distance: np.ndarray) -> np.ndarray:
    """The diagonal prior, about 1 on average, with a floor for languages that order their words differently."""
    return 0.2 + 2.9 * np.exp(-6 * np.abs(distance))


def _relative_places(lines: Lines) -> np.ndarray:
    return ((lines.places() + 0.5) / np.repeat(lines.lengths, lines.lengths)).astype(np.float32)


def _blocks(first: Lines, second: Lines) -> Iterator[tuple[Lines, Lines]]:
    block_of_pair = np.cumsum(first.lengths * second.lengths) // BLOCK_CELLS
    for start, end in pairwise([0, *np.flatnonzero(np.diff(block_of_pair)) + 1, len(first)]):
        yield first[start:end], second[start:end]


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each start, end to end."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def _entries(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.indices


def _with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values.astype(np.float32), matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def _find_entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Where in `matrix.data` each (row, column) is stored, or -1."""
    if not len(rows):
        return np.zeros(0, np.int32)
    numbered = sparse.csr_array(
        (np.arange(1, matrix.nnz + 1, dtype=np.int32), matrix.indices, matrix.indptr), matrix.shape
    )
    return numbered[rows, columns] - 1
