"""A word list from two unpaired files."""

import logging
from collections.abc import Iterator
from pathlib import Path

from tandem_mt.align.blocks import word_sample
from tandem_mt.align.lexicon import MIN_FOOTHOLD, Lexicon, induce_lexicon
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.inputs import stream_sentences
from tandem_mt.corpus.stored import Text
from tandem_mt.files import PathLike
from tandem_mt.jobs.unpaired_files import seeds_and_output

log = logging.getLogger(__name__)

MIN_SCORE = 0.1


def lexicon(
    source_language: str,
    target_language: str,
    source_file: PathLike,
    target_file: PathLike,
    *,
    out: PathLike,
    dictionary: PathLike | None = None,
) -> None:
    """Write each word with its best translation and a score up to 1, the most frequent word first."""
    files = source_file, target_file
    with seeds_and_output((source_language, target_language), files, dictionary, out) as (seeds, stream):
        source, target = _read(Path(source_file), source_language), _read(Path(target_file), target_language)
        found = induce_lexicon(source, target, seeds)
        lines = [f"{word}\t{translation}\t{score:.3f}\n" for word, translation, score in _best(source, target, found)]
        stream.write("".join(lines).encode())
    log.info("Wrote %s words to %s. The foothold is %.2f.", f"{len(lines):,}", out, found.foothold)
    if found.foothold < MIN_FOOTHOLD:
        log.warning(
            "With a foothold under %.2f, most of these translations will be wrong. "
            "Give more text, text on the same subjects in both languages, or some known words with --dictionary.",
            MIN_FOOTHOLD,
        )


def _read(path: Path, language: str) -> WordCorpus:
    text = Text.of(stream_sentences(path, language)).distinct()
    log.info("Read %s distinct sentences from %s.", f"{len(text):,}", path)
    return word_sample(text)


def _best(source: WordCorpus, target: WordCorpus, found: Lexicon) -> Iterator[tuple[str, str, float]]:
    """Punctuation and numbers have no place in a word list."""
    columns, scores = found.table.argmax(axis=1).A1, found.table.max(axis=1).toarray().ravel()
    for word, column, score in zip(source.words, columns, scores, strict=True):
        translation = target.words[column]
        if score >= MIN_SCORE and word[0].isalpha() and translation[0].isalpha():
            yield word, translation, score
