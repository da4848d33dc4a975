"""Noticing when a network's output has gone wrong."""

import re
from collections import Counter
from enum import StrEnum
from itertools import pairwise

from tandem_mt.translation.engine import Hypothesis


class Flag(StrEnum):
    REPETITION = "repetition"  # A loop was cut out.
    TOO_SHORT = "too_short"  # Part of the sentence is probably missing.
    UNFINISHED = "unfinished"  # The output hit its length limit.
    SPLIT = "split"  # A sentence was translated in pieces.
    REPAIRED = "repaired"  # A protected span had to be put back, removed or moved.


_REPEATS = re.compile(r"(.{1,100}?)\1{2,}", re.IGNORECASE)
_PHRASE_LENGTH = 10
_SHORTEST_SHARE = 0.4
_SHORTEST_JUDGED = 25  # Characters expected. Below this, a right translation may be of any length.


def guard(source: str, hypothesis: Hypothesis, length_ratio: float) -> tuple[str, tuple[Flag, ...]]:
    """The hypothesis on one line and without loops, and what was wrong with it."""
    words = hypothesis.text.split()
    text = " ".join(words)
    expected_length = len(source) * length_ratio
    flags: tuple[Flag, ...] = () if hypothesis.finished else (Flag.UNFINISHED,)
    may_loop = flags or len(text) > 2 * expected_length or _repeats_itself(text, words)
    if may_loop and (shortened := _without_loops(text, source)) != text:
        text, flags = shortened, (Flag.REPETITION, *flags)
    if not text:
        return source, (*flags, Flag.TOO_SHORT)
    if expected_length >= _SHORTEST_JUDGED and len(text) < _SHORTEST_SHARE * expected_length:
        flags = (*flags, Flag.TOO_SHORT)
    return text, flags


def _repeats_itself(text: str, words: list[str]) -> bool:
    """A quick test that spares most sentences the search for loops."""
    has_spaces = len(words) > 3 and len(text) < 10 * len(words)
    units = words if has_spaces else text
    if len(units) - len(set(units)) < 3:
        return False
    pairs = list(pairwise(units))
    return len(pairs) - len(set(pairs)) >= 2 and max(Counter(pairs).values()) >= 3


def _without_loops(text: str, source: str) -> str:
    """What repeats clearly more often than anything in the source is cut back to as often as that."""
    if not _REPEATS.search(f"{text} "):
        return text
    source_times = max((_times(run) for run in _REPEATS.finditer(f"{source} ")), default=1)

    def shorten(run: re.Match[str]) -> str:
        is_loop = _times(run) >= max(_fewest_in_a_loop(run[1]), source_times + 2) and not run[1].isdigit()
        return run[0][: len(run[1]) * source_times] if is_loop else run[0]

    return _REPEATS.sub(shorten, f"{text} ").strip()


def _times(run: re.Match[str]) -> int:
    return len(run[0]) // len(run[1])


def _fewest_in_a_loop(unit: str) -> int:
    if not any(map(str.isalpha, unit)):
        return 8
    return 3 if len(unit) >= _PHRASE_LENGTH else 4
