"""How much of a system's output is just its input."""

from collections.abc import Sequence

from tandem_mt.align.words import split_words

_COPIED_WORDS = 0.7


def copy_rate(sources: Sequence[str], outputs: Sequence[str]) -> float:
    """The share of outputs whose words mostly stand in their source."""
    return sum(map(_is_copy, sources, outputs)) / len(sources)


def _is_copy(source: str, output: str) -> bool:
    given, words = set(split_words(source)), [word for word in split_words(output) if word[0].isalpha()]
    return sum(word in given for word in words) > _COPIED_WORDS * len(words)
