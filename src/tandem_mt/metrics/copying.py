"""How much of a system's output is just its input."""

from collections.abc import Sequence

from tandem_mt.align.words import split_words

_COPIED_WORDS = 0.7


def copy_rate(sources: Sequence[str], outputs: Sequence[str]) -> float:
    """The share of outputs that have mostly the same words as their source."""
    return sum(map(_is_copy, sources, outputs)) / len(sources)


def _is_copy(source: str, output: str) -> bool:
    given, written = ({word for word in split_words(text) if word[0].isalpha()} for text in (source, output))
    return len(given & written) > _COPIED_WORDS * max(len(given), len(written))
