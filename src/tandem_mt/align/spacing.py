"""Putting words back together with the spaces that a corpus would give them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from tandem_mt.align.words import UNSPACED_LETTER, WORD

SAMPLE = 10_000
_ANY_WORD = "a"


class Spacing:
    """Whether a space usually parts two kinds of word. Each punctuation mark is a kind of its own."""

    def __init__(self, sentences: Sequence[str]) -> None:
        votes: Counter[tuple[str, str]] = Counter()
        for sentence in sorted(sentences)[:: len(sentences) // SAMPLE + 1]:
            words = list(WORD.finditer(sentence))
            kinds = _kinds(word[0] for word in words)
            for (left, right), pair in zip(pairwise(words), pairwise(kinds), strict=True):
                votes[pair] += 1 if left.end() < right.start() else -1
        self._gaps = {pair: " " if vote >= 0 else "" for pair, vote in votes.items()}

    def join(self, words: Sequence[str]) -> str:
        gaps = map(self._gap, pairwise(_kinds(words)))
        return "".join([*words[:1], *map(str.__add__, gaps, words[1:])])

    def _gap(self, pair: tuple[str, str]) -> str:
        if pair in self._gaps:
            return self._gaps[pair]
        return self._gaps.get((pair[0], _ANY_WORD), " ") and self._gaps.get((_ANY_WORD, pair[1]), " ")


def _kinds(words: Iterable[str]) -> list[str]:
    kinds = list(map(_kind, words))
    if '"' in kinds:  # Straight quotes open and close in turn.
        for place in [place for place, kind in enumerate(kinds) if kind == '"'][1::2]:
            kinds[place] = 'closing "'
    return kinds


@lru_cache(maxsize=1 << 16)
def _kind(word: str) -> str:
    if UNSPACED_LETTER.match(word):
        return "unspaced"
    if word[0].isdigit():
        return "digits"
    return _ANY_WORD if word[0].isalpha() else word.lower()
