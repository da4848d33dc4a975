"""All the cleaning of pairs: the cheap filters, then the alignment model on what they leave."""

import logging
from collections import Counter
from typing import NamedTuple

from tandem_mt.align.bad_pairs import Review, review_pairs
from tandem_mt.corpus.cleaning import clean_pairs
from tandem_mt.corpus.inputs import PairFile, whole_pairs
from tandem_mt.corpus.lines import Pair
from tandem_mt.errors import UserError

log = logging.getLogger(__name__)

UNRELATED = "unrelated or cut short"
_TOLERABLE_SLIP = 0.05  # Of the corpus. A short slip in a large corpus is noise like any other.


class DroppedPair(NamedTuple):
    source: str
    target: str
    reason: str
    file: str
    record: int


class Sifted(NamedTuple):
    kept: list[Pair]
    dropped: list[DroppedPair]
    reviewed: list[Pair]  # What the alignment model saw
    review: Review


def sift(files: list[PairFile], clean: bool = True) -> Sifted:
    """Without `clean`, only pairs with an empty side go."""
    given = [pair for file in files for pair in file.pairs]
    if not clean:
        pairs = _refuse_none(whole_pairs(given), files, [])
        return Sifted(pairs, [], pairs, review_pairs(pairs))

    origins = [(file.name, record) for file in files for record in range(1, len(file.pairs) + 1)]
    cleaned = clean_pairs(given)
    dropped = [DroppedPair(bad.source, bad.target, bad.reason, *origins[bad.line - 1]) for bad in cleaned.dropped]
    review = review_pairs(_refuse_none(cleaned.kept, files, dropped))
    if slip := review.slip:
        name, record = origins[cleaned.kept_lines[slip.start] - 1]
        finding = (
            f"In {name}, the two sides are out of step from about line {record:,}: the second side's lines come "
            f"{'later' if slip.shift > 0 else 'earlier'} than the first's."
        )
        if slip.end - slip.start > _TOLERABLE_SLIP * len(cleaned.kept):
            raise UserError(f"{finding} Mend the text there. To train on it as it is, add --set data.clean=false.")
        log.warning(f"{finding} The {slip.end - slip.start:,} pairs until they meet again are dropped.")
        review.unrelated[slip.start : slip.end] = True
    kept = []
    for pair, line, unrelated in zip(cleaned.kept, cleaned.kept_lines, review.unrelated, strict=True):
        if unrelated:
            dropped.append(DroppedPair(*pair, UNRELATED, *origins[line - 1]))
        else:
            kept.append(pair)
    source, target = _refuse_none(kept, files, dropped)[0]
    log.info(f"Kept {len(kept):,} of {len(given):,} pairs. The first: {source[:80]!r} = {target[:80]!r}")
    if dropped:
        log.info(f"Dropped: {_by_reason(dropped)}")
    return Sifted(kept, dropped, cleaned.kept, review)


def _refuse_none(pairs: list[Pair], files: list[PairFile], dropped: list[DroppedPair]) -> list[Pair]:
    if not pairs:
        reasons = f" (dropped: {_by_reason(dropped)})" if dropped else ""
        raise UserError(f"No usable pairs in {files[0].name}{reasons}. Give sentences with their translations.")
    return pairs


def _by_reason(dropped: list[DroppedPair]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in Counter(bad.reason for bad in dropped).most_common())
