"""`tandem align`: the translations hidden in two unordered files, as a bitext."""

import logging
from pathlib import Path

from tandem_mt.align.blocks import mine_in_blocks, word_sample
from tandem_mt.align.lexicon import induce_lexicon
from tandem_mt.corpus.lines import stream_lines
from tandem_mt.corpus.stored import Text
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike
from tandem_mt.jobs.unpaired_files import seeds_and_output

log = logging.getLogger(__name__)

_ONE_FIELD = str.maketrans("\t\r", "  ")


def find_pairs(
    source_language: str,
    target_language: str,
    source_file: PathLike,
    target_file: PathLike,
    *,
    out: PathLike,
    dictionary: PathLike | None = None,
) -> int:
    """Writes a row for each pair, the best first: both texts, score, and both line numbers from 1. Returns how many."""
    files = source_file, target_file
    with seeds_and_output((source_language, target_language), files, dictionary, out) as (seeds, stream):
        source, target = (_read(Path(file)) for file in files)
        log.info(f"Inducing a lexicon from {len(source):,} and {len(target):,} lines")
        samples = word_sample(source), word_sample(target)
        mined = mine_in_blocks((source, target), samples, induce_lexicon(*samples, seeds).table)
        for i, j, score in mined.pairs:
            stream.write(f"{source[i]}\t{target[j]}\t{score:.3f}\t{i + 1}\t{j + 1}\n".encode())
    log.info("Wrote %s pairs to %s", f"{len(mined.pairs):,}", out)
    if not mined.has_hidden_pairs:
        log.warning(
            "Hardly any line found a partner, so the pairs written may only resemble each other. "
            "If the files do hold translations, more text or a word list (--dictionary) helps to find them."
        )
    return len(mined.pairs)


def _read(path: Path) -> Text:
    text = Text.of(line.translate(_ONE_FIELD) for line in stream_lines(path))
    if not any(map(str.strip, text)):
        raise UserError(f"{path} holds no text. Give a file with one sentence a line.")
    return text
