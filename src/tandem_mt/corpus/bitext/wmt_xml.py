"""WMT's test sets since 2021: each document holds its source and the references of one or more translators."""

from pathlib import Path
from xml.etree.ElementTree import Element

from tandem_mt.corpus.bitext.direction import locate, no_pairs_error
from tandem_mt.corpus.safe_xml import stream_records


def read_wmt_xml(path: Path, languages: tuple[str, str]) -> list[list[str]]:
    """The sources, then one list for each reference. A set made for the other direction is read backwards."""
    forwards: list[list[str]] = []
    backwards: list[list[str]] = []
    stated: set[str] = set()
    for document, _ in stream_records(path, ["doc"]):
        source, references = document.find("src"), document.findall("ref")
        if source is None:
            continue
        stated.update(part.get("lang", "") for part in [source, *references])
        orders = [locate(languages, (source.get("lang", ""), ref.get("lang", "")), path) for ref in references]
        forwards += _rows(source, [ref for ref, order in zip(references, orders, strict=True) if order == (0, 1)])
        if (1, 0) in orders:
            backwards += _rows(references[orders.index((1, 0))], [source])
    rows = forwards or backwards
    if not rows:
        raise no_pairs_error(path, languages, stated)
    # Where a translator left a segment out, another's stands in: a repeated reference changes no score.
    return [[row[column] if column < len(row) else row[-1] for row in rows] for column in range(max(map(len, rows)))]


def _rows(source: Element, references: list[Element]) -> list[list[str]]:
    """Each source segment followed by its references. A document with no reference is not part of the test."""
    translations = [_segments(reference) for reference in references]
    return [
        [text, *([segments[key] for segments in translations if segments.get(key)] or [""])]
        for key, text in _segments(source).items()
        if translations
    ]


def _segments(part: Element) -> dict[str, str]:
    segments = enumerate(part.iter("seg"), 1)
    return {seg.get("id", str(index)): " ".join("".join(seg.itertext()).split()) for index, seg in segments}
