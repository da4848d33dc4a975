"""The files that a job is given, read through once, so that most mistakes are found before any long work."""

import hashlib
import json
import os
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

from tandem_mt.corpus.bitext import read_bitext
from tandem_mt.corpus.languages import check_languages, find_language
from tandem_mt.corpus.lines import Pair, stream_lines, stream_pairs, tidy
from tandem_mt.corpus.sentences import split_sentences
from tandem_mt.corpus.stored import Pairs, Text
from tandem_mt.corpus.wordlist import read_word_list
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike, as_paths

FilePair = tuple[PathLike, PathLike]
Parallel = FilePair | Sequence[FilePair]
Mono = Mapping[str, PathLike] | Sequence[tuple[str, PathLike]]


class PairFiles(NamedTuple):
    """The tidied records of some files, end to end."""

    pairs: Pairs
    names: list[str]
    starts: list[int]

    @classmethod
    def of(cls, files: Sequence[tuple[str, Iterable[Pair]]]) -> Self:
        starts = [0]

        def tidied() -> Iterator[Pair]:
            for _, pairs in files:
                starts.append(starts[-1])
                for source, target in pairs:
                    starts[-1] += 1
                    yield tidy(source), tidy(target)

        return cls(Pairs.of(tidied()), [name for name, _ in files], starts)

    def origin(self, place: int) -> tuple[str, int]:
        """The file that a pair is from, and its record there, from 1."""
        file = bisect(self.starts, place) - 1
        return self.names[file], place - self.starts[file] + 1


@dataclass(frozen=True)
class Inputs:
    languages: tuple[str, str]
    paired: PairFiles
    texts: tuple[Text, Text]
    dictionary: list[Pair]
    valid: list[Pair]

    def digest(self) -> str:
        texts = *self.paired.pairs.sides, *self.texts
        digest = hashlib.sha256(json.dumps([*map(len, texts), self.dictionary, self.valid]).encode())
        for text in texts:
            digest.update(text.content.data)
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
    valid_pairs = _read_valid(*_two_by_two(valid)[0]) if valid else []
    words = whole_pairs(read_word_list(Path(dictionary), languages)) if dictionary else []
    unpaired: list[list[Iterator[str]]] = [[], []]
    for code, path in mono.items() if isinstance(mono, Mapping) else mono:
        if (language := find_language(code, languages)) is None:
            raise UserError(
                f"--mono takes a language and then a file, and {code} is neither {' nor '.join(languages)}."
            )
        unpaired[language].append(stream_sentences(Path(path), code))
    paired = PairFiles.of(
        [(f"{source} and {target}", stream_pairs(source, target)) for source, target in _two_by_two(parallel)]
        + [(str(path), read_bitext(path, languages)) for path in as_paths(bitext)]
    )
    # Reordered, so that nothing can be learnt from the order of unpaired lines.
    first, second = (Text.of(chain(*files)).distinct() for files in unpaired)
    return Inputs(languages, paired, (first, second), words, valid_pairs)


def stream_sentences(path: Path, language: str) -> Iterator[str]:
    """Unpaired text, whose lines are often paragraphs."""
    sentences = (sentence for line in stream_lines(path) for sentence in split_sentences(tidy(line), language))
    if (first := next(sentences, None)) is None:
        raise UserError(f"{path} holds no text. Give a file of sentences or paragraphs in {language}.")
    yield first
    yield from sentences


def whole_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    """Tidied, and without those that have an empty side."""
    return [pair for pair in ((tidy(source), tidy(target)) for source, target in pairs) if all(pair)]


def _read_valid(source: Path, target: Path) -> list[Pair]:
    if not (pairs := whole_pairs(stream_pairs(source, target))):
        raise UserError(f"{source} and {target} hold no pairs. Without --valid, some training pairs are held out.")
    return pairs


def _two_by_two(given: Any) -> list[tuple[Path, Path]]:
    pairs = [given] if given and (isinstance(given, os.PathLike) or isinstance(given[0], str | os.PathLike)) else given
    if any(isinstance(pair, str | os.PathLike) or len(pair) != 2 for pair in pairs):
        raise UserError('Give parallel files two by two, in the order of the languages: ("train.de", "train.en").')
    return [(Path(source), Path(target)) for source, target in pairs]
