"""Dropping the pairs that would teach a network the wrong thing."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tandem_mt.corpus.lines import Pair, tidy


@dataclass(frozen=True, slots=True)
class Dropped:
    line: int
    source: str
    target: str
    reason: str


@dataclass
class Cleaned:
    kept: list[Pair] = field(default_factory=list)
    kept_lines: list[int] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)


def clean_pairs(pairs: Iterable[Pair]) -> Cleaned:
    cleaned = Cleaned()
    for line, (source, target) in enumerate(pairs, 1):
        pair = tidy(source), tidy(target)
        if all(pair):
            cleaned.kept.append(pair)
            cleaned.kept_lines.append(line)
        else:
            cleaned.dropped.append(Dropped(line, *pair, "empty side"))
    return cleaned
