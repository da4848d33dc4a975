"""Counting on texts of any size: a lexicon from a sample, and mining in blocks of lines of about the same length."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tandem_mt.align.mining import mine
from tandem_mt.align.word_alignment import same_spelling
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.language_id import even_sample
from tandem_mt.corpus.stored import Text

log = logging.getLogger(__name__)

BLOCK_BYTES = 10_000_000  # Of each language. Counting and mining take about 150 times this in memory.
_REACH = 2  # A line's translation is sought this many blocks from its own, which keeps the work linear.

Samples = tuple[WordCorpus, WordCorpus]


class Match(NamedTuple):
    first: int
    second: int
    margin: float


@dataclass(frozen=True)
class Findings:
    pairs: list[Match]  # The best first
    table: sparse.csr_matrix  # Over the samples' words, with what the pairs have taught
    has_hidden_pairs: bool


def word_sample(text: Text) -> WordCorpus:
    """All of a text that fits in a block. Frequent words, which are all that contexts can match, need no more."""
    return WordCorpus(list(even_sample(text, len(text) // _block_count(text))))


def mine_in_blocks(
    texts: Sequence[Text], samples: Samples, table: sparse.csr_matrix, deadline: float | None = None
) -> Findings:
    """`table` is over the words of `samples`. `deadline` is a reading of `time.monotonic`."""
    count = max(map(_block_count, texts))
    if count == 1:
        mined = mine(*samples, table, deadline=deadline)
        return Findings([Match(*pair) for pair in mined.pairs], mined.table, mined.has_hidden_pairs)

    firsts, seconds = (_blocks_by_length(text, count) for text in texts)
    unpaired = [np.ones(len(text), bool) for text in texts]
    # Blocks of the same rank first, and among them the middle ones, whose sentences are the most useful.
    order = sorted(product(range(count), repeat=2), key=lambda ij: (abs(ij[0] - ij[1]), abs(sum(ij) - count)))
    pairs: list[Match] = []
    for i, j in order:
        is_late = deadline is not None and time.monotonic() >= deadline
        if is_late or abs(i - j) > (_REACH if pairs else 0):
            break
        log.info(f"Mining block {i + 1} of {count} against block {j + 1}")
        rows, columns = firsts[i][unpaired[0][firsts[i]]], seconds[j][unpaired[1][seconds[j]]]
        first, second = WordCorpus(list(texts[0].take(rows))), WordCorpus(list(texts[1].take(columns)))
        to_first, to_second = same_spelling(first, samples[0]), same_spelling(second, samples[1])
        # A block's first rounds find most of its pairs, so its last ones must not take the next block's time.
        halfway = None if deadline is None else (time.monotonic() + deadline) / 2
        mined = mine(first, second, sparse.csr_matrix(to_first @ table @ to_second.T), deadline=halfway)
        if mined.has_hidden_pairs:
            table = table.maximum(to_first.T @ mined.table @ to_second).tocsr()
            for row, column, margin in mined.pairs:
                pairs.append(Match(int(rows[row]), int(columns[column]), margin))
                unpaired[0][rows[row]] = unpaired[1][columns[column]] = False
    return Findings(sorted(pairs, key=lambda match: -match.margin), table, bool(pairs))


def _block_count(text: Text) -> int:
    return 1 + int(text.sizes.sum()) // BLOCK_BYTES


def _blocks_by_length(text: Text, count: int) -> list[np.ndarray]:
    """Blocks of equal bytes. A long sentence has a long translation, so partners tend to be in blocks of one rank."""
    order = np.argsort(text.sizes, kind="stable")
    filled = np.cumsum(text.sizes[order])
    return np.split(order, np.searchsorted(filled, filled[-1:] * np.arange(1, count) / count) if len(text) else count)
