"""Dropping the pairs that would teach a network the wrong thing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from tandem_mt.corpus.language_id import even_sample
from tandem_mt.corpus.lines import Pair, tidy
from tandem_mt.corpus.pair_filters import LanguageFilter, LengthFilter, languages_are_close

EMPTY = "empty side"
DUPLICATE = "duplicate"
COPY = "copy"
SWAPPED = "swapped sides"
WRONG_LANGUAGE = "wrong language"
LENGTH_RATIO = "length ratio"

_BLOCK_SIZE = 1_000
_LONGEST_SHARED_WORD_BYTES = 20


@dataclass(frozen=True, slots=True)
class Dropped:
    line: int
    source: str
    target: str
    reason: str


@dataclass
class Cleaned:
    """Tidied pairs in their order. Lines count the records given, from 1."""

    kept: list[Pair] = field(default_factory=list)
    kept_lines: list[int] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)


def clean_pairs(pairs: Iterable[Pair]) -> Cleaned:
    tidied = [(tidy(source), tidy(target)) for source, target in pairs]
    cleaned = Cleaned()
    for line, (pair, reason) in enumerate(Cleaner(even_sample(tidied)).judge(tidied), 1):
        if reason:
            cleaned.dropped.append(Dropped(line, *pair, reason))
        else:
            cleaned.kept.append(pair)
            cleaned.kept_lines.append(line)
    return cleaned


class Cleaner:
    """Learns what is usual from a sample, then judges a stream of any length. Both hold tidied pairs."""

    def __init__(self, sample: Sequence[Pair]) -> None:
        sample = [pair for pair in dict.fromkeys(sample) if all(pair) and pair[0] != pair[1]]
        enough = len(sample) >= LanguageFilter.MIN_PAIRS
        # Between close languages a copy is often the right translation, and spelling does not tell them apart.
        self._close = enough and languages_are_close(sample)
        self._languages = LanguageFilter(sample) if enough and not self._close else None
        self._lengths = LengthFilter(sample) if sample else None

    def judge(self, pairs: Iterable[Pair]) -> Iterator[tuple[Pair, str | None]]:
        """Each pair with the reason to drop it, or None. Only a 64-bit hash of it stays in memory."""
        seen: set[int] = set()
        stream = iter(pairs)
        while block := list(islice(stream, _BLOCK_SIZE)):
            for pair, oddity in zip(block, self._oddities(block), strict=True):
                if not all(pair):
                    yield pair, EMPTY
                elif (fingerprint := hash(pair)) in seen:
                    yield pair, DUPLICATE
                else:
                    seen.add(fingerprint)
                    yield pair, COPY if self._is_untranslated(*pair) else oddity

    def _is_untranslated(self, source: str, target: str) -> bool:
        return source == target and not self._close and not _needs_no_translation(source)

    def _oddities(self, block: list[Pair]) -> list[str | None]:
        """Where several reasons apply, the one that says most is written last."""
        reasons = np.full(len(block), None, dtype=object)
        if self._lengths:
            reasons[self._lengths.wild(block)] = LENGTH_RATIO
        if self._languages:
            swapped, wrong = self._languages.swapped_and_wrong(block)
            reasons[wrong] = WRONG_LANGUAGE
            reasons[swapped] = SWAPPED
        return list(reasons)


def _needs_no_translation(text: str) -> bool:
    """`Firefox`, `%s GB` and `10 / 20` are rightly the same in two languages."""
    words = [word for word in text.split() if word[0] not in "%{<" and any(map(str.isalpha, word))]
    return not words or (len(words) == 1 and len(words[0].encode()) <= _LONGEST_SHARED_WORD_BYTES)
