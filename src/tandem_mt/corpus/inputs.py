"""The files that a job is given, read whole. Reading is quick, so most mistakes are found before any long work."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tandem_mt.corpus.bitext import read_bitext
from tandem_mt.corpus.languages import check_languages, find_language
from tandem_mt.corpus.lines import Pair, read_aligned, stream_lines, tidy
from tandem_mt.corpus.sentences import split_sentences
from tandem_mt.corpus.wordlist import read_word_list
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike, as_paths

Texts = tuple[list[str], list[str]]
FilePair = tuple[PathLike, PathLike]
Parallel = FilePair | Sequence[FilePair]
Mono = Mapping[str, PathLike] | Sequence[tuple[str, PathLike]]


class PairFile(NamedTuple):
    name: str
    pairs: list[Pair]


@dataclass(frozen=True)
class Inputs:
    languages: tuple[str, str]
    pair_files: list[PairFile]
    texts: Texts
    dictionary: list[Pair]
    valid: list[Pair]

    def digest(self) -> str:
        digest = hashlib.sha256()
        for part in (*(file.pairs for file in self.pair_files), *self.texts, self.dictionary, self.valid):
            digest.update(json.dumps(part).encode())
        return digest.hexdigest()


def read_inputs(
    languages: tuple[str, str],
    *,
    parallel: Parallel = (),
    bitext: PathLike | Sequence[PathLike] = (),
    mono: Mono = (),
    valid: FilePair | None = None,
    dictionary: PathLike | None = None,
) -> Inputs:
    check_languages(*languages)
    pair_files = [_read_parallel(*files) for files in _two_by_two(parallel)]
    pair_files += [PairFile(str(path), list(read_bitext(path, languages))) for path in as_paths(bitext)]
    texts: tuple[set[str], set[str]] = set(), set()
    for code, path in mono.items() if isinstance(mono, Mapping) else mono:
        if (language := find_language(code, languages)) is None:
            raise UserError(
                f"--mono takes a language and then a file, and {code} is neither {' nor '.join(languages)}."
            )
        texts[language].update(read_sentences(Path(path), code))
    valid_file = _read_parallel(*_two_by_two(valid)[0]) if valid else PairFile("", [])
    if not (valid_pairs := whole_pairs(valid_file.pairs)) and valid:
        raise UserError(f"{valid_file.name} hold no pairs. Without --valid, some training pairs are held out.")
    words = whole_pairs(read_word_list(Path(dictionary), languages)) if dictionary else []
    # Sorted, so that nothing can be learnt from the order of unpaired lines.
    return Inputs(languages, pair_files, (sorted(texts[0]), sorted(texts[1])), words, valid_pairs)


def read_sentences(path: Path, language: str) -> list[str]:
    """Unpaired text, whose lines are often paragraphs."""
    sentences = [sentence for line in stream_lines(path) for sentence in split_sentences(tidy(line), language)]
    if not sentences:
        raise UserError(f"{path} holds no text. Give a file of sentences or paragraphs in {language}.")
    return sentences


def whole_pairs(pairs: Sequence[Pair]) -> list[Pair]:
    """Tidied, and without those that have an empty side."""
    return [pair for pair in ((tidy(source), tidy(target)) for source, target in pairs) if all(pair)]


def _read_parallel(source: Path, target: Path) -> PairFile:
    return PairFile(f"{source} and {target}", list(zip(*read_aligned(source, target), strict=True)))


def _two_by_two(given: Any) -> list[tuple[Path, Path]]:
    pairs = [given] if given and (isinstance(given, os.PathLike) or isinstance(given[0], str | os.PathLike)) else given
    if any(isinstance(pair, str | os.PathLike) or len(pair) != 2 for pair in pairs):
        raise UserError('Give parallel files two by two, in the order of the languages: ("train.de", "train.en").')
    return [(Path(source), Path(target)) for source, target in pairs]
