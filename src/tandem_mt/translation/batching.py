"""Sentences to batches of similar length, such that no output depends on its batch."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tandem_mt.model.folder import Blueprint

_LIMIT_STEP = 32


class SourceBatch(NamedTuple):
    places: list[int]  # In the input
    sources: list[list[int]]
    limit: int  # The most pieces to write, the end token included


def batches_by_length(
    sources: Sequence[list[int]], blueprint: Blueprint, to: int, pieces: int
) -> Iterator[SourceBatch]:
    """Batches of about `pieces` pieces, the longest first so that workers finish together.

    A sentence's limit follows from its own length, in coarse steps, and a batch holds one limit only.
    """
    languages, positions = blueprint.profile.languages, blueprint.description.network.positions
    growth = 2 * max(1.0, languages[to].mean_pieces / languages[1 - to].mean_pieces)

    def limit_of(place: int) -> int:
        return min(positions, (int(len(sources[place]) * growth + 8) // _LIMIT_STEP + 1) * _LIMIT_STEP)

    longest_first = sorted(range(len(sources)), key=lambda place: -len(sources[place]))
    for limit, group in groupby(longest_first, limit_of):
        places, start = list(group), 0
        while start < len(places):
            chosen = places[start : start + 1 + pieces // (len(sources[places[start]]) + 1)]
            yield SourceBatch(chosen, [sources[place][: positions - 1] for place in chosen], limit)
            start += len(chosen)
