"""Dropping the pairs that would teach a network the wrong thing."""

from collections.abc import Sequence

import numpy as np

from tandem_mt.corpus.language_id import even_sample
from tandem_mt.corpus.lines import Pair
from tandem_mt.corpus.pair_filters import LanguageFilter, LengthFilter, languages_are_close
from tandem_mt.corpus.stored import blocks

REASONS = (
    "kept",
    "empty side",
    "duplicate",
    "copy",
    "swapped sides",
    "wrong language",
    "length ratio",
    "unrelated or cut short",
)
KEPT, EMPTY, DUPLICATE, COPY, SWAPPED, WRONG_LANGUAGE, LENGTH_RATIO, UNRELATED = range(len(REASONS))

_BLOCK_SIZE = 1_000
_LONGEST_SHARED_WORD_BYTES = 20


def judge_pairs(pairs: Sequence[Pair]) -> np.ndarray:
    """Each tidied pair's reason to be dropped, or `KEPT`. Only that and a 64-bit hash of it stay in memory."""
    filters = _Filters(even_sample(pairs))
    reasons, fingerprints = np.zeros(len(pairs), np.uint8), np.zeros(len(pairs), np.int64)
    for number, block in enumerate(blocks(pairs, _BLOCK_SIZE)):
        places = slice(number * _BLOCK_SIZE, (number + 1) * _BLOCK_SIZE)
        reasons[places], fingerprints[places] = filters.judge(block), list(map(hash, block))
    is_repeated = reasons != EMPTY
    is_repeated[np.unique(fingerprints, return_index=True)[1]] = False
    reasons[is_repeated] = DUPLICATE
    return reasons


def count_reasons(reasons: np.ndarray) -> dict[str, int]:
    """The dropped pairs, the commonest reason first."""
    counts = np.bincount(reasons[reasons != KEPT])
    return {REASONS[reason]: int(counts[reason]) for reason in np.argsort(-counts, kind="stable") if counts[reason]}


class _Filters:
    """They learn what is usual from a sample."""

    def __init__(self, sample: Sequence[Pair]) -> None:
        sample = [pair for pair in dict.fromkeys(sample) if all(pair) and pair[0] != pair[1]]
        enough = len(sample) >= LanguageFilter.MIN_PAIRS
        # Between close languages a copy is often the right translation, and spelling does not tell them apart.
        self._close = enough and languages_are_close(sample)
        self._languages = LanguageFilter(sample) if enough and not self._close else None
        self._lengths = LengthFilter(sample) if sample else None

    def judge(self, block: list[Pair]) -> np.ndarray:
        """Where several reasons apply, the one that says most is written last."""
        reasons = np.full(len(block), KEPT)
        if self._lengths:
            reasons[self._lengths.wild(block)] = LENGTH_RATIO
        if self._languages:
            swapped, wrong = self._languages.swapped_and_wrong(block)
            reasons[wrong] = WRONG_LANGUAGE
            reasons[swapped] = SWAPPED
        if not self._close:
            reasons[[source == target and not _needs_no_translation(source) for source, target in block]] = COPY
        reasons[[not all(pair) for pair in block]] = EMPTY
        return reasons


def _needs_no_translation(text: str) -> bool:
    """`Firefox`, `%s GB` and `10 / 20` are rightly the same in two languages."""
    words = [word for word in text.split() if word[0] not in "%{<" and any(map(str.isalpha, word))]
    return not words or (len(words) == 1 and len(words[0].encode()) <= _LONGEST_SHARED_WORD_BYTES)
