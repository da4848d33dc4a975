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

_MATCH = np.dtype([("first", np.int64), ("second", np.int64), ("margin", np.float64)])

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mined:
    pairs: list[tuple[int, int, float]]  # Line of the first corpus, line of the second and margin, the best first.
    table: sparse.csr_matrix  # Learnt from the pairs if there are hidden ones, and otherwise the table given.
    paired_share: float  # Of the distinct lines of the smaller corpus.

    @property
    def has_hidden_pairs(self) -> bool:
        return self.paired_share >= MIN_PAIRED_SHARE


def mine(first: WordCorpus, second: WordCorpus, table: sparse.csr_matrix, *, deadline: float | None = None) -> Mined:
    """`table` is first words × second words, from 0 to 1. `deadline` is a reading of `time.monotonic`."""
    first_copies, second_copies = _distinct_lines(first), _distinct_lines(second)
    if not first_copies or not second_copies:
        return Mined([], table, 0.0)
    first_lines, second_lines = (np.array([lines[0] for lines in side]) for side in (first_copies, second_copies))
    first_stems, second_stems = StemCorpus(first), StemCorpus(second)
    stem_table = (first_stems.of_words.T @ sparse.csr_array(table) @ second_stems.of_words).tocsr().minimum(1)
    matches = _match_in_rounds(
        Lines.of(first_stems)[first_lines], Lines.of(second_stems)[second_lines], stem_table, deadline or np.inf
    )
    paired_share = len(matches) / min(len(first_lines), len(second_lines))
    if paired_share >= MIN_PAIRED_SHARE:
        paired = Lines.of(first)[first_lines[matches["first"]]], Lines.of(second)[second_lines[matches["second"]]]
        table = sparse.csr_matrix(WordAligner.learn(*paired, known=sparse.csr_array(table)).table)
    pairs = [
        (first_line, second_line, margin)
        for i, j, margin in matches.tolist()
        for first_line, second_line in zip(first_copies[i], second_copies[j], strict=False)
    ]
    return Mined(pairs, table, paired_share)


def _distinct_lines(corpus: WordCorpus) -> list[list[int]]:
    """The lines that have words, grouped by those words, in an order that owes nothing to the file's.

    Copies of a line would be each other's rivals, and so hide their match.
    """
    copies: dict[bytes, list[int]] = {}
    for line in sorted(np.flatnonzero(corpus.lengths).tolist(), key=corpus.sentences.__getitem__):
        copies.setdefault(corpus.ids[corpus.starts[line] : corpus.starts[line + 1]].tobytes(), []).append(line)
    return list(copies.values())


def _match_in_rounds(first: Lines, second: Lines, table: sparse.csr_array, deadline: float) -> np.ndarray:
    aligner = WordAligner.from_table(table, first.word_counts(), second.word_counts())
    possible = min(len(first), len(second))
    settled = accepted = np.zeros(0, _MATCH)
    round_seconds = 0.0
    for round_number in range(1, MAX_ROUNDS + 1):
        started = time.monotonic()
        if started + round_seconds >= deadline or len(settled) == possible:
            break
        # The more lines have turned out to have a partner, the less it takes to believe in one more.
        needed = CLEAR_MARGIN * (1 - (len(accepted) / possible) ** 2)
        matches = _match_open_lines(aligner, first, second, settled)
        previous, accepted = accepted, np.concatenate([settled, matches[matches["margin"] > needed]])
        log.info("Mining, round %d: %s pairs", round_number, f"{len(accepted):,}")
        enough = min(MIN_PROGRESS * possible, MIN_GROWTH * len(previous))
        if round_number > 1 and len(accepted) - len(previous) <= enough:
            break
        # Doubtful matches share enough words to teach from, which is how a poor table gets better.
        lessons = np.concatenate([settled, matches[: max(len(matches) // 3, len(accepted) - len(settled))]])
        aligner = WordAligner.learn(first[lessons["first"]], second[lessons["second"]], known=table)
        if round_number > 1:  # The given table alone is not trusted that far.
            settled = np.concatenate([settled, matches[matches["margin"] > SETTLED * needed]])
        round_seconds = time.monotonic() - started
    return _best_first(accepted)


def _match_open_lines(aligner: WordAligner, first: Lines, second: Lines, settled: np.ndarray) -> np.ndarray:
    """The unsettled lines that are each other's best candidate, with their margin over the next best."""
    first_open = np.delete(np.arange(len(first)), settled["first"])
    second_open = np.delete(np.arange(len(second)), settled["second"])
    rows, columns = find_candidates(first[first_open], second[second_open], aligner.links)
    rows, columns = first_open[rows], second_open[columns]
    scores = aligner.align(first[rows], second[columns]).score
    row_ranks, column_ranks = ranks(rows, scores), ranks(columns, scores)
    rivals = (_rival_scores(rows, row_ranks, scores) + _rival_scores(columns, column_ranks, scores)) / 2
    matches = np.zeros(len(rows), _MATCH)
    matches["first"], matches["second"] = rows, columns
    # A score sums over words, so what chance adds to it grows with the root of their number.
    matches["margin"] = (scores - rivals) / np.sqrt(first.lengths[rows] + second.lengths[columns])
    return _best_first(matches[(row_ranks == 0) & (column_ranks == 0)])


def _rival_scores(lines: np.ndarray, rank: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each candidate, the mean score of its line's runners-up. Having no partner is a rival that scores 0."""
    runner_up = (rank > 0) & (rank <= RIVALS)
    return np.bincount(lines, np.maximum(scores, 0) * runner_up)[lines] / RIVALS


def _best_first(matches: np.ndarray) -> np.ndarray:
    return matches[np.argsort(-matches["margin"], kind="stable")]
