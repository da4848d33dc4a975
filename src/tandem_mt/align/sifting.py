"""All the cleaning of pairs: the cheap filters, then the alignment model on what they leave."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from tandem_mt.align.bad_pairs import Review, review_pairs
from tandem_mt.align.slips import Slip
from tandem_mt.corpus.cleaning import EMPTY, KEPT, REASONS, UNRELATED, count_reasons, judge_pairs
from tandem_mt.corpus.inputs import PairFiles
from tandem_mt.corpus.lines import Pair
from tandem_mt.corpus.stored import Pairs
from tandem_mt.errors import UserError
from tandem_mt.hardware import usable_cores

log = logging.getLogger(__name__)

PART_BYTES = 15_000_000  # Each part of a corpus gets an alignment model of its own, so that memory stays flat.
_MOST_PARTS_AT_ONCE = 3
_TOLERABLE_SLIP = 0.05  # Of the corpus. A short slip in a large corpus is noise like any other.


class DroppedPair(NamedTuple):
    source: str
    target: str
    reason: str
    file: str
    record: int


def sift(
    given: PairFiles,
    clean: bool = True,
    on_review: Callable[[list[Pair], Review], None] | None = None,
    deadline: float = math.inf,
) -> np.ndarray:
    """Each pair's reason to be dropped, or `KEPT`. Without `clean`, only pairs with an empty side go.

    After `deadline`, a reading of `time.monotonic`, no further part is given to the alignment model.
    """
    first, second = (side.sizes for side in given.pairs.sides)
    reasons = judge_pairs(given.pairs) if clean else np.where(np.minimum(first, second) > 1, KEPT, EMPTY)
    left = _refuse_none(reasons, given)
    parts = np.array_split(left, min(len(left), 1 + (first + second)[left].sum() // PART_BYTES))
    slipped = 0
    for part, (pairs, review) in zip(parts, _reviews(given.pairs, parts, deadline), strict=False):
        if clean:
            reasons[part[review.unrelated]] = UNRELATED
        if clean and (slip := review.slip):
            slipped += slip.end - slip.start
            _report_slip(slip, given.origin(part[slip.start]), tolerable=slipped <= _TOLERABLE_SLIP * len(left))
            reasons[part[slip.start : slip.end]] = UNRELATED
        if on_review:
            on_review(pairs, review)

    kept = _refuse_none(reasons, given)
    source, target = given.pairs[kept[0]]
    log.info(f"Kept {len(kept):,} of {len(reasons):,} pairs. The first: {source[:80]!r} = {target[:80]!r}")
    if len(kept) < len(reasons):
        log.info(f"Dropped: {_by_reason(reasons)}")
    return reasons


def dropped_pairs(given: PairFiles, reasons: np.ndarray) -> Iterator[DroppedPair]:
    for place in map(int, np.flatnonzero(reasons != KEPT)):
        yield DroppedPair(*given.pairs[place], REASONS[reasons[place]], *given.origin(place))


def _reviews(pairs: Pairs, parts: list[np.ndarray], deadline: float) -> Iterator[tuple[list[Pair], Review]]:
    with ThreadPoolExecutor(workers := min(usable_cores(), _MOST_PARTS_AT_ONCE)) as pool:
        for done in range(0, len(parts), workers):
            if done and time.monotonic() > deadline:
                log.warning(f"The budget left time to align {done} of {len(parts)} parts. The rest is only filtered.")
                return
            if done:
                log.info(f"Aligning words: {done / len(parts):.0%}")
            group = [list(pairs.take(part)) for part in parts[done : done + workers]]
            yield from zip(group, (pool.map if group[1:] else map)(review_pairs, group), strict=True)


def _report_slip(slip: Slip, origin: tuple[str, int], tolerable: bool) -> None:
    finding = (
        f"In {origin[0]}, the two sides are out of step from about line {origin[1]:,}: the second side's lines come "
        f"{'later' if slip.shift > 0 else 'earlier'} than the first's."
    )
    if not tolerable:
        raise UserError(f"{finding} Mend the text there. To train on it as it is, add --set data.clean=false.")
    log.warning(f"{finding} The {slip.end - slip.start:,} pairs until they meet again are dropped.")


def _refuse_none(reasons: np.ndarray, given: PairFiles) -> np.ndarray:
    """The places of the pairs that are kept."""
    if not len(kept := np.flatnonzero(reasons == KEPT)):
        dropped = f" (dropped: {_by_reason(reasons)})" if len(reasons) else ""
        raise UserError(f"No usable pairs in {given.names[0]}{dropped}. Give sentences with their translations.")
    return kept


def _by_reason(reasons: np.ndarray) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in count_reasons(reasons).items())
