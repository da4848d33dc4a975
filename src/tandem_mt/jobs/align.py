"""`tandem align`: the translations hidden in two unordered files, as a bitext."""

import logging
from pathlib import Path

from tandem_mt.align.lexicon import induce_lexicon
from tandem_mt.align.mining import mine
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.languages import check_languages
from tandem_mt.corpus.lines import read_lines
from tandem_mt.corpus.wordlist import read_word_list
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike, atomic_writer, refuse_to_overwrite_inputs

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
    check_languages(source_language, target_language)
    refuse_to_overwrite_inputs(Path(out), [Path(path) for path in (source_file, target_file, dictionary) if path])
    seeds = read_word_list(Path(dictionary), (source_language, target_language)) if dictionary else []
    source, target = _read_corpus(Path(source_file)), _read_corpus(Path(target_file))
    with atomic_writer(Path(out)) as stream:  # Opened first, so that a wrong name is refused before the work.
        log.info("Inducing a lexicon from %s and %s lines", f"{len(source.sentences):,}", f"{len(target.sentences):,}")
        mined = mine(source, target, induce_lexicon(source, target, seeds).table)
        for i, j, score in mined.pairs:
            texts = source.sentences[i].translate(_ONE_FIELD), target.sentences[j].translate(_ONE_FIELD)
            stream.write(f"{texts[0]}\t{texts[1]}\t{score:.3f}\t{i + 1}\t{j + 1}\n".encode())
    log.info("Wrote %s pairs to %s", f"{len(mined.pairs):,}", out)
    if not mined.has_hidden_pairs:
        log.warning(
            "Hardly any line found a partner, so the pairs written may only resemble each other. "
            "If the files do hold translations, more text or a word list (--dictionary) helps to find them."
        )
    return len(mined.pairs)


def _read_corpus(path: Path) -> WordCorpus:
    corpus = WordCorpus(read_lines(path))
    if not corpus.words:
        raise UserError(f"{path} holds no text. Give a file with one sentence a line.")
    return corpus
