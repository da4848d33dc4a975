"""Finding the translations hidden in two unordered files: match lines, learn words from the best matches, repeat."""

import logging
import time
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tandem_mt.align.candidates import find_candidates, ranks
from tandem_mt.align.stems import StemCorpus
from tandem_mt.align.word_alignment import Lines, WordAligner
from tandem_mt.align.words import WordCorpus

MAX_ROUNDS = 12
RIVALS = 3
CLEAR_MARGIN = 2.2  # Lines without a partner seldom reach it.
SETTLED = 1.5  # A match with this many times the needed margin is final, and leaves the search.
MIN_PROGRESS = 0.001  # For another round to follow, a round must pair this share of the lines,
MIN_GROWTH = 0.2  # or add this share to the pairs so far, as it does when a poor table is taking off.
MIN_PAIRED_SHARE = 0.04  # Up to this share of the lines find a close paraphrase by chance.

_MATCH = np.dtype([("first", np.int64), ("second", np.int64), ("margin", np.float64), ("copies", np.int64)])

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mined:
    pairs: list[tuple[int, int, float]]  # Line of the first corpus, line of the second and margin, the best first.
    table: sparse.csr_matrix  # Learnt from the pairs if there are hidden ones, and otherwise the table given.
    paired_share: float  # Of the distinct lines of the smaller corpus.

    @property
    def has_hidden_pairs(self) -> bool:
        return self.paired_share >= MIN_PAIRED_SHARE


class _Side:
    """A corpus's distinct lines, as stems, in an order that owes nothing to the file's.

    Copies of a line would be each other's rivals and hide their match, so a line is matched once for all of them.
    """

    def __init__(self, corpus: WordCorpus) -> None:
        copies: dict[bytes, list[int]] = {}
        for line in sorted(np.flatnonzero(corpus.lengths).tolist(), key=corpus.sentences.__getitem__):
            copies.setdefault(corpus.ids[corpus.starts[line] : corpus.starts[line + 1]].tobytes(), []).append(line)
        self.copies = list(copies.values())
        self.stems = StemCorpus(corpus)
        self.lines = Lines.of(self.stems)[np.array([lines[0] for lines in self.copies], np.int64)]

    def copies_left(self, matched: np.ndarray, used: np.ndarray) -> np.ndarray:
        return np.array([len(lines) for lines in self.copies]) - np.bincount(matched, used, len(self.copies))


def mine(first: WordCorpus, second: WordCorpus, table: sparse.csr_matrix, *, deadline: float | None = None) -> Mined:
    """`table` is first words × second words, from 0 to 1. `deadline` is a reading of `time.monotonic`."""
    if not first.words or not second.words:
        return Mined([], table, 0.0)
    left, right = _Side(first), _Side(second)
    stem_table = (left.stems.of_words.T @ sparse.csr_array(table) @ right.stems.of_words).tocsr().minimum(1)
    matches = _match_in_rounds(left, right, stem_table, np.inf if deadline is None else deadline)
    pairs = [
        (left.copies[i].pop(), right.copies[j].pop(), margin)
        for i, j, margin, copies in matches.tolist()
        for _ in range(copies)
    ]
    paired_share = _paired_share(matches, left, right)
    if paired_share >= MIN_PAIRED_SHARE:
        rows, columns = np.array([pair[:2] for pair in pairs]).T
        aligner = WordAligner.learn(Lines.of(first)[rows], Lines.of(second)[columns], known=sparse.csr_array(table))
        table = sparse.csr_matrix(aligner.table)
    return Mined(pairs, table, paired_share)


def _match_in_rounds(first: _Side, second: _Side, table: sparse.csr_array, deadline: float) -> np.ndarray:
    aligner = WordAligner.from_table(table, first.lines.word_counts(), second.lines.word_counts())
    settled = accepted = np.zeros(0, _MATCH)
    round_seconds = 0.0
    for round_number in range(1, MAX_ROUNDS + 1):
        started = time.monotonic()
        if started + round_seconds >= deadline:
            break
        # The more lines have turned out to have a partner, the less it takes to believe in one more.
        share = _paired_share(accepted, first, second)
        needed = CLEAR_MARGIN * (1 - share**2)
        matches = _match_open_lines(aligner, first, second, settled)
        accepted = np.concatenate([settled, matches[matches["margin"] > needed]])
        log.info("Mining, round %d: %s pairs", round_number, f"{accepted['copies'].sum():,}")
        progress = _paired_share(accepted, first, second) - share
        if round_number > 1 and progress <= min(MIN_PROGRESS, MIN_GROWTH * share):
            break
        # Doubtful matches share enough words to teach from, which is how a poor table gets better.
        lessons = np.concatenate([settled, matches[: max(len(matches) // 3, len(accepted) - len(settled))]])
        aligner = WordAligner.learn(first.lines[lessons["first"]], second.lines[lessons["second"]], known=table)
        if round_number > 1:  # The given table alone is not trusted that far.
            settled = np.concatenate([settled, matches[matches["margin"] > SETTLED * needed]])
        round_seconds = time.monotonic() - started
    return _best_first(accepted)


def _match_open_lines(aligner: WordAligner, first: _Side, second: _Side, settled: np.ndarray) -> np.ndarray:
    """The lines with copies left that are each other's best candidate, with their margin over the next best."""
    first_left = first.copies_left(settled["first"], settled["copies"])
    second_left = second.copies_left(settled["second"], settled["copies"])
    first_open, second_open = np.flatnonzero(first_left), np.flatnonzero(second_left)
    if not len(first_open) or not len(second_open):
        return np.zeros(0, _MATCH)
    rows, columns = find_candidates(first.lines[first_open], second.lines[second_open], aligner.links)
    rows, columns = first_open[rows], second_open[columns]
    scores = aligner.align(first.lines[rows], second.lines[columns]).score
    row_ranks, column_ranks = ranks(rows, scores), ranks(columns, scores)
    rivals = (_rival_scores(rows, row_ranks, scores) + _rival_scores(columns, column_ranks, scores)) / 2
    matches = np.zeros(len(rows), _MATCH)
    matches["first"], matches["second"] = rows, columns
    matches["copies"] = np.minimum(first_left[rows], second_left[columns])
    # A score sums over words, so what chance adds to it grows with the root of their number.
    matches["margin"] = (scores - rivals) / np.sqrt(first.lines.lengths[rows] + second.lines.lengths[columns])
    return _best_first(matches[(row_ranks == 0) & (column_ranks == 0)])


def _paired_share(matches: np.ndarray, first: _Side, second: _Side) -> float:
    first_share = len(np.unique(matches["first"])) / len(first.lines)
    return max(first_share, len(np.unique(matches["second"])) / len(second.lines))


def _rival_scores(lines: np.ndarray, rank: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each candidate, the mean score of its line's runners-up. Having no partner is a rival that scores 0."""
    runner_up = (rank > 0) & (rank <= RIVALS)
    return np.bincount(lines, np.maximum(scores, 0) * runner_up)[lines] / RIVALS


def _best_first(matches: np.ndarray) -> np.ndarray:
    return matches[np.argsort(-matches["margin"], kind="stable")]
