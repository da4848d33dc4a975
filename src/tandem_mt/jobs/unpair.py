"""`tandem unpair`: pairs to the unpaired corpora that CycleGN is tested on."""

import logging
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

from tandem_mt.align.sifting import sift
from tandem_mt.corpus.cleaning import KEPT
from tandem_mt.corpus.inputs import Parallel, read_inputs
from tandem_mt.corpus.unpairing import non_intersecting, permuted
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike, refuse_other_content, write_atomically

log = logging.getLogger(__name__)

CONDITIONS = "permuted", "non-intersecting", "parallel"


def unpair(
    source_language: str,
    target_language: str,
    *,
    out: PathLike,
    condition: str,
    parallel: Parallel = (),
    bitext: PathLike | Sequence[PathLike] = (),
    seed: int = 1,
) -> tuple[Path, Path]:
    """Writes the cleaned text as `out.<language>` for each language, and gives those two paths."""
    languages = source_language, target_language
    if condition not in CONDITIONS:
        raise UserError(f"--as takes one of: {', '.join(CONDITIONS)}.")
    if not parallel and not bitext:
        raise UserError("Give the pairs: --parallel FILE FILE, or --bitext FILE.")
    paths = Path(f"{out}.{source_language}"), Path(f"{out}.{target_language}")
    given = read_inputs(languages, parallel=parallel, bitext=bitext).paired
    pairs = list(compress(given.pairs, sift(given) == KEPT))
    if condition == "parallel":
        sides = [source for source, _ in pairs], [target for _, target in pairs]
    else:
        sides = (permuted if condition == "permuted" else non_intersecting)(pairs, seed)
    contents = ["".join(line + "\n" for line in lines).encode() for lines in sides]
    for path, content in zip(paths, contents, strict=True):
        refuse_other_content(path, content)
    for path, content, lines in zip(paths, contents, sides, strict=True):
        write_atomically(path, content)
        log.info(f"Wrote {len(lines):,} lines to {path}")
    return paths
