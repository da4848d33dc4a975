"""Source sentences with their references. Nothing is cleaned, since a score must be of the whole set."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tandem_mt.corpus.bitext import read_bitext
from tandem_mt.corpus.bitext.sgml import SGML_SUFFIXES, read_sgml
from tandem_mt.corpus.bitext.wmt_xml import read_wmt_xml
from tandem_mt.corpus.lines import check_same_length, format_suffix, read_lines
from tandem_mt.errors import UserError


@dataclass(frozen=True)
class EvaluationSet:
    sources: list[str]
    references: list[list[str]]  # One list for each translator, as long as `sources`.


def read_test_set(paths: Sequence[Path], languages: tuple[str, str]) -> EvaluationSet:
    """Reads one file that holds both sides, or a source file and then reference files, as plain text or SGML."""
    sources, *references = _read_one(paths[0], languages) if len(paths) == 1 else _read_several(paths)
    if not sources:
        raise UserError(f"{paths[0]} is empty. Give a test set with at least one sentence.")
    return EvaluationSet(sources, references)


def _read_one(path: Path, languages: tuple[str, str]) -> list[list[str]]:
    if format_suffix(path) in SGML_SUFFIXES:
        raise UserError(f"{path} holds one language only. Give the source file and then the reference file.")
    if format_suffix(path) == ".xml":
        return read_wmt_xml(path, languages)
    pairs = list(read_bitext(path, languages))
    return [[pair[side] for pair in pairs] for side in (0, 1)]


def _read_several(paths: Sequence[Path]) -> list[list[str]]:
    texts: list[tuple[Path, list[str]]] = []
    order: list[tuple[str, str]] = []
    for path in paths:
        if format_suffix(path) not in SGML_SUFFIXES:
            texts.append((path, read_lines(path)))
            continue
        # Two SGML files may list the same documents in different orders.
        for segments in read_sgml(path)[: None if texts else 1]:
            order = order or list(segments)
            if strays := sorted(segments.keys() ^ order):
                document, segment = strays[0]
                raise UserError(
                    f"{paths[0]} and {path} do not both have segment {segment} of document {document}. "
                    "Give files of the same test set."
                )
            texts.append((path, [segments[key] for key in order]))
    check_same_length([(path, len(lines)) for path, lines in texts])
    return [lines for _, lines in texts]
